# Lets the coordinator surge. It grants rights and nothing else; the coordinator notices them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - rbac.yaml
