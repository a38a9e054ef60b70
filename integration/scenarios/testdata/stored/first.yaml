apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-2187196d06","since":"2026-12-26T07:10:46Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'The update of node broken failed: the command ended with
      exit status 1. The node stays cordoned. Pool broken is halted.'
    nodedrain.dev/state: Failed
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: broken
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: broken
  name: broken
  uid: 8bea1141-6f03-40a8-9cb7-fa6c9640c805
spec:
  taints: []
  unschedulable: true
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/drain: drained-abfb249190
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-abfb249190","since":"2026-12-26T07:10:44Z","drained":true,"lasting":true,"excludes":true}],"excluded":true}'
    nodedrain.dev/message: The node is drained. It stays cordoned until someone uncordons
      or deletes it.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: drained
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: drained
  uid: 7128c97e-85dd-4834-8c3b-c40025a448c9
spec:
  taints: []
  unschedulable: true
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain drained-abfb249190.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain drained-abfb249190.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/desired: drian
    nodedrain.dev/marks: '{"refused":"drian"}'
    nodedrain.dev/message: Ignoring nodedrain.dev/desired="drian". The valid values
      are drain, drain-<id>, uncordon and uncordon-<id>, of at most 253 bytes.
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: misspelt
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
  name: misspelt
  uid: 3e950bf0-2572-4514-b84c-e224fd936e1f
spec:
  taints: null
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-04ef61fc86","since":"2026-12-26T07:10:44Z","excludes":true}],"retiring":[{"drain":"retiring-04ef61fc86","since":"2026-12-26T07:10:43Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: 45c46a95-aa47-406a-ad1a-94e1556abd70
spec:
  taints:
  - effect: NoSchedule
    key: nodedrain.dev/retiring
  unschedulable: true
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:44Z"
    lastTransitionTime: "2026-12-26T07:10:44Z"
    message: See NodeDrain retiring-04ef61fc86.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:44Z"
    lastTransitionTime: "2026-12-26T07:10:44Z"
    message: See NodeDrain retiring-04ef61fc86.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/desired-revision: v2
    nodedrain.dev/drain: rolled-1-2fb822dd8f
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-2fb822dd8f","since":"2026-12-26T07:10:46Z","drained":true,"keeps":true}],"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-1
  uid: f8a6f63d-9621-4d9b-aace-bf206174a4d3
spec:
  taints: []
  unschedulable: true
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain rolled-1-2fb822dd8f.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain rolled-1-2fb822dd8f.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain rolled-1-2fb822dd8f.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/drain: rolled-2-b0b3943c74
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 1118c499-77b8-4bb3-9dcd-73c8770513ed
spec:
  taints:
  - effect: PreferNoSchedule
    key: nodedrain.dev/upcoming
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:46Z"
    lastTransitionTime: "2026-12-26T07:10:46Z"
    message: See NodeDrain rolled-2-b0b3943c74.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/desired: drain
    nodedrain.dev/drain: surging-0e0d2f7b90
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-0e0d2f7b90","since":"2026-12-26T07:10:47Z","excludes":true,"keeps":true}],"excluded":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement: default/solo-7dc49658c6-ftvlr.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: surging
  uid: 6a5aba51-4ac9-4557-9140-378e56eddcb2
spec:
  taints: []
  unschedulable: true
status:
  allocatable:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  capacity:
    cpu: "32"
    memory: 128Gi
    pods: "250"
  conditions:
  - lastHeartbeatTime: "2026-12-26T07:10:47Z"
    lastTransitionTime: "2026-12-26T07:10:47Z"
    message: See NodeDrain surging-0e0d2f7b90.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:47Z"
    lastTransitionTime: "2026-12-26T07:10:47Z"
    message: See NodeDrain surging-0e0d2f7b90.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-26T07:10:47Z"
    lastTransitionTime: "2026-12-26T07:10:47Z"
    message: See NodeDrain surging-0e0d2f7b90.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-26T07:10:37Z"
    lastTransitionTime: "2026-12-26T07:10:37Z"
    reason: KubeletReady
    status: "True"
    type: Ready
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: job
  name: job
  namespace: default
  uid: 94f34375-8868-467d-adfb-df4587e66120
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - retiring
        weight: 100
  containers:
  - image: never-pulled
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      name: kube-api-access-2qhgl
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: retiring
  nodeSelector:
    node-role.kubernetes.io/worker: ""
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - name: kube-api-access-2qhgl
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken:
          expirationSeconds: 3607
          path: token
      - configMap:
          items:
          - key: ca.crt
            path: ca.crt
          name: kube-root-ca.crt
      - downwardAPI:
          items:
          - fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
            path: namespace
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    sandbox.nodedrain.dev/fault: NeverReady
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-8xrh2
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: 106dfcaa-1690-4775-968c-00e5e0f8e3bd
  uid: 4b0a864d-4611-400b-95c3-bdc8b7f7104b
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - surging
        weight: 100
  containers:
  - image: never-pulled
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      name: kube-api-access-8gvpp
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: misspelt
  nodeSelector:
    node-role.kubernetes.io/worker: ""
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - name: kube-api-access-8gvpp
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken:
          expirationSeconds: 3607
          path: token
      - configMap:
          items:
          - key: ca.crt
            path: ca.crt
          name: kube-root-ca.crt
      - downwardAPI:
          items:
          - fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
            path: namespace
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "1"
    deployment.kubernetes.io/max-replicas: "2"
    deployment.kubernetes.io/revision: "1"
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: solo
    uid: 1d539bf8-e7ef-4c32-ba41-3f214733c939
  uid: 106dfcaa-1690-4775-968c-00e5e0f8e3bd
spec:
  replicas: 1
  selector:
    matchLabels:
      app: solo
      pod-template-hash: 7dc49658c6
  template:
    metadata:
      annotations:
        sandbox.nodedrain.dev/fault: NeverReady
      labels:
        app: solo
        pod-template-hash: 7dc49658c6
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                - surging
            weight: 100
      containers:
      - image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      nodeSelector:
        node-role.kubernetes.io/worker: ""
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  name: solo
  namespace: default
  uid: 1d539bf8-e7ef-4c32-ba41-3f214733c939
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: solo
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        sandbox.nodedrain.dev/fault: NeverReady
      labels:
        app: solo
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                - surging
            weight: 100
      containers:
      - image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      nodeSelector:
        node-role.kubernetes.io/worker: ""
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"106dfcaa-1690-4775-968c-00e5e0f8e3bd","ready":1,"since":"2026-12-26T07:10:49Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-ftvlr
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: 1d539bf8-e7ef-4c32-ba41-3f214733c939
  uid: 1b8c0c34-7add-4cf0-8225-88437cf093f4
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - surging
        weight: 100
  containers:
  - image: never-pulled
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      name: kube-api-access-xb6dj
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: surging
  nodeSelector:
    node-role.kubernetes.io/worker: ""
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - name: kube-api-access-xb6dj
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken:
          expirationSeconds: 3607
          path: token
      - configMap:
          items:
          - key: ca.crt
            path: ca.crt
          name: kube-root-ca.crt
      - downwardAPI:
          items:
          - fieldRef:
              apiVersion: v1
              fieldPath: metadata.namespace
            path: namespace
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: solo
  namespace: default
  uid: ae5e6b3b-ebee-4b0f-b44b-24f356334a91
spec:
  maxUnavailable: 0
  selector:
    matchLabels:
      app: solo
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: broken
  uid: 19612d60-3789-4d63-a342-cb9f950950b2
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxUnavailable: 1
  nodeSelector:
    matchLabels:
      pool: broken
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
status:
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: 'Halted by request roll-b7lqc: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  degraded: 1
  draining: 1
  haltedBy: roll-b7lqc
  message: 'Halted by request roll-b7lqc: set its spec.acknowledged, or delete it.'
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 0
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
  uid: d91ae3c2-44c1-461c-af18-499973a2cb96
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 1s
  maxUnavailable: 3
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: WhenNeeded
  timeout: 1h
status:
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  degraded: 0
  draining: 1
  message: Draining surging.
  nodes: 5
  observedGeneration: 1
  queued: 0
  ready: 2
  updated: 5
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: rolled
  uid: b594c41d-2e62-4438-837b-dfb181c3b49d
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxUnavailable: 1
  nodeSelector:
    matchLabels:
      pool: rolled
  onFailure: Halt
  onTimeout: Alert
  revision: v2
  soak: 0s
  surge: Never
  timeout: 1h
status:
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: '2 nodes are not at revision v2: rolled-1, rolled-2.'
    observedGeneration: 1
    reason: Outdated
    status: "False"
    type: Updated
  degraded: 0
  draining: 1
  message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
    for an updater to set nodedrain.dev/revision=v2.'
  nodes: 2
  observedGeneration: 1
  queued: 1
  ready: 1
  updated: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  name: drained
  uid: cd5706a1-ecf8-4cbe-8c97-02f03f9467dd
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  finishedAt: "2026-12-26T07:10:46Z"
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  nodes: 1
  observedGeneration: 1
  phase: Succeeded
  reason: Empty
  succeeded: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  finalizers:
  - nodedrain.dev/restore
  name: retiring
  uid: 993eaabe-c39c-40a0-bb42-2d81554c16c5
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  message: '1 pod remaining. 1 is left to finish: default/job.'
  nodes: 1
  observedGeneration: 1
  phase: InProgress
  reason: WaitingForJobs
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  generateName: roll-
  labels:
    nodedrain.dev/source: cli
  name: roll-b7lqc
  uid: da76eccc-141b-4850-8fa8-36ffe27570c4
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  failed: 1
  finishedAt: "2026-12-26T07:10:46Z"
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  nodes: 1
  observedGeneration: 1
  phase: Failed
  reason: UpdateFailed
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  annotations:
    nodedrain.dev/pool: rolled
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: revision
  name: roll-rolled-8bb6ebd5b2
  uid: 8c8fb0a5-e545-4250-b1bd-1d0208495519
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
    to set nodedrain.dev/revision=v2.'
  nodes: 2
  observedGeneration: 1
  phase: InProgress
  reason: Updating
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: annotation
  name: surging-d27928c79e
  uid: ccb7d647-52ea-437c-9fdd-8dfcf19d7980
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:47Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  message: '1 pod remaining. 1 waits for its replacement: default/solo-7dc49658c6-ftvlr.'
  nodes: 1
  observedGeneration: 1
  phase: InProgress
  reason: Evicting
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  annotations:
    nodedrain.dev/exec-boot-id: ""
  labels:
    nodedrain.dev/request-uid: da76eccc-141b-4850-8fa8-36ffe27570c4
    nodedrain.dev/source: cli
  name: broken-2187196d06
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-b7lqc
    uid: da76eccc-141b-4850-8fa8-36ffe27570c4
  uid: 4b093291-3327-4266-adf0-93821ac87542
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: 8bea1141-6f03-40a8-9cb7-fa6c9640c805
  request: roll-b7lqc
status:
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2026-12-26T08:10:46Z"
  drainedAt: "2026-12-26T07:10:46Z"
  finishedAt: "2026-12-26T07:10:46Z"
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  observedGeneration: 2
  phase: Failed
  pool: broken
  reason: UpdateFailed
  report:
    heartbeat: "2026-12-26T07:10:46Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2026-12-26T07:10:46Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: cd5706a1-ecf8-4cbe-8c97-02f03f9467dd
  name: drained-abfb249190
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: cd5706a1-ecf8-4cbe-8c97-02f03f9467dd
  uid: 91d6c911-fb05-43c0-ad0e-362b210c9048
spec:
  mode: Drain
  nodeName: drained
  nodeUID: 7128c97e-85dd-4834-8c3b-c40025a448c9
  request: drained
status:
  baseline:
    daemonSets:
    - 7a626088-f045-4608-9c7e-2881860eff6f
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-26T08:10:44Z"
  drainedAt: "2026-12-26T07:10:46Z"
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: default
  reason: Empty
  report:
    heartbeat: "2026-12-26T07:10:44Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2026-12-26T07:10:44Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 993eaabe-c39c-40a0-bb42-2d81554c16c5
  name: retiring-04ef61fc86
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: 993eaabe-c39c-40a0-bb42-2d81554c16c5
  uid: acd29529-eb82-467d-9bbc-b3479799ff54
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: 45c46a95-aa47-406a-ad1a-94e1556abd70
  request: retiring
status:
  baseline:
    daemonSets:
    - 7a626088-f045-4608-9c7e-2881860eff6f
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:43Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  message: '1 pod remaining. 1 is left to finish: default/job.'
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: WaitingForJobs
  report:
    heartbeat: "2026-12-26T07:10:44Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: 94f34375-8868-467d-adfb-df4587e66120
    reporter: Agent
  startedAt: "2026-12-26T07:10:44Z"
  wait:
    since: "2026-12-26T07:10:44Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 8c8fb0a5-e545-4250-b1bd-1d0208495519
    nodedrain.dev/source: revision
  name: rolled-1-2fb822dd8f
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-8bb6ebd5b2
    uid: 8c8fb0a5-e545-4250-b1bd-1d0208495519
  uid: dd089f60-548d-495a-8e42-6beba321b987
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: f8a6f63d-9621-4d9b-aace-bf206174a4d3
  request: roll-rolled-8bb6ebd5b2
status:
  baseline:
    daemonSets:
    - 7a626088-f045-4608-9c7e-2881860eff6f
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-26T08:10:46Z"
  drainedAt: "2026-12-26T07:10:46Z"
  message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
  observedGeneration: 1
  phase: Drained
  pool: rolled
  reason: Updating
  report:
    heartbeat: "2026-12-26T07:10:47Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2026-12-26T07:10:47Z"
      state: Rebooting
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2026-12-26T07:10:46Z"
  wait:
    since: "2026-12-26T07:10:46Z"
    until: "2026-12-26T08:10:46Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 8c8fb0a5-e545-4250-b1bd-1d0208495519
    nodedrain.dev/source: revision
  name: rolled-2-b0b3943c74
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-8bb6ebd5b2
    uid: 8c8fb0a5-e545-4250-b1bd-1d0208495519
  uid: 7b131299-57a3-4956-8ae9-eea9400a76e4
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 1118c499-77b8-4bb3-9dcd-73c8770513ed
  request: roll-rolled-8bb6ebd5b2
status:
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: rolled
  reason: WaitingForSlot
  report:
    heartbeat: "2026-12-26T07:10:46Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2026-12-26T07:10:46Z"
      state: Needed
  revision: v2
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: ccb7d647-52ea-437c-9fdd-8dfcf19d7980
    nodedrain.dev/source: annotation
  name: surging-0e0d2f7b90
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-d27928c79e
    uid: ccb7d647-52ea-437c-9fdd-8dfcf19d7980
  uid: cea9d253-dfa2-4206-824d-2ccf6851ca8e
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: 6a5aba51-4ac9-4557-9140-378e56eddcb2
  request: surging-d27928c79e
status:
  baseline:
    daemonSets:
    - 7a626088-f045-4608-9c7e-2881860eff6f
    workloads:
    - apiVersion: apps/v1
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - 1b8c0c34-7add-4cf0-8225-88437cf093f4
      ready: 1
      uid: 1d539bf8-e7ef-4c32-ba41-3f214733c939
  conditions:
  - lastTransitionTime: "2026-12-26T07:10:47Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T07:10:47Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-26T07:10:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-26T08:10:47Z"
  message: '1 pod remaining. 1 waits for its replacement: default/solo-7dc49658c6-ftvlr.'
  notes:
  - state: Surging
    uid: 1b8c0c34-7add-4cf0-8225-88437cf093f4
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: Evicting
  report:
    heartbeat: "2026-12-26T07:10:47Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-ftvlr
        namespace: default
        state: Surging
        uid: 1b8c0c34-7add-4cf0-8225-88437cf093f4
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2026-12-26T07:10:47Z"
  wait:
    since: "2026-12-26T07:10:47Z"
    until: "2026-12-26T08:10:47Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-2187196d06":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-2fb822dd8f":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-0e0d2f7b90":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2026-12-26T07:10:44Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: 17aa9cba-17d2-4afb-91a0-dab2a242493f
