# Generated from manifests/components/host/rbac.yaml by make generate. DO NOT EDIT.
# policy.yaml confines this right to two annotations of the agent's own Node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-host
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-host
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-host
subjects:
  - kind: ServiceAccount
    name: nodedrain-agent
    namespace: nodedrain-system
