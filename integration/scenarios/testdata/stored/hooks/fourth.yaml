apiVersion: v1
kind: Node
metadata:
  annotations:
    nodedrain.dev/marks: '{"signals":{"kernel":{"since":"2027-01-02T13:02:33Z"}}}'
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: ailing
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: ailing
  name: ailing
  uid: 90c52d68-cee1-4dc9-b531-af708ce9bb62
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
    lastTransitionTime: "2027-01-02T13:02:33Z"
    message: seen in the kernel's log
    status: "True"
    type: KernelDeadlock
  - lastHeartbeatTime: "2027-01-02T13:02:29Z"
    lastTransitionTime: "2027-01-02T13:02:29Z"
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
    nodedrain.dev/drain: preparing-23018c4796
    nodedrain.dev/message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-c55bc9e518.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: preparing
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: preparing
  name: preparing
  uid: 50ef736b-059d-47ce-bd87-f442c42a8232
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
  - lastHeartbeatTime: "2027-01-02T13:02:51Z"
    lastTransitionTime: "2027-01-02T13:02:51Z"
    message: See NodeDrain preparing-23018c4796.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2027-01-02T13:02:30Z"
    lastTransitionTime: "2027-01-02T13:02:30Z"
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
    nodedrain.dev/drain: repaired-c21e64cb91
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"repaired-c21e64cb91","since":"2027-01-02T13:02:38Z","drained":true,"lasting":true}]}'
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
  uid: f66d3acb-fbdb-4d5a-9aad-cf7a59eca0aa
spec:
  taints:
  - effect: PreferNoSchedule
    key: nodedrain.dev/upcoming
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
  - lastHeartbeatTime: "2027-01-02T13:02:38Z"
    lastTransitionTime: "2027-01-02T13:02:38Z"
    message: See NodeDrain repaired-c21e64cb91.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:38Z"
    lastTransitionTime: "2027-01-02T13:02:38Z"
    message: See NodeDrain repaired-c21e64cb91.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:02:31Z"
    lastTransitionTime: "2027-01-02T13:02:31Z"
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
    nodedrain.dev/drain: sick-e7ed09b559
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"sick-e7ed09b559","since":"2027-01-02T13:02:35Z","drained":true,"lasting":true}],"signals":{"kernel":{"since":"2027-01-02T13:02:33Z","request":"sick-kernel-446734b841"}}}'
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
  uid: a5416187-e3c1-4bf2-9d63-27614e66dcae
spec:
  taints:
  - effect: PreferNoSchedule
    key: nodedrain.dev/upcoming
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
  - lastHeartbeatTime: "2027-01-02T13:02:35Z"
    lastTransitionTime: "2027-01-02T13:02:35Z"
    message: See NodeDrain sick-e7ed09b559.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:35Z"
    lastTransitionTime: "2027-01-02T13:02:35Z"
    message: See NodeDrain sick-e7ed09b559.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: null
    lastTransitionTime: "2027-01-02T13:02:33Z"
    message: seen in the kernel's log
    status: "True"
    type: KernelDeadlock
  - lastHeartbeatTime: "2027-01-02T13:02:28Z"
    lastTransitionTime: "2027-01-02T13:02:28Z"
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
  uid: 478bf758-2bf2-4ac4-b920-8392b7586df7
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
  - lastHeartbeatTime: "2027-01-02T13:01:45Z"
    lastTransitionTime: "2027-01-02T13:01:45Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"unpatched-718c2f064d","since":"2027-01-02T13:02:40Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""},"tampered":true}'
    nodedrain.dev/message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723)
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
  uid: eef2cdb5-9d90-47f3-8641-4fed89e0c358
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
  - lastHeartbeatTime: "2027-01-02T13:02:26Z"
    lastTransitionTime: "2027-01-02T13:02:26Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"unverified-c301447ad3","since":"2027-01-02T13:02:40Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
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
  uid: 827b7998-7d26-41d3-a73a-5b896111461c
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
  - lastHeartbeatTime: "2027-01-02T13:02:27Z"
    lastTransitionTime: "2027-01-02T13:02:27Z"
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
    nodedrain.dev/drain: updating-6c472c2155
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"updating-6c472c2155","since":"2027-01-02T13:02:48Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'Waiting for hook update: Job nodedrain-hooks/patch-32faf2cd8f.'
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: updating
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: updating
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: updating
  uid: 1dab7fb9-0966-4891-9a57-274deb9d398a
spec:
  taints:
  - effect: PreferNoSchedule
    key: nodedrain.dev/upcoming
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
  - lastHeartbeatTime: "2027-01-02T13:02:49Z"
    lastTransitionTime: "2027-01-02T13:02:49Z"
    message: See NodeDrain updating-6c472c2155.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:49Z"
    lastTransitionTime: "2027-01-02T13:02:49Z"
    message: See NodeDrain updating-6c472c2155.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:49Z"
    lastTransitionTime: "2027-01-02T13:02:49Z"
    message: See NodeDrain updating-6c472c2155.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:02:31Z"
    lastTransitionTime: "2027-01-02T13:02:31Z"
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
  name: web-b78fb476c-cr9g5
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: web-b78fb476c
    uid: 531d2bcc-f389-462e-81f1-2b4d1236b378
  uid: 63e2b4d5-7239-48c0-a3a4-0877a8cc9d79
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
      name: kube-api-access-fsstc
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
  - name: kube-api-access-fsstc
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
    uid: c3ecbe0b-5fd3-4554-892a-e3db9cbce20e
  uid: 531d2bcc-f389-462e-81f1-2b4d1236b378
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
  uid: c3ecbe0b-5fd3-4554-892a-e3db9cbce20e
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
  uid: 3cdea150-f6f1-4e9e-bde2-7be76b3f7c82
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
  uid: 2d705c92-0c26-406d-acb4-95d37b1a9c55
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
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: TooManyTriggered
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:29Z"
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
  uid: 9f90aa81-62af-4555-a760-72ce741316a9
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
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:22Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:22Z"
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
  uid: 06d72149-dda4-49e8-b596-28e305d0a7bb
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
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:30Z"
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
  uid: 03eb64d3-7bb4-4a9d-b068-368bca3fe93e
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
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:32Z"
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
  uid: 77dcea03-c3d2-4932-bdeb-da23c5e94422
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
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: TooManyTriggered
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:28Z"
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
  uid: 9288ce98-f9d4-48f0-9b5d-21e1089976ce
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
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'Degraded: unpatched.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'Halted by request roll-unpatched-dbe03cb452: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 2
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:39Z"
    message: '1 node is not at revision v2: unpatched. To try unpatched again, resume
      the pool.'
    observedGeneration: 2
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T13:02:39Z"
    message: 'Halted by request roll-unpatched-dbe03cb452: set its spec.acknowledged,
      or delete it. 1 node is not at revision v2: unpatched. To try unpatched again,
      resume the pool.'
    observedGeneration: 2
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'Halted by request roll-unpatched-dbe03cb452: set its spec.acknowledged,
      or delete it. 1 node is not at revision v2: unpatched. To try unpatched again,
      resume the pool.'
    observedGeneration: 2
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-unpatched-dbe03cb452
  message: 'Halted by request roll-unpatched-dbe03cb452: set its spec.acknowledged,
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
  uid: c51c97f9-1e29-4f74-ae4e-0b932b77887e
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
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Degraded: unverified.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Halted by request unverified-efbb460275: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Halted by request unverified-efbb460275: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Halted by request unverified-efbb460275: set its spec.acknowledged,
      or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: unverified-efbb460275
  message: 'Halted by request unverified-efbb460275: set its spec.acknowledged, or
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
  uid: baa0dc97-9ec0-44e4-a3bb-7bb9dcd3fb4d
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
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-32faf2cd8f.'
    observedGeneration: 2
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: '1 node is not at revision v2: updating.'
    observedGeneration: 2
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: GateClosed
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-32faf2cd8f.'
    observedGeneration: 2
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
      Job nodedrain-hooks/patch-32faf2cd8f.'
    observedGeneration: 2
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 2
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 1
  message: 'Updating to v2, with 1 node to go. updating: Waiting for hook update:
    Job nodedrain-hooks/patch-32faf2cd8f.'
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
  name: preparing-45399f32af
  uid: 661342d1-7d5c-41c8-a758-971c9a595939
spec:
  mode: Maintain
  nodes:
  - preparing
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:50Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:50Z"
    message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-c55bc9e518.'
    observedGeneration: 1
    reason: RunningHook
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:50Z"
    message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-c55bc9e518.'
    observedGeneration: 1
    reason: RunningHook
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:50Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-c55bc9e518.'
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
  uid: b4050dc1-4467-417e-9dee-8d83a1ad0b2a
spec:
  mode: Drain
  nodes:
  - repaired
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:38Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:38Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:38Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T13:02:38Z"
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
  name: roll-unpatched-dbe03cb452
  uid: fc899a05-0bde-4f4d-95ae-ea2b501f1921
spec:
  mode: Maintain
  nodes:
  - unpatched
  reason: the revision of pool unpatched
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:39Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'unpatched: Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T13:02:45Z"
  message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723) failed:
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
  name: roll-updating-4da7a2d179
  uid: 9fc6d888-1334-4f1d-94ef-112b90b7e39c
spec:
  mode: Maintain
  nodes:
  - updating
  reason: the revision of pool updating
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Waiting for hook update: Job nodedrain-hooks/patch-32faf2cd8f.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Waiting for hook update: Job nodedrain-hooks/patch-32faf2cd8f.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: 'Waiting for hook update: Job nodedrain-hooks/patch-32faf2cd8f.'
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
  name: sick-kernel-446734b841
  uid: df387ba4-55bf-489f-9de0-73ae26ad0095
spec:
  mode: Drain
  nodes:
  - sick
  priority: 1000000000
  reason: trigger kernel matches KernelDeadlock=True
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: The node is drained. It is returned once KernelDeadlock=True has been
      gone for 1s.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T13:02:35Z"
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
  name: unverified-efbb460275
  uid: 164402e2-5976-4ce6-b8cd-113af55991ac
spec:
  mode: Maintain
  nodes:
  - unverified
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:39Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'unverified: Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T13:02:46Z"
  message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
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
    nodedrain.dev/request-uid: 661342d1-7d5c-41c8-a758-971c9a595939
    nodedrain.dev/source: annotation
  name: preparing-23018c4796
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: preparing-45399f32af
    uid: 661342d1-7d5c-41c8-a758-971c9a595939
  uid: 4439fb25-ff58-4202-b33f-974314e31480
spec:
  mode: Maintain
  nodeName: preparing
  nodeUID: 50ef736b-059d-47ce-bd87-f442c42a8232
  request: preparing-45399f32af
status:
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:51Z"
    message: ""
    observedGeneration: 1
    reason: RunningHook
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:51Z"
    message: ""
    observedGeneration: 1
    reason: RunningHook
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: RunningHook
      since: "2027-01-02T13:02:51Z"
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T13:02:51Z"
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-c55bc9e518
    message: it has no pod yet
    state: Running
  - hook: afterReturn
    state: Pending
  message: 'Waiting for hook beforeDrain: Job nodedrain-hooks/prepare-c55bc9e518.
    It has no pod yet.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: preparing
  poolSpec:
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
  poolUID: 06d72149-dda4-49e8-b596-28e305d0a7bb
  reason: RunningHook
  report:
    heartbeat: "2027-01-02T13:02:51Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: web-b78fb476c-cr9g5
        namespace: default
        state: Next
        uid: 63e2b4d5-7239-48c0-a3a4-0877a8cc9d79
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: preparing
  wait:
    since: "2027-01-02T13:02:51Z"
    until: "2027-01-02T14:02:51Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: b4050dc1-4467-417e-9dee-8d83a1ad0b2a
  name: repaired-c21e64cb91
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: repair
    uid: b4050dc1-4467-417e-9dee-8d83a1ad0b2a
  uid: c9700c69-d663-432f-91b8-c4214a013b98
spec:
  mode: Drain
  nodeName: repaired
  nodeUID: f66d3acb-fbdb-4d5a-9aad-cf7a59eca0aa
  request: repair
status:
  baseline:
    daemonSets:
    - f071d476-7cdc-4750-9ad1-866a2c69737a
    node: {}
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:38Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:38Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:36Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:38Z"
  drainedAt: "2027-01-02T13:02:38Z"
  history:
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T13:02:36Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:38Z"
    - phase: Drained
      since: "2027-01-02T13:02:38Z"
    waits:
    - cause: RunningHook
      milliseconds: 2000
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-eea78c03a9
    state: Succeeded
  - hook: afterReturn
    state: Pending
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: repaired
  poolSpec:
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
  poolUID: 03eb64d3-7bb4-4a9d-b068-368bca3fe93e
  reason: Empty
  report:
    heartbeat: "2027-01-02T13:02:36Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T13:02:38Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: df387ba4-55bf-489f-9de0-73ae26ad0095
    nodedrain.dev/source: trigger
    nodedrain.dev/trigger: kernel
  name: sick-e7ed09b559
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: sick-kernel-446734b841
    uid: df387ba4-55bf-489f-9de0-73ae26ad0095
  uid: e87af732-5cb5-4231-ba2f-2b5304645d5d
spec:
  mode: Drain
  nodeName: sick
  nodeUID: a5416187-e3c1-4bf2-9d63-27614e66dcae
  request: sick-kernel-446734b841
status:
  baseline:
    daemonSets:
    - f071d476-7cdc-4750-9ad1-866a2c69737a
    node: {}
    triggered: true
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:35Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:35Z"
  drainedAt: "2027-01-02T13:02:35Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:35Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:35Z"
    - phase: Drained
      since: "2027-01-02T13:02:35Z"
  message: The node is drained. It is returned once KernelDeadlock=True has been gone
    for 1s.
  observedGeneration: 1
  phase: Drained
  pool: sick
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    keepOneReady: 2m
    loadBalancerDelay: 0s
    maxGracePeriod: 0s
    maxWait: 0s
    nodeSelector:
      matchLabels:
        pool: sick
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: Never
    timeout: 1h
    waitForRoom: 5m
  poolUID: 77dcea03-c3d2-4932-bdeb-da23c5e94422
  reason: Empty
  report:
    heartbeat: "2027-01-02T13:02:35Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T13:02:35Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: fc899a05-0bde-4f4d-95ae-ea2b501f1921
    nodedrain.dev/source: revision
  name: unpatched-718c2f064d
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-unpatched-dbe03cb452
    uid: fc899a05-0bde-4f4d-95ae-ea2b501f1921
  uid: f88ebc55-7a4c-4a17-9c06-c8e5d591b4a2
spec:
  mode: Maintain
  nodeName: unpatched
  nodeUID: eef2cdb5-9d90-47f3-8641-4fed89e0c358
  request: roll-unpatched-dbe03cb452
status:
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:45Z"
    message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unpatched is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T14:02:40Z"
  drainedAt: "2027-01-02T13:02:41Z"
  finishedAt: "2027-01-02T13:02:45Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T13:02:45Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:39Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:40Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T13:02:41Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T13:02:45Z"
    waits:
    - cause: Updating
      milliseconds: 4000
    - cause: Evicting
      milliseconds: 1000
    - cause: PreChecking
      milliseconds: 1000
  hooks:
  - cronJob: patch
    hook: update
    job: patch-281e702723
    message: Job has reached the specified backoff limit
    output: no space left
    revision: v2
    state: Failed
  message: 'Hook update of node unpatched (Job nodedrain-hooks/patch-281e702723) failed:
    Job has reached the specified backoff limit. The node stays cordoned. Pool unpatched
    is halted.'
  observedGeneration: 1
  phase: Failed
  pool: unpatched
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    hooks:
      update: patch
    keepOneReady: 2m
    loadBalancerDelay: 0s
    maxGracePeriod: 0s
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
  poolUID: 9288ce98-f9d4-48f0-9b5d-21e1089976ce
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T13:02:39Z"
    remaining:
      count: 0
    reporter: Agent
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: unpatched
  startedAt: "2027-01-02T13:02:40Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 164402e2-5976-4ce6-b8cd-113af55991ac
    nodedrain.dev/source: annotation
  name: unverified-c301447ad3
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: unverified-efbb460275
    uid: 164402e2-5976-4ce6-b8cd-113af55991ac
  uid: 5d663a74-e005-4661-aeaa-2169a4ea2ed2
spec:
  mode: Maintain
  nodeName: unverified
  nodeUID: 827b7998-7d26-41d3-a73a-5b896111461c
  request: unverified-efbb460275
status:
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:43Z"
    message: ""
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:46Z"
    message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
      failed: Job has reached the specified backoff limit. The node stays cordoned.
      Pool unverified is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T14:02:40Z"
  drainedAt: "2027-01-02T13:02:41Z"
  finishedAt: "2027-01-02T13:02:46Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T13:02:46Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:39Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:40Z"
    - cause: AwaitingRelease
      phase: Drained
      since: "2027-01-02T13:02:41Z"
    - cause: RunningHook
      phase: Returning
      since: "2027-01-02T13:02:43Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T13:02:46Z"
    waits:
    - cause: RunningHook
      milliseconds: 3000
    - cause: AwaitingRelease
      milliseconds: 2000
    - cause: Evicting
      milliseconds: 1000
    - cause: PreChecking
      milliseconds: 1000
  hooks:
  - cronJob: burn-in
    hook: beforeReturn
    job: burn-in-63c224c55c
    message: Job has reached the specified backoff limit
    output: no space left
    state: Failed
  message: 'Hook beforeReturn of node unverified (Job nodedrain-hooks/burn-in-63c224c55c)
    failed: Job has reached the specified backoff limit. The node stays cordoned.
    Pool unverified is halted.'
  observedGeneration: 1
  phase: Failed
  pool: unverified
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    hooks:
      beforeReturn: burn-in
    keepOneReady: 2m
    loadBalancerDelay: 0s
    maxGracePeriod: 0s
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
  poolUID: c51c97f9-1e29-4f74-ae4e-0b932b77887e
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T13:02:40Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: unverified
  startedAt: "2027-01-02T13:02:40Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 9fc6d888-1334-4f1d-94ef-112b90b7e39c
    nodedrain.dev/source: revision
  name: updating-6c472c2155
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-updating-4da7a2d179
    uid: 9fc6d888-1334-4f1d-94ef-112b90b7e39c
  uid: 87e7ccaa-ec7d-4cb9-a331-35fa86bd0fbb
spec:
  mode: Maintain
  nodeName: updating
  nodeUID: 1dab7fb9-0966-4891-9a57-274deb9d398a
  request: roll-updating-4da7a2d179
status:
  baseline:
    daemonSets:
    - f071d476-7cdc-4750-9ad1-866a2c69737a
    newestNode: "2027-01-02T13:02:31Z"
    node: {}
    readyNodes: 1
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:47Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:49Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:47Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:48Z"
  drainedAt: "2027-01-02T13:02:49Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2027-01-02T13:02:49Z"
    timeline:
    - cause: RunningHook
      phase: Queued
      since: "2027-01-02T13:02:47Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:48Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T13:02:49Z"
    waits:
    - cause: Evicting
      milliseconds: 1000
    - cause: RunningHook
      milliseconds: 1000
  hooks:
  - cronJob: prepare
    hook: beforeDrain
    job: prepare-2f101d946c
    revision: v2
    state: Succeeded
  - hook: afterReturn
    state: Pending
  - cronJob: patch
    hook: update
    job: patch-32faf2cd8f
    revision: v2
    state: Running
  message: 'Waiting for hook update: Job nodedrain-hooks/patch-32faf2cd8f.'
  observedGeneration: 1
  phase: Drained
  pool: updating
  poolSpec:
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
  poolUID: baa0dc97-9ec0-44e4-a3bb-7bb9dcd3fb4d
  reason: Updating
  report:
    heartbeat: "2027-01-02T13:02:47Z"
    remaining:
      count: 0
    reporter: Agent
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: updating
  startedAt: "2027-01-02T13:02:48Z"
  wait:
    since: "2027-01-02T13:02:49Z"
    until: "2027-01-02T14:02:49Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"preparing-23018c4796":{"node":"preparing","pool":"preparing","group":"topology.kubernetes.io/zone"},"unpatched-718c2f064d":{"node":"unpatched","pool":"unpatched","group":"topology.kubernetes.io/zone"},"unverified-c301447ad3":{"node":"unverified","pool":"unverified","group":"topology.kubernetes.io/zone"},"updating-6c472c2155":{"node":"updating","pool":"updating","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2027-01-02T13:02:35Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: 53fd20ac-208f-4b81-aa90-ee0202e4b709
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: unverified-c301447ad3
    nodedrain.dev/node: unverified
    nodedrain.dev/node-uid: 827b7998-7d26-41d3-a73a-5b896111461c
  labels:
    nodedrain.dev/cronjob: burn-in
    nodedrain.dev/hook: beforeReturn
  name: burn-in-63c224c55c
  namespace: nodedrain-hooks
  uid: 4db3fede-09eb-47fa-8ec9-a9c059877b63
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
        nodedrain.dev/drain: unverified-c301447ad3
        nodedrain.dev/node: unverified
        nodedrain.dev/node-uid: 827b7998-7d26-41d3-a73a-5b896111461c
      labels:
        app: burn-in
        batch.kubernetes.io/job-name: burn-in-63c224c55c
        job-name: burn-in-63c224c55c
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
          value: unverified-c301447ad3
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
  - lastProbeTime: "2027-01-02T13:02:46Z"
    lastTransitionTime: "2027-01-02T13:02:46Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: FailureTarget
  - lastProbeTime: "2027-01-02T13:02:46Z"
    lastTransitionTime: "2027-01-02T13:02:46Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: Failed
  failed: 1
  ready: 0
  startTime: "2027-01-02T13:02:44Z"
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: unpatched-718c2f064d
    nodedrain.dev/node: unpatched
    nodedrain.dev/node-uid: eef2cdb5-9d90-47f3-8641-4fed89e0c358
  labels:
    nodedrain.dev/cronjob: patch
    nodedrain.dev/hook: update
  name: patch-281e702723
  namespace: nodedrain-hooks
  uid: 87d25919-8205-42b1-9a19-e0f7e309f1d5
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
        nodedrain.dev/drain: unpatched-718c2f064d
        nodedrain.dev/node: unpatched
        nodedrain.dev/node-uid: eef2cdb5-9d90-47f3-8641-4fed89e0c358
      labels:
        app: patch
        batch.kubernetes.io/job-name: patch-281e702723
        job-name: patch-281e702723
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
          value: unpatched-718c2f064d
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
  - lastProbeTime: "2027-01-02T13:02:45Z"
    lastTransitionTime: "2027-01-02T13:02:45Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: FailureTarget
  - lastProbeTime: "2027-01-02T13:02:45Z"
    lastTransitionTime: "2027-01-02T13:02:45Z"
    message: Job has reached the specified backoff limit
    reason: BackoffLimitExceeded
    status: "True"
    type: Failed
  failed: 1
  ready: 0
  startTime: "2027-01-02T13:02:44Z"
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: updating-6c472c2155
    nodedrain.dev/node: updating
    nodedrain.dev/node-uid: 1dab7fb9-0966-4891-9a57-274deb9d398a
  labels:
    nodedrain.dev/cronjob: patch
    nodedrain.dev/hook: update
  name: patch-32faf2cd8f
  namespace: nodedrain-hooks
  uid: 52c9416d-60d7-40f0-b739-60d43e028114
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
        nodedrain.dev/drain: updating-6c472c2155
        nodedrain.dev/node: updating
        nodedrain.dev/node-uid: 1dab7fb9-0966-4891-9a57-274deb9d398a
      labels:
        app: patch
        batch.kubernetes.io/job-name: patch-32faf2cd8f
        job-name: patch-32faf2cd8f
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
          value: updating-6c472c2155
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
    nodedrain.dev/drain: updating-6c472c2155
    nodedrain.dev/node: updating
    nodedrain.dev/node-uid: 1dab7fb9-0966-4891-9a57-274deb9d398a
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-2f101d946c
  namespace: nodedrain-hooks
  uid: c71f3fd0-63d7-4d72-9289-e9cbe5251ee7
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
        nodedrain.dev/drain: updating-6c472c2155
        nodedrain.dev/node: updating
        nodedrain.dev/node-uid: 1dab7fb9-0966-4891-9a57-274deb9d398a
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-2f101d946c
        job-name: prepare-2f101d946c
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
          value: updating-6c472c2155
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
  completionTime: "2027-01-02T13:02:48Z"
  conditions:
  - lastProbeTime: "2027-01-02T13:02:48Z"
    lastTransitionTime: "2027-01-02T13:02:48Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: SuccessCriteriaMet
  - lastProbeTime: "2027-01-02T13:02:49Z"
    lastTransitionTime: "2027-01-02T13:02:49Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: Complete
  ready: 0
  startTime: "2027-01-02T13:02:47Z"
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    nodedrain.dev/drain: preparing-23018c4796
    nodedrain.dev/node: preparing
    nodedrain.dev/node-uid: 50ef736b-059d-47ce-bd87-f442c42a8232
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-c55bc9e518
  namespace: nodedrain-hooks
  uid: 06e444b1-19df-4d27-b09d-c9e3a71f3efb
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
        nodedrain.dev/drain: preparing-23018c4796
        nodedrain.dev/node: preparing
        nodedrain.dev/node-uid: 50ef736b-059d-47ce-bd87-f442c42a8232
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-c55bc9e518
        job-name: prepare-c55bc9e518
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
          value: preparing-23018c4796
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
    nodedrain.dev/drain: repaired-c21e64cb91
    nodedrain.dev/node: repaired
    nodedrain.dev/node-uid: f66d3acb-fbdb-4d5a-9aad-cf7a59eca0aa
  labels:
    nodedrain.dev/cronjob: prepare
    nodedrain.dev/hook: beforeDrain
  name: prepare-eea78c03a9
  namespace: nodedrain-hooks
  uid: b637c12b-1ac1-4118-92e1-c4c557081e4f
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
        nodedrain.dev/drain: repaired-c21e64cb91
        nodedrain.dev/node: repaired
        nodedrain.dev/node-uid: f66d3acb-fbdb-4d5a-9aad-cf7a59eca0aa
      labels:
        app: prepare
        batch.kubernetes.io/job-name: prepare-eea78c03a9
        job-name: prepare-eea78c03a9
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
          value: repaired-c21e64cb91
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
  completionTime: "2027-01-02T13:02:38Z"
  conditions:
  - lastProbeTime: "2027-01-02T13:02:38Z"
    lastTransitionTime: "2027-01-02T13:02:38Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: SuccessCriteriaMet
  - lastProbeTime: "2027-01-02T13:02:38Z"
    lastTransitionTime: "2027-01-02T13:02:38Z"
    message: Reached expected number of succeeded pods
    reason: CompletionsReached
    status: "True"
    type: Complete
  ready: 0
  startTime: "2027-01-02T13:02:37Z"
  succeeded: 1
  terminating: 0
  uncountedTerminatedPods: {}
