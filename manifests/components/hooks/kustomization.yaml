# Lets the coordinator run a pool's hooks. It adds a namespace and rights there; the coordinator notices them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - hooks.yaml
