# Generated from manifests/agent-rbac.yaml by make generate. DO NOT EDIT.
# RBAC cannot name "this pod's node": agent-policy.yaml confines the two rights to write.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodedrain-agent
  namespace: nodedrain-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-agent
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, pods]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [nodedrain.dev]
    resources: [drainpools, drainrequests, nodedrains]
    verbs: [list, watch]
  - apiGroups: [nodedrain.dev]
    resources: [nodedrains/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-agent
subjects:
  - kind: ServiceAccount
    name: nodedrain-agent
    namespace: nodedrain-system
---
# Kubernetes keeps a Node's Events in the namespace default.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-events
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-agent
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-events
subjects:
  - kind: ServiceAccount
    name: nodedrain-agent
    namespace: nodedrain-system
