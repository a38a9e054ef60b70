# Generated from manifests/components/surge/rbac.yaml by make generate. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-surge
  labels:
    app.kubernetes.io/part-of: nodedrain
rules:
  # Moves a pod's controller reference. RBAC cannot confine it to that: it could also change any pod's
  # image, which is why this is no part of the base.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  # Some clusters ask for this of whoever restores a reference with blockOwnerDeletion.
  - apiGroups: [apps]
    resources: [replicasets/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-surge
  labels:
    app.kubernetes.io/part-of: nodedrain
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-surge
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
