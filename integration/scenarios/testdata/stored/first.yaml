apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-4b2812a2d4","since":"2026-12-25T19:52:21Z","lasting":true,"keeps":true,"failed":true}],"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: b06a6408-e52b-4931-9211-18abe083cab5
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
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
    nodedrain.dev/drain: drained-58e3c8cc8c
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-58e3c8cc8c","since":"2026-12-25T19:52:19Z","lasting":true,"excludes":true}],"excluded":true}'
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
  uid: 654b9473-59d9-4475-b03c-61f54f2aa150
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
  - lastHeartbeatTime: "2026-12-25T19:52:21Z"
    lastTransitionTime: "2026-12-25T19:52:21Z"
    message: See NodeDrain drained-58e3c8cc8c.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:21Z"
    lastTransitionTime: "2026-12-25T19:52:21Z"
    message: See NodeDrain drained-58e3c8cc8c.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
  uid: 2c38ddea-8155-4f5d-bbd8-a9755771f301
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
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-df4d6cdb5c","since":"2026-12-25T19:52:19Z","excludes":true}],"retiring":[{"drain":"retiring-df4d6cdb5c","since":"2026-12-25T19:52:18Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: 7c51c341-597b-4fe6-b33e-4fa5dfb36eaf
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
  - lastHeartbeatTime: "2026-12-25T19:52:19Z"
    lastTransitionTime: "2026-12-25T19:52:19Z"
    message: See NodeDrain retiring-df4d6cdb5c.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:19Z"
    lastTransitionTime: "2026-12-25T19:52:19Z"
    message: See NodeDrain retiring-df4d6cdb5c.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
    nodedrain.dev/drain: rolled-1-d8d8401a89
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-d8d8401a89","since":"2026-12-25T19:52:21Z","keeps":true}],"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: The node is drained, and was told to reboot. Waiting for
      it to come back.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-1
  uid: fe5012a0-42f8-4363-b162-066e438f2ca4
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
  - lastHeartbeatTime: "2026-12-25T19:52:21Z"
    lastTransitionTime: "2026-12-25T19:52:21Z"
    message: See NodeDrain rolled-1-d8d8401a89.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:22Z"
    lastTransitionTime: "2026-12-25T19:52:22Z"
    message: See NodeDrain rolled-1-d8d8401a89.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:22Z"
    lastTransitionTime: "2026-12-25T19:52:22Z"
    message: See NodeDrain rolled-1-d8d8401a89.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
    nodedrain.dev/drain: rolled-2-53ceab4dfd
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 67d81f7f-281b-4442-9754-4d8b81f8803d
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
  - lastHeartbeatTime: "2026-12-25T19:52:21Z"
    lastTransitionTime: "2026-12-25T19:52:21Z"
    message: See NodeDrain rolled-2-53ceab4dfd.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
    nodedrain.dev/drain: surging-99e44101d9
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-99e44101d9","since":"2026-12-25T19:52:22Z","excludes":true,"keeps":true}],"excluded":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement: default/solo-7dc49658c6-4r66s.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: surging
  uid: 594f62ba-d679-48e4-949a-a274680306b2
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
  - lastHeartbeatTime: "2026-12-25T19:52:22Z"
    lastTransitionTime: "2026-12-25T19:52:22Z"
    message: See NodeDrain surging-99e44101d9.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:22Z"
    lastTransitionTime: "2026-12-25T19:52:22Z"
    message: See NodeDrain surging-99e44101d9.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-25T19:52:22Z"
    lastTransitionTime: "2026-12-25T19:52:22Z"
    message: See NodeDrain surging-99e44101d9.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-25T19:51:55Z"
    lastTransitionTime: "2026-12-25T19:51:55Z"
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
  uid: dee6847f-c82b-4d9e-b2ca-b8d95c35bfdc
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
      name: kube-api-access-zqbgd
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
  - name: kube-api-access-zqbgd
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
  name: solo-7dc49658c6-tfknl
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: 85a177bc-bbeb-4af2-b806-4558257c7379
  uid: 875b453b-c81f-4a95-8b44-bf0847f714ce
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
      name: kube-api-access-n5x6j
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
  - name: kube-api-access-n5x6j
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
    uid: 6086c697-6507-459d-9ae9-f90889422bdf
  uid: 85a177bc-bbeb-4af2-b806-4558257c7379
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
  uid: 6086c697-6507-459d-9ae9-f90889422bdf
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
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"85a177bc-bbeb-4af2-b806-4558257c7379","ready":1,"since":"2026-12-25T19:52:24Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-4r66s
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: 6086c697-6507-459d-9ae9-f90889422bdf
  uid: 0d941a79-ae3c-4b39-9c41-4f4723a39049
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
      name: kube-api-access-922rf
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
  - name: kube-api-access-922rf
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
  uid: f58d81b5-0b3d-42a1-a76b-377c4fabb788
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
  uid: c6233ddb-8b05-43ec-9f7a-2db2cf8f0396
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
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: 'Halted by request roll-fxn6s: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  degraded: 1
  draining: 1
  haltedBy: roll-fxn6s
  message: 'Halted by request roll-fxn6s: set its spec.acknowledged, or delete it.'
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
  uid: 097e1a91-69ad-4f9b-9426-9922cd654a25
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
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-25T19:52:18Z"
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
  uid: b7950362-bdf7-4b28-aea3-5c5abe9c7631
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
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-25T19:52:21Z"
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
  uid: 96c0b206-cbc3-4c1c-9627-e7d000154f0f
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  finishedAt: "2026-12-25T19:52:21Z"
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
  uid: 601863ca-56dd-4256-8090-39ed1089f3fa
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:18Z"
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
  name: roll-fxn6s
  uid: 46455d13-d317-45d4-b8aa-94d9839cf41f
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  failed: 1
  finishedAt: "2026-12-25T19:52:21Z"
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
  name: roll-rolled-c03af6dd20
  uid: ef543d0f-4fb4-4e27-a4fd-8309c08c077c
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:21Z"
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
  name: surging-a142bc1eed
  uid: ac0b0243-2150-4aeb-b98f-c5e0f8d8a033
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  failed: 0
  message: Giving load balancers 1s to stop sending traffic to the node.
  nodes: 1
  observedGeneration: 1
  phase: InProgress
  reason: WaitingForLoadBalancers
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  annotations:
    nodedrain.dev/exec-boot-id: ""
  labels:
    nodedrain.dev/request-uid: 46455d13-d317-45d4-b8aa-94d9839cf41f
    nodedrain.dev/source: cli
  name: broken-4b2812a2d4
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-fxn6s
    uid: 46455d13-d317-45d4-b8aa-94d9839cf41f
  uid: 99ac9bf5-a6be-4f63-a517-9dcd743a8b56
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: b06a6408-e52b-4931-9211-18abe083cab5
  request: roll-fxn6s
status:
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2026-12-25T20:52:21Z"
  drainedAt: "2026-12-25T19:52:21Z"
  finishedAt: "2026-12-25T19:52:21Z"
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  observedGeneration: 2
  phase: Failed
  pool: broken
  reason: UpdateFailed
  report:
    heartbeat: "2026-12-25T19:52:21Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2026-12-25T19:52:21Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 96c0b206-cbc3-4c1c-9627-e7d000154f0f
  name: drained-58e3c8cc8c
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: 96c0b206-cbc3-4c1c-9627-e7d000154f0f
  uid: 0ad0920f-f46f-4fb3-b9dc-dbda27da499d
spec:
  mode: Drain
  nodeName: drained
  nodeUID: 654b9473-59d9-4475-b03c-61f54f2aa150
  request: drained
status:
  baseline:
    daemonSets:
    - 514e9652-cc6d-450c-b20d-b8b8550f10cc
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-25T20:52:19Z"
  drainedAt: "2026-12-25T19:52:21Z"
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: default
  reason: Empty
  report:
    heartbeat: "2026-12-25T19:52:19Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2026-12-25T19:52:19Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 601863ca-56dd-4256-8090-39ed1089f3fa
  name: retiring-df4d6cdb5c
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: 601863ca-56dd-4256-8090-39ed1089f3fa
  uid: f200e3ee-309a-4f97-b415-8578a2b92aaa
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: 7c51c341-597b-4fe6-b33e-4fa5dfb36eaf
  request: retiring
status:
  baseline:
    daemonSets:
    - 514e9652-cc6d-450c-b20d-b8b8550f10cc
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:18Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:18Z"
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
    heartbeat: "2026-12-25T19:52:19Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: dee6847f-c82b-4d9e-b2ca-b8d95c35bfdc
    reporter: Agent
  startedAt: "2026-12-25T19:52:19Z"
  wait:
    since: "2026-12-25T19:52:19Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: ef543d0f-4fb4-4e27-a4fd-8309c08c077c
    nodedrain.dev/source: revision
  name: rolled-1-d8d8401a89
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-c03af6dd20
    uid: ef543d0f-4fb4-4e27-a4fd-8309c08c077c
  uid: b5a27d73-16e7-4045-adb8-5d6122dc88a2
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: fe5012a0-42f8-4363-b162-066e438f2ca4
  request: roll-rolled-c03af6dd20
status:
  baseline:
    daemonSets:
    - 514e9652-cc6d-450c-b20d-b8b8550f10cc
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-25T20:52:21Z"
  drainedAt: "2026-12-25T19:52:22Z"
  message: The node is drained, and was told to reboot. Waiting for it to come back.
  observedGeneration: 1
  phase: Drained
  pool: rolled
  reason: Updating
  report:
    heartbeat: "2026-12-25T19:52:22Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2026-12-25T19:52:22Z"
      state: Rebooting
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2026-12-25T19:52:21Z"
  wait:
    since: "2026-12-25T19:52:22Z"
    until: "2026-12-25T20:52:22Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: ef543d0f-4fb4-4e27-a4fd-8309c08c077c
    nodedrain.dev/source: revision
  name: rolled-2-53ceab4dfd
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-c03af6dd20
    uid: ef543d0f-4fb4-4e27-a4fd-8309c08c077c
  uid: 24137583-5126-4ccd-932b-9c164d7c5f65
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 67d81f7f-281b-4442-9754-4d8b81f8803d
  request: roll-rolled-c03af6dd20
status:
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:21Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:21Z"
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
    heartbeat: "2026-12-25T19:52:21Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2026-12-25T19:52:21Z"
      state: Needed
  revision: v2
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: ac0b0243-2150-4aeb-b98f-c5e0f8d8a033
    nodedrain.dev/source: annotation
  name: surging-99e44101d9
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-a142bc1eed
    uid: ac0b0243-2150-4aeb-b98f-c5e0f8d8a033
  uid: c45ec4e9-9e73-4d99-b70d-c316849ba877
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: 594f62ba-d679-48e4-949a-a274680306b2
  request: surging-a142bc1eed
status:
  baseline:
    daemonSets:
    - 514e9652-cc6d-450c-b20d-b8b8550f10cc
    workloads:
    - apiVersion: apps/v1
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - 0d941a79-ae3c-4b39-9c41-4f4723a39049
      ready: 1
      uid: 6086c697-6507-459d-9ae9-f90889422bdf
  conditions:
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-25T19:52:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-25T20:52:22Z"
  message: '1 pod remaining. 1 waits for its replacement: default/solo-7dc49658c6-4r66s.'
  notes:
  - state: Surging
    uid: 0d941a79-ae3c-4b39-9c41-4f4723a39049
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: Evicting
  report:
    heartbeat: "2026-12-25T19:52:22Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-4r66s
        namespace: default
        state: Surging
        uid: 0d941a79-ae3c-4b39-9c41-4f4723a39049
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2026-12-25T19:52:22Z"
  wait:
    since: "2026-12-25T19:52:22Z"
    until: "2026-12-25T20:52:22Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-4b2812a2d4":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-d8d8401a89":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-99e44101d9":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2026-12-25T19:52:19Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: 373066b8-f7ef-4688-b67c-8be4614f6631
