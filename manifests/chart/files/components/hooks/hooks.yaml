# Generated from manifests/components/hooks/hooks.yaml by make generate. DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: nodedrain-hooks
  labels:
    app.kubernetes.io/part-of: nodedrain
    # An update needs its host. Where no hook does, lower this: see docs/concepts/security.md.
    pod-security.kubernetes.io/enforce: privileged
  annotations:
    # Your CronJobs are in it.
    helm.sh/resource-policy: keep
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-hooks
  namespace: nodedrain-hooks
  labels:
    app.kubernetes.io/part-of: nodedrain
rules:
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-hooks
  namespace: nodedrain-hooks
  labels:
    app.kubernetes.io/part-of: nodedrain
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-hooks
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
