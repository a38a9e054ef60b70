# OpenShift admits a privileged pod only if its service account may use this SecurityContextConstraints, here in one
# namespace. Other platforms have no such resource, so there it grants nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-host-scc
  namespace: nodedrain-system
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-host-scc
  namespace: nodedrain-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-host-scc
subjects:
  - kind: ServiceAccount
    name: nodedrain-agent
    namespace: nodedrain-system
