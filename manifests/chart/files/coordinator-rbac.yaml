# Generated from manifests/coordinator-rbac.yaml by make generate. DO NOT EDIT.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodedrain-coordinator
  namespace: nodedrain-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-coordinator
rules:
  - apiGroups: [nodedrain.dev]
    resources: [drainpools]
    verbs: [get, list, watch, create]
  - apiGroups: [nodedrain.dev]
    resources: [drainrequests]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [nodedrain.dev]
    resources: [nodedrains]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [nodedrain.dev]
    resources: [drainpolicies]
    verbs: [list, watch]
  - apiGroups: [nodedrain.dev]
    resources: [drainpolicies/status, drainpools/status, drainrequests/status, nodedrains/status]
    verbs: [update]

  # The cordon, our annotations and our conditions.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]

  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # delete serves only the action Delete, onTimeout: Force and completeBy. Remove it to rule them out.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  # A surge moves a pod's controller reference. surge-policy.yaml confines the patch to that.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  # Some clusters ask for this of whoever restores a reference with blockOwnerDeletion. It is no endpoint, so it
  # allows no write to a ReplicaSet.
  - apiGroups: [apps]
    resources: [replicasets/finalizers]
    verbs: [update]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # On Nodes, and on PDBs and workloads in their own namespaces.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]

  # Whether an evicted pod's replacement could be created. A StatefulSet says only in Events that it was refused one.
  # The agents' Events show that they are at work.
  - apiGroups: [""]
    resources: [events, limitranges, persistentvolumeclaims, resourcequotas, serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]

  # Rules select namespaces by label.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # How many pods a workload wants, and which of them a volume ties to one node.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes, replicationcontrollers]
    verbs: [list, watch]
  # Whether the moved pods' volumes have detached.
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list, watch]
  # The deadlines of the jobs that a drain waits for.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  # Which pods serve an admission webhook, and so leave late.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch]
  # Whether a Cluster Autoscaler would add a node.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-coordinator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-coordinator
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
---
# Gathers the roles that let the coordinator read what health checks name. It is empty until you add one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-health-checks
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        nodedrain.dev/aggregate-to-coordinator: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodedrain-health-checks
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodedrain-health-checks
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-coordinator
  namespace: nodedrain-system
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [nodedrain-slots]
    verbs: [get, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodedrain-coordinator]
    verbs: [get, update]
  # Placeholders, which placeholder-policy.yaml confines. get reads the coordinator's own image.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-coordinator
  namespace: nodedrain-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-coordinator
subjects:
  - kind: ServiceAccount
    name: nodedrain-coordinator
    namespace: nodedrain-system
