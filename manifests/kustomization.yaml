apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - crds/nodedrain.dev_drainpolicies.yaml
  - crds/nodedrain.dev_drainpools.yaml
  - crds/nodedrain.dev_drainrequests.yaml
  - crds/nodedrain.dev_nodedrains.yaml
  - namespace.yaml
  - quota.yaml
  - placeholder-policy.yaml
  - surge-policy.yaml
  - coordinator-rbac.yaml
  - coordinator.yaml
  - agent-rbac.yaml
  - agent-policy.yaml
  - agent.yaml
  - user-policy.yaml
  - user-roles.yaml

labels:
  - pairs:
      app.kubernetes.io/part-of: nodedrain

# No image is published: point this at one that you built.
images:
  - name: nodedrain
    newName: registry.invalid/nodedrain
    newTag: dev
