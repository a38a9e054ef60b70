# Ceph nodes under Rook: no rebalancing while a node is down, and no next node until Ceph is healthy again.
# It needs the component "hooks" and Rook's toolbox. Label the nodes that have OSDs storage=ceph, and set the two images.
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: ceph
spec:
  nodeSelector:
    matchLabels: {storage: ceph}
  hooks:
    beforeDrain: ceph-set-noout
    afterReturn: ceph-unset-noout
  healthChecks:
    - apiVersion: ceph.rook.io/v1
      kind: CephCluster
      namespace: rook-ceph
      # Rook asks Ceph once a minute, so HEALTH_OK alone may date from before the last drain.
      expression: object.status.ceph.health == 'HEALTH_OK' && timestamp(object.status.ceph.lastChecked) > lastReturn
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-list-cephclusters
  labels:
    nodedrain.dev/aggregate-to-coordinator: "true"
rules:
  - apiGroups: [ceph.rook.io]
    resources: [cephclusters]
    verbs: [list]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ceph-flags
  namespace: nodedrain-hooks
---
# What kubectl exec needs. It makes the account an administrator of Ceph.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodedrain-ceph-flags
  namespace: rook-ceph
rules:
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [rook-ceph-tools]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodedrain-ceph-flags
  namespace: rook-ceph
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodedrain-ceph-flags
subjects:
  - kind: ServiceAccount
    name: ceph-flags
    namespace: nodedrain-hooks
---
# The flag goes on the host's OSDs. Rook itself takes one on the host away again. In the CRUSH map a host has dashes for dots.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: ceph-set-noout
  namespace: nodedrain-hooks
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 4
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: ceph-flags
          restartPolicy: Never
          containers:
            - name: kubectl
              image: registry.example.com/kubectl:v1.34.3
              command: [kubectl, exec, --namespace=rook-ceph, deployment/rook-ceph-tools, --, sh, -ec]
              args:
                - |
                  osds=$(ceph osd ls-tree "$(echo "$1" | tr . -)")
                  [ -z "$osds" ] || ceph osd set-group noout $osds
                - sh
                - $(NODE)
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: ceph-unset-noout
  namespace: nodedrain-hooks
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 4
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: ceph-flags
          restartPolicy: Never
          containers:
            - name: kubectl
              image: registry.example.com/kubectl:v1.34.3
              command: [kubectl, exec, --namespace=rook-ceph, deployment/rook-ceph-tools, --, sh, -ec]
              args:
                - |
                  osds=$(ceph osd ls-tree "$(echo "$1" | tr . -)")
                  [ -z "$osds" ] || ceph osd unset-group noout $osds
                - sh
                - $(NODE)
