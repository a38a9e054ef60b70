# policy.yaml confines this right to caBundle and service.path.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-webhook
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [nodedrain-webhook]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-webhook
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
---
# policy.yaml confines this right to the Secret's data.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-webhook
  namespace: nodedrain-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [nodedrain-webhook]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-webhook
  namespace: nodedrain-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-webhook
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
