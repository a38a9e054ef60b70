# An OS update from an image: see hooks/Containerfile for that. To roll it out, change the revision.
# It needs the component "hooks".
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: control-plane
spec:
  nodeSelector:
    matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
  revision: "2030-01"
  hooks: {update: os-patch}
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
spec:
  revision: "2030-01"
  after: [control-plane]
  hooks: {update: os-patch}
---
# The script reads its Node, so that it never reboots one that someone has uncordoned.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: os-patch
  labels: {app.kubernetes.io/name: os-patch}
  namespace: nodedrain-hooks
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: os-patch
  labels: {app.kubernetes.io/name: os-patch}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: os-patch
  labels: {app.kubernetes.io/name: os-patch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: os-patch}
subjects: [{kind: ServiceAccount, name: os-patch, namespace: nodedrain-hooks}]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: os-patch
  labels: {app.kubernetes.io/name: os-patch}
  namespace: nodedrain-hooks
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      # The reboot kills one pod, and a kubelet that is shutting down rejects each further one. No rule can exempt a rejected
      # pod, so the limit is more than fit before the deadline. The script's own failure, exit code 1, ends the Job at once.
      backoffLimit: 20
      podFailurePolicy:
        rules:
          - {action: FailJob, onExitCodes: {operator: In, values: [1]}}
      activeDeadlineSeconds: 3000
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: os-patch
          hostPID: true
          # It has to start even where the update has broken the pod network.
          hostNetwork: true
          containers:
            - name: update
              image: registry.example.com/os-patch:1
              securityContext: {privileged: true}
