# Has the API server ask the coordinator before another program evicts a pod. It fails open. See docs/concepts/security.md for its rights.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - policy.yaml
  - rbac.yaml
  - service.yaml
  - webhook.yaml

patches:
  # By default, the control plane of a private GKE cluster reaches only the ports 443 and 10250.
  - target: {kind: Deployment, name: nodedrain-coordinator}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--webhook-listen=:10250"}
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: webhook, containerPort: 10250}}
