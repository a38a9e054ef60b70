apiVersion: v1
kind: Namespace
metadata:
  name: nodedrain-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
