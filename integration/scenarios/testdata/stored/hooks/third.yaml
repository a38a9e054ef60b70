apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/marks: '{"signals":{"kernel":{"since":"2027-01-02T09:14:52Z"}}}'
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: ailing
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: ailing
  name: ailing
  uid: 4006ac7b-d537-41e5-be95-3e5f5a000b0e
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
  - lastHeartbeatTime: null
    lastTransitionTime: "2027-01-02T09:14:51Z"
    message: seen in the kernel's log
    status: "True"
    type: KernelDeadlock
  - lastHeartbeatTime: "2027-01-02T09:14:48Z"
    lastTransitionTime: "2027-01-02T09:14:48Z"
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
    nodedrain.dev/desired: drain
    nodedrain.dev/drain: preparing-b0af54425c
    nodedrain.dev/message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-882b6eebee.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: preparing
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: preparing
  name: preparing
  uid: eeb34471-1425-48ed-814d-3acda9beb82d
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
  - lastHeartbeatTime: "2027-01-02T09:15:01Z"
    lastTransitionTime: "2027-01-02T09:15:01Z"
    message: See NodeDrain preparing-b0af54425c.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2027-01-02T09:14:49Z"
    lastTransitionTime: "2027-01-02T09:14:49Z"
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
    nodedrain.dev/drain: repaired-a646389b5d
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"repaired-a646389b5d","since":"2027-01-02T09:14:54Z","drained":true,"lasting":true}]}'
    nodedrain.dev/message: The node is drained. It stays cordoned until someone uncordons
      or deletes it.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: repaired
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: repaired
  name: repaired
  uid: 90571c74-348b-4330-94d3-8a34c774a1f2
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
  - lastHeartbeatTime: "2027-01-02T09:14:54Z"
    lastTransitionTime: "2027-01-02T09:14:54Z"
    message: See NodeDrain repaired-a646389b5d.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:54Z"
    lastTransitionTime: "2027-01-02T09:14:54Z"
    message: See NodeDrain repaired-a646389b5d.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T09:14:50Z"
    lastTransitionTime: "2027-01-02T09:14:50Z"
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
    nodedrain.dev/drain: sick-cc6af18c61
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"sick-cc6af18c61","since":"2027-01-02T09:14:53Z","drained":true,"lasting":true}],"signals":{"kernel":{"since":"2027-01-02T09:14:51Z","request":"sick-kernel-b370e47090"}}}'
    nodedrain.dev/message: The node is drained. It is returned once KernelDeadlock=True
      has been gone for 1s.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: sick
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: sick
  name: sick
  uid: 04f6018d-b220-40f1-b1f6-c452fdfed7f1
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
  - lastHeartbeatTime: "2027-01-02T09:14:53Z"
    lastTransitionTime: "2027-01-02T09:14:53Z"
    message: See NodeDrain sick-cc6af18c61.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:53Z"
    lastTransitionTime: "2027-01-02T09:14:53Z"
    message: See NodeDrain sick-cc6af18c61.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: null
    lastTransitionTime: "2027-01-02T09:14:51Z"
    message: seen in the kernel's log
    status: "True"
    type: KernelDeadlock
  - lastHeartbeatTime: "2027-01-02T09:14:50Z"
    lastTransitionTime: "2027-01-02T09:14:50Z"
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
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: spare
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
  name: spare
  uid: 7fd380b0-8fac-4642-be07-e467c97243af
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
  - lastHeartbeatTime: "2027-01-02T09:14:17Z"
    lastTransitionTime: "2027-01-02T09:14:17Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"unpatched-8feb2d6c7b","since":"2027-01-02T09:14:55Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""},"tampered":true}'
    nodedrain.dev/message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    nodedrain.dev/state: Failed
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: unpatched
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: unpatched
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: unpatched
  uid: 31ad1631-8958-4a0d-bac0-271644b658cb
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
  - lastHeartbeatTime: "2027-01-02T09:14:50Z"
    lastTransitionTime: "2027-01-02T09:14:50Z"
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
    nodedrain.dev/desired: uncordon
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"unverified-babc50cab1","since":"2027-01-02T09:14:55Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    nodedrain.dev/state: Failed
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: unverified
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: unverified
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: unverified
  uid: 9a99afb0-beb1-4d3e-b604-c00ee90402aa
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
  - lastHeartbeatTime: "2027-01-02T09:14:50Z"
    lastTransitionTime: "2027-01-02T09:14:50Z"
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
    nodedrain.dev/drain: updating-466f56ad60
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"updating-466f56ad60","since":"2027-01-02T09:15:00Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'Waiting for hook update: Job nodedrain-hooks/patch-dbabf1a98d.'
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: updating
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: updating
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: updating
  uid: 05351c1c-3a06-46a7-8553-fcc30e99711d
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
  - lastHeartbeatTime: "2027-01-02T09:15:00Z"
    lastTransitionTime: "2027-01-02T09:15:00Z"
    message: See NodeDrain updating-466f56ad60.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T09:15:00Z"
    lastTransitionTime: "2027-01-02T09:15:00Z"
    message: See NodeDrain updating-466f56ad60.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:15:00Z"
    lastTransitionTime: "2027-01-02T09:15:00Z"
    message: See NodeDrain updating-466f56ad60.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T09:14:49Z"
    lastTransitionTime: "2027-01-02T09:14:49Z"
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
  generateName: web-b78fb476c-
  labels:
    app: web
    pod-template-hash: b78fb476c
  name: web-b78fb476c-jsmsk
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: web-b78fb476c
    uid: 8ed1d7e1-19cc-447c-93cc-55c31731c40b
  uid: 52caf393-facb-4c75-8188-4ffffda1983a
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - preference:
          matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - preparing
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
      name: kube-api-access-l9wbc
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: preparing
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
  - name: kube-api-access-l9wbc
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
    app: web
    pod-template-hash: b78fb476c
  name: web-b78fb476c
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: web
    uid: 500ee82a-f208-4258-a000-1cbb74575847
  uid: 8ed1d7e1-19cc-447c-93cc-55c31731c40b
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
      pod-template-hash: b78fb476c
  template:
    metadata:
      labels:
        app: web
        pod-template-hash: b78fb476c
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                - preparing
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
  name: web
  namespace: default
  uid: 500ee82a-f208-4258-a000-1cbb74575847
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values:
                - preparing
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
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: default
  uid: e901bb4b-9bbd-4368-b1e1-f1986159f59a
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: web
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: ailing
  uid: ef1da797-c09b-4c75-857f-4a0a6e640ce0
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: ailing
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  triggers:
  - condition:
      status: "True"
      type: KernelDeadlock
    for: 1h
    mode: Drain
    name: kernel
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: TooManyTriggered
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 0
  message: A trigger matches ailing.
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 1
  triggered: 1
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
  uid: 236657bb-6cb7-4b1b-91c2-3816ee695956
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 0
  nodes: 2
  observedGeneration: 1
  queued: 0
  ready: 2
  updated: 2
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: preparing
  uid: e75adb55-af77-4975-9d9a-b1cf41ec9aa2
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  hooks:
    afterReturn: restore
    beforeDrain: prepare
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: preparing
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 1
  message: Draining preparing.
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 1
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: repaired
  uid: f1ababf8-e983-4c2e-ad01-d95cea254db6
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  hooks:
    afterReturn: restore
    beforeDrain: prepare
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: repaired
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 0
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 0
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: sick
  uid: 5b8b4eb2-465a-49c9-94d7-9558ec35fd08
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: sick
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  triggers:
  - condition:
      status: "True"
      type: KernelDeadlock
    for: 1s
    mode: Drain
    name: kernel
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: TooManyTriggered
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 0
  message: A trigger matches sick.
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 0
  triggered: 1
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: unpatched
  uid: a98e8691-bc44-423c-bf82-6df2ec811788
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  hooks:
    update: patch
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: unpatched
  onFailure: Halt
  onTimeout: Alert
  revision: v2
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Degraded: unpatched.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Halted by request roll-unpatched-8ef5bdfd11: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 2
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: '1 node is not at revision v2: unpatched. To try unpatched again, resume
      the pool.'
    observedGeneration: 2
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: 'Halted by request roll-unpatched-8ef5bdfd11: set its spec.acknowledged,
      or delete it. 1 node is not at revision v2: unpatched. To try unpatched again,
      resume the pool.'
    observedGeneration: 2
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Halted by request roll-unpatched-8ef5bdfd11: set its spec.acknowledged,
      or delete it. 1 node is not at revision v2: unpatched. To try unpatched again,
      resume the pool.'
    observedGeneration: 2
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-unpatched-8ef5bdfd11
  message: 'Halted by request roll-unpatched-8ef5bdfd11: set its spec.acknowledged,
    or delete it. 1 node is not at revision v2: unpatched. To try unpatched again,
    resume the pool.'
  nodes: 1
  observedGeneration: 2
  queued: 0
  ready: 0
  updated: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: unverified
  uid: c1f39a75-89ee-44da-8181-c318bfe79be0
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  hooks:
    beforeReturn: burn-in
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: unverified
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Degraded: unverified.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Halted by request unverified-2eac780a0d: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Halted by request unverified-2eac780a0d: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Halted by request unverified-2eac780a0d: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: unverified-2eac780a0d
  message: 'Halted by request unverified-2eac780a0d: set its spec.acknowledged, or
    delete it.'
  nodes: 1
  observedGeneration: 1
  queued: 0
  ready: 0
  updated: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: updating
  uid: dfbff9ee-3314-4110-97b7-8eeab8064fa2
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  hooks:
    afterReturn: restore
    beforeDrain: prepare
    beforeReturn: burn-in
    update: patch
  keepOneReady: 2m
  loadBalancerDelay: 0s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 1
  maxWait: 0s
  nodeSelector:
    matchLabels:
      pool: updating
  onFailure: Halt
  onTimeout: Alert
  revision: v2
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-dbabf1a98d.'
    observedGeneration: 2
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: '1 node is not at revision v2: updating.'
    observedGeneration: 2
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-dbabf1a98d.'
    observedGeneration: 2
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-dbabf1a98d.'
    observedGeneration: 2
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:50Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 1
  message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
    Job nodedrain-hooks/patch-dbabf1a98d.'
  nodes: 1
  observedGeneration: 2
  queued: 0
  ready: 0
  updated: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  annotations:
    nodedrain.dev/requested-through: scenarios.test
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: annotation
  name: preparing-e2f55402f8
  uid: e07c4d89-c2a8-4c9c-86d1-a2af73ad324c
spec:
  mode: Maintain
  nodes:
  - preparing
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-882b6eebee.'
    observedGeneration: 1
    reason: RunningHook
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-882b6eebee.'
    observedGeneration: 1
    reason: RunningHook
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-882b6eebee.'
  nodes: 1
  observedGeneration: 1
  phase: InProgress
  reason: RunningHook
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  name: repair
  uid: 95989610-f39b-400e-b4b4-dcc79eb06889
spec:
  mode: Drain
  nodes:
  - repaired
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T09:14:55Z"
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
  annotations:
    nodedrain.dev/pool: unpatched
    nodedrain.dev/requested-through: scenarios.test
  labels:
    nodedrain.dev/source: revision
  name: roll-unpatched-8ef5bdfd11
  uid: c002c979-d279-4c33-a511-f5f98786ea5c
spec:
  mode: Maintain
  nodes:
  - unpatched
  reason: the revision of pool unpatched
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T09:14:58Z"
  message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797) failed:
    Job has reached the specified backoff limit. The node stays cordoned. Pool unpatched
    is halted.'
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
    nodedrain.dev/pool: updating
    nodedrain.dev/requested-through: scenarios.test
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: revision
  name: roll-updating-e1a4113bbf
  uid: b7edd3d7-b788-4a29-ad52-10eb0425aeab
spec:
  mode: Maintain
  nodes:
  - updating
  reason: the revision of pool updating
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: 'Waiting for hook update: Job nodedrain-hooks/patch-dbabf1a98d.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: 'Waiting for hook update: Job nodedrain-hooks/patch-dbabf1a98d.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: 'Waiting for hook update: Job nodedrain-hooks/patch-dbabf1a98d.'
  nodes: 1
  observedGeneration: 1
  phase: InProgress
  reason: Updating
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  labels:
    nodedrain.dev/source: trigger
    nodedrain.dev/trigger: kernel
  name: sick-kernel-b370e47090
  uid: 049cea3c-5194-45df-90c5-69d96e150369
spec:
  mode: Drain
  nodes:
  - sick
  priority: 1000000000
  reason: trigger kernel matches KernelDeadlock=True
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: The node is drained. It is returned once KernelDeadlock=True has been
      gone for 1s.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T09:14:53Z"
  message: The node is drained. It is returned once KernelDeadlock=True has been gone
    for 1s.
  nodes: 1
  observedGeneration: 1
  phase: Succeeded
  reason: Empty
  succeeded: 1
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  annotations:
    nodedrain.dev/requested-through: scenarios.test
  labels:
    nodedrain.dev/source: annotation
  name: unverified-2eac780a0d
  uid: 870148fc-e467-4a22-aecc-dd12828eedbc
spec:
  mode: Maintain
  nodes:
  - unverified
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:55Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T09:14:57Z"
  message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
    failed: Job has reached the specified backoff limit. The node stays cordoned.
    Pool unverified is halted.'
  nodes: 1
  observedGeneration: 1
  phase: Failed
  reason: UpdateFailed
  succeeded: 0
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: e07c4d89-c2a8-4c9c-86d1-a2af73ad324c
    nodedrain.dev/source: annotation
  name: preparing-b0af54425c
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: preparing-e2f55402f8
    uid: e07c4d89-c2a8-4c9c-86d1-a2af73ad324c
  uid: 964970c0-06c9-4936-b43e-633c9a0ecce3
spec:
  mode: Maintain
  nodeName: preparing
  nodeUID: eeb34471-1425-48ed-814d-3acda9beb82d
  request: preparing-e2f55402f8
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: RunningHook
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: RunningHook
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:15:01Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: RunningHook
      since: "2027-01-02T09:15:01Z"
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T09:15:01Z"
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-882b6eebee
    state: Running
  - hook: afterReturn
    state: Pending
  message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-882b6eebee.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: preparing
  reason: RunningHook
  report:
    heartbeat: "2027-01-02T09:15:01Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: web-b78fb476c-jsmsk
        namespace: default
        state: Next
        uid: 52caf393-facb-4c75-8188-4ffffda1983a
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: preparing
  wait:
    since: "2027-01-02T09:15:01Z"
    until: "2027-01-02T10:15:01Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 95989610-f39b-400e-b4b4-dcc79eb06889
  name: repaired-a646389b5d
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: repair
    uid: 95989610-f39b-400e-b4b4-dcc79eb06889
  uid: 6ed6296f-f3cd-4e1f-afc8-f76de3b1776d
spec:
  mode: Drain
  nodeName: repaired
  nodeUID: 90571c74-348b-4330-94d3-8a34c774a1f2
  request: repair
status:
  baseline:
    daemonSets:
    - 76abf3b7-6b7b-4d95-9205-2029eea0c413
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:54Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:54Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:14:54Z"
  drainedAt: "2027-01-02T09:14:54Z"
  history:
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T09:14:53Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:54Z"
    - phase: Drained
      since: "2027-01-02T09:14:54Z"
    waits:
    - cause: RunningHook
      milliseconds: 1000
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-c4762aeb81
    state: Succeeded
  - hook: afterReturn
    state: Pending
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: repaired
  reason: Empty
  report:
    heartbeat: "2027-01-02T09:14:53Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T09:14:54Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 049cea3c-5194-45df-90c5-69d96e150369
    nodedrain.dev/source: trigger
    nodedrain.dev/trigger: kernel
  name: sick-cc6af18c61
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: sick-kernel-b370e47090
    uid: 049cea3c-5194-45df-90c5-69d96e150369
  uid: 0606c23e-2477-4ce9-b1cb-9f2de4c05395
spec:
  mode: Drain
  nodeName: sick
  nodeUID: 04f6018d-b220-40f1-b1f6-c452fdfed7f1
  request: sick-kernel-b370e47090
status:
  baseline:
    daemonSets:
    - 76abf3b7-6b7b-4d95-9205-2029eea0c413
    triggered: true
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:14:53Z"
  drainedAt: "2027-01-02T09:14:53Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:53Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:53Z"
    - phase: Drained
      since: "2027-01-02T09:14:53Z"
  message: The node is drained. It is returned once KernelDeadlock=True has been gone
    for 1s.
  observedGeneration: 1
  phase: Drained
  pool: sick
  reason: Empty
  report:
    heartbeat: "2027-01-02T09:14:53Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T09:14:53Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: c002c979-d279-4c33-a511-f5f98786ea5c
    nodedrain.dev/source: revision
  name: unpatched-8feb2d6c7b
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-unpatched-8ef5bdfd11
    uid: c002c979-d279-4c33-a511-f5f98786ea5c
  uid: ac3dfb55-da81-42f1-8b4c-66e1a3a469cf
spec:
  mode: Maintain
  nodeName: unpatched
  nodeUID: 31ad1631-8958-4a0d-bac0-271644b658cb
  request: roll-unpatched-8ef5bdfd11
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:58Z"
    message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T10:14:55Z"
  drainedAt: "2027-01-02T09:14:56Z"
  finishedAt: "2027-01-02T09:14:58Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T09:14:58Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:55Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:55Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T09:14:56Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T09:14:58Z"
    waits:
    - cause: Updating
      milliseconds: 2000
    - cause: Evicting
      milliseconds: 1000
  hooks:
  - cronJob: patch
    hook: update
    job: patch-9f62adc797
    message: Job has reached the specified backoff limit
    output: no space left
    revision: v2
    state: Failed
  message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-9f62adc797) failed:
    Job has reached the specified backoff limit. The node stays cordoned. Pool unpatched
    is halted.'
  observedGeneration: 1
  phase: Failed
  pool: unpatched
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T09:14:55Z"
    remaining:
      count: 0
    reporter: Agent
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: unpatched
  startedAt: "2027-01-02T09:14:55Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 870148fc-e467-4a22-aecc-dd12828eedbc
    nodedrain.dev/source: annotation
  name: unverified-babc50cab1
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: unverified-2eac780a0d
    uid: 870148fc-e467-4a22-aecc-dd12828eedbc
  uid: 6a6d2967-acc0-4769-96f7-e54ad215b7db
spec:
  mode: Maintain
  nodeName: unverified
  nodeUID: 9a99afb0-beb1-4d3e-b604-c00ee90402aa
  request: unverified-2eac780a0d
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:56Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:57Z"
    message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T10:14:55Z"
  drainedAt: "2027-01-02T09:14:56Z"
  finishedAt: "2027-01-02T09:14:57Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T09:14:57Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:55Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:55Z"
    - cause: AwaitingRelease
      phase: Drained
      since: "2027-01-02T09:14:56Z"
    - cause: RunningHook
      phase: Returning
      since: "2027-01-02T09:14:56Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T09:14:57Z"
    waits:
    - cause: Evicting
      milliseconds: 1000
    - cause: RunningHook
      milliseconds: 1000
  hooks:
  - cronJob: burn-in
    hook: beforeReturn
    job: burn-in-2d4731f19c
    message: Job has reached the specified backoff limit
    output: no space left
    state: Failed
  message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-2d4731f19c)
    failed: Job has reached the specified backoff limit. The node stays cordoned.
    Pool unverified is halted.'
  observedGeneration: 1
  phase: Failed
  pool: unverified
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T09:14:55Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: unverified
  startedAt: "2027-01-02T09:14:55Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: b7edd3d7-b788-4a29-ad52-10eb0425aeab
    nodedrain.dev/source: revision
  name: updating-466f56ad60
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-updating-e1a4113bbf
    uid: b7edd3d7-b788-4a29-ad52-10eb0425aeab
  uid: 350c28bc-3590-47e3-b445-403bbd430869
spec:
  mode: Maintain
  nodeName: updating
  nodeUID: 05351c1c-3a06-46a7-8553-fcc30e99711d
  request: roll-updating-e1a4113bbf
status:
  baseline:
    daemonSets:
    - 76abf3b7-6b7b-4d95-9205-2029eea0c413
    readyNodes: 1
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:15:00Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:59Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:15:00Z"
  drainedAt: "2027-01-02T09:15:00Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2027-01-02T09:15:00Z"
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T09:14:59Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:15:00Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T09:15:00Z"
    waits:
    - cause: RunningHook
      milliseconds: 1000
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-969acddd9c
    revision: v2
    state: Succeeded
  - hook: afterReturn
    state: Pending
  - cronJob: patch
    hook: update
    job: patch-dbabf1a98d
    revision: v2
    state: Running
  message: 'Waiting for hook update: Job nodedrain-hooks/patch-dbabf1a98d.'
  observedGeneration: 1
  phase: Drained
  pool: updating
  reason: Updating
  report:
    heartbeat: "2027-01-02T09:14:59Z"
    remaining:
      count: 0
    reporter: Agent
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: updating
  startedAt: "2027-01-02T09:15:00Z"
  wait:
    since: "2027-01-02T09:15:00Z"
    until: "2027-01-02T10:15:00Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"preparing-b0af54425c":{"node":"preparing","pool":"preparing","group":"topology.kubernetes.io/zone"},"unpatched-8feb2d6c7b":{"node":"unpatched","pool":"unpatched","group":"topology.kubernetes.io/zone"},"unverified-babc50cab1":{"node":"unverified","pool":"unverified","group":"topology.kubernetes.io/zone"},"updating-466f56ad60":{"node":"updating","pool":"updating","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2027-01-02T09:14:53Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: d4372354-ce4d-4a81-ab30-f7db54686cf4
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: unverified-babc50cab1
    nodedrain.dev/node: unverified
    nodedrain.dev/node-uid: 9a99afb0-beb1-4d3e-b604-c00ee90402aa
  labels:
    nodedrain.dev/cronjob: burn-in
    nodedrain.dev/hook: beforeReturn
  name: burn-in-2d4731f19c
  namespace: nodedrain-hooks
  uid: a421a60a-fd13-4f33-8b88-6655aa9430bb
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: unverified-babc50cab1
        nodedrain.dev/node: unverified
        nodedrain.dev/node-uid: 9a99afb0-beb1-4d3e-b604-c00ee90402aa
      labels:
        app: burn-in
        batch.kubernetes.io/job-name: burn-in-2d4731f19c
        job-name: burn-in-2d4731f19c
        nodedrain.dev/cronjob: burn-in
        nodedrain.dev/hook: beforeReturn
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: In
                values:
                - unverified
      containers:
      - env:
        - name: NODE
          value: unverified
        - name: REVISION
        - name: DRAIN
          value: unverified-babc50cab1
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      tolerations:
      - operator: Exists
status:
  conditions:
  - lastProbeTime: "2027-01-02T09:14:57Z"
    lastTransitionTime: "2027-01-02T09:14:57Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: FailureTarget
  - lastProbeTime: "2027-01-02T09:14:57Z"
    lastTransitionTime: "2027-01-02T09:14:57Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: Failed
  failed: 1
  ready: 0
  startTime: "2027-01-02T09:14:56Z"
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: unpatched-8feb2d6c7b
    nodedrain.dev/node: unpatched
    nodedrain.dev/node-uid: 31ad1631-8958-4a0d-bac0-271644b658cb
  labels:
    nodedrain.dev/cronjob: patch
    nodedrain.dev/hook: update
  name: patch-9f62adc797
  namespace: nodedrain-hooks
  uid: f159f547-d7c8-4423-a369-c70b3878bc49
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: unpatched-8feb2d6c7b
        nodedrain.dev/node: unpatched
        nodedrain.dev/node-uid: 31ad1631-8958-4a0d-bac0-271644b658cb
      labels:
        app: patch
        batch.kubernetes.io/job-name: patch-9f62adc797
        job-name: patch-9f62adc797
        nodedrain.dev/cronjob: patch
        nodedrain.dev/hook: update
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: In
                values:
                - unpatched
      containers:
      - env:
        - name: NODE
          value: unpatched
        - name: REVISION
          value: v2
        - name: DRAIN
          value: unpatched-8feb2d6c7b
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      tolerations:
      - operator: Exists
status:
  conditions:
  - lastProbeTime: "2027-01-02T09:14:58Z"
    lastTransitionTime: "2027-01-02T09:14:58Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: FailureTarget
  - lastProbeTime: "2027-01-02T09:14:58Z"
    lastTransitionTime: "2027-01-02T09:14:58Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: Failed
  failed: 1
  ready: 0
  startTime: "2027-01-02T09:14:56Z"
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: updating-466f56ad60
    nodedrain.dev/node: updating
    nodedrain.dev/node-uid: 05351c1c-3a06-46a7-8553-fcc30e99711d
  labels:
    nodedrain.dev/cronjob: patch
    nodedrain.dev/hook: update
  name: patch-dbabf1a98d
  namespace: nodedrain-hooks
  uid: 0ea19c28-7e32-4d2c-b44d-8b1cfe9ba716
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: updating-466f56ad60
        nodedrain.dev/node: updating
        nodedrain.dev/node-uid: 05351c1c-3a06-46a7-8553-fcc30e99711d
      labels:
        app: patch
        batch.kubernetes.io/job-name: patch-dbabf1a98d
        job-name: patch-dbabf1a98d
        nodedrain.dev/cronjob: patch
        nodedrain.dev/hook: update
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: In
                values:
                - updating
      containers:
      - env:
        - name: NODE
          value: updating
        - name: REVISION
          value: v2
        - name: DRAIN
          value: updating-466f56ad60
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      tolerations:
      - operator: Exists
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: preparing-b0af54425c
    nodedrain.dev/node: preparing
    nodedrain.dev/node-uid: eeb34471-1425-48ed-814d-3acda9beb82d
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-882b6eebee
  namespace: nodedrain-hooks
  uid: 6c2a8c6f-5423-4c1b-94e3-34ea3ccd1f8e
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: preparing-b0af54425c
        nodedrain.dev/node: preparing
        nodedrain.dev/node-uid: eeb34471-1425-48ed-814d-3acda9beb82d
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-882b6eebee
        job-name: prepare-882b6eebee
        nodedrain.dev/cronjob: prepare
        nodedrain.dev/hook: beforeDrain
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: NotIn
                values:
                - preparing
      containers:
      - env:
        - name: NODE
          value: preparing
        - name: REVISION
        - name: DRAIN
          value: preparing-b0af54425c
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: updating-466f56ad60
    nodedrain.dev/node: updating
    nodedrain.dev/node-uid: 05351c1c-3a06-46a7-8553-fcc30e99711d
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-969acddd9c
  namespace: nodedrain-hooks
  uid: 51d1844f-87cb-4503-b5f0-1449437b6195
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: updating-466f56ad60
        nodedrain.dev/node: updating
        nodedrain.dev/node-uid: 05351c1c-3a06-46a7-8553-fcc30e99711d
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-969acddd9c
        job-name: prepare-969acddd9c
        nodedrain.dev/cronjob: prepare
        nodedrain.dev/hook: beforeDrain
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: NotIn
                values:
                - updating
      containers:
      - env:
        - name: NODE
          value: updating
        - name: REVISION
          value: v2
        - name: DRAIN
          value: updating-466f56ad60
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  completionTime: "2027-01-02T09:15:00Z"
  conditions:
  - lastProbeTime: "2027-01-02T09:15:00Z"
    lastTransitionTime: "2027-01-02T09:15:00Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: SuccessCriteriaMet
  - lastProbeTime: "2027-01-02T09:15:00Z"
    lastTransitionTime: "2027-01-02T09:15:00Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: Complete
  ready: 0
  startTime: "2027-01-02T09:14:59Z"
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: repaired-a646389b5d
    nodedrain.dev/node: repaired
    nodedrain.dev/node-uid: 90571c74-348b-4330-94d3-8a34c774a1f2
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-c4762aeb81
  namespace: nodedrain-hooks
  uid: ad740083-f748-4a4c-8f76-88fe0bfcaf3c
spec:
  backoffLimit: 0
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata:
      annotations:
        nodedrain.dev/drain: repaired-a646389b5d
        nodedrain.dev/node: repaired
        nodedrain.dev/node-uid: 90571c74-348b-4330-94d3-8a34c774a1f2
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-c4762aeb81
        job-name: prepare-c4762aeb81
        nodedrain.dev/cronjob: prepare
        nodedrain.dev/hook: beforeDrain
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchFields:
              - key: metadata.name
                operator: NotIn
                values:
                - repaired
      containers:
      - env:
        - name: NODE
          value: repaired
        - name: REVISION
        - name: DRAIN
          value: repaired-a646389b5d
        image: never-pulled
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: FallbackToLogsOnError
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  completionTime: "2027-01-02T09:14:54Z"
  conditions:
  - lastProbeTime: "2027-01-02T09:14:54Z"
    lastTransitionTime: "2027-01-02T09:14:54Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: SuccessCriteriaMet
  - lastProbeTime: "2027-01-02T09:14:54Z"
    lastTransitionTime: "2027-01-02T09:14:54Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: Complete
  ready: 0
  startTime: "2027-01-02T09:14:53Z"
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
