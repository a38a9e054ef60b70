apiVersion: v2
name: nodedrain
description: Drains Kubernetes nodes safely, one failure domain at a time
type: application
kubeVersion: ">=1.30.0-0"
# make dist puts the release's version in both.
version: 0.0.0-dev
appVersion: devel
annotations:
  licenses: Apache-2.0
