apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-6e080ad282","since":"2027-01-02T09:14:51Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: 'The update of node broken failed: the command ended with
      exit status 1. The node stays cordoned. Pool broken is halted.'
    nodedrain.dev/state: Failed
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: broken
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: broken
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: broken
  uid: 6b509955-8ef6-49e1-af2d-deb5d6012031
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
    nodedrain.dev/drain: drained-f70c7fb17a
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-f70c7fb17a","since":"2027-01-02T09:14:49Z","drained":true,"lasting":true,"excludes":true}],"excluded":true}'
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
  uid: 2c6ae2ce-6f73-45df-a02b-2184afc05901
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
  - lastHeartbeatTime: "2027-01-02T09:14:51Z"
    lastTransitionTime: "2027-01-02T09:14:51Z"
    message: See NodeDrain drained-f70c7fb17a.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:51Z"
    lastTransitionTime: "2027-01-02T09:14:51Z"
    message: See NodeDrain drained-f70c7fb17a.
    reason: Empty
    status: "True"
    type: Drained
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
  uid: 93221885-4373-4dd9-ba3c-6dff356e607a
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-bcc70b5083","since":"2027-01-02T09:14:49Z","excludes":true}],"retiring":[{"drain":"retiring-bcc70b5083","since":"2027-01-02T09:14:49Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: 60115127-600c-471d-9baf-23d0d1d214c6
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
  - lastHeartbeatTime: "2027-01-02T09:14:49Z"
    lastTransitionTime: "2027-01-02T09:14:49Z"
    message: See NodeDrain retiring-bcc70b5083.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:49Z"
    lastTransitionTime: "2027-01-02T09:14:49Z"
    message: See NodeDrain retiring-bcc70b5083.
    reason: Draining
    status: "False"
    type: Drained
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
    nodedrain.dev/desired-revision: v2
    nodedrain.dev/drain: rolled-1-91c81c4764
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-91c81c4764","since":"2027-01-02T09:14:52Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: rolled-1
  uid: 7ef869a5-c647-4c98-a082-144cf2b273fd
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
  - lastHeartbeatTime: "2027-01-02T09:14:52Z"
    lastTransitionTime: "2027-01-02T09:14:52Z"
    message: See NodeDrain rolled-1-91c81c4764.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:52Z"
    lastTransitionTime: "2027-01-02T09:14:52Z"
    message: See NodeDrain rolled-1-91c81c4764.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:52Z"
    lastTransitionTime: "2027-01-02T09:14:52Z"
    message: See NodeDrain rolled-1-91c81c4764.
    reason: Empty
    status: "True"
    type: Drained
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
    nodedrain.dev/drain: rolled-2-aee6fa1ef3
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 8fe32235-822e-4a02-ae08-5aff71960f3c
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
  - lastHeartbeatTime: "2027-01-02T09:14:52Z"
    lastTransitionTime: "2027-01-02T09:14:52Z"
    message: See NodeDrain rolled-2-aee6fa1ef3.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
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
    nodedrain.dev/desired: drain
    nodedrain.dev/drain: surging-12e6a62798
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-12e6a62798","since":"2027-01-02T09:14:53Z","excludes":true,"keeps":true}],"excluded":true,"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement to be Ready:
      default/solo-7dc49658c6-zdxrq.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: surging
  uid: 95d48332-9f09-4b5f-bd2a-7335c726f5cc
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
    message: See NodeDrain surging-12e6a62798.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:53Z"
    lastTransitionTime: "2027-01-02T09:14:53Z"
    message: See NodeDrain surging-12e6a62798.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T09:14:53Z"
    lastTransitionTime: "2027-01-02T09:14:53Z"
    message: See NodeDrain surging-12e6a62798.
    reason: Draining
    status: "False"
    type: Drained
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
kind: Pod
metadata:
  labels:
    app: job
  name: job
  namespace: default
  uid: 07ecd7b0-3ac7-46c1-8256-77a627bf3015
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
      name: kube-api-access-bmjks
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
  - name: kube-api-access-bmjks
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
  name: solo-7dc49658c6-rj78b
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: 95b825d1-e5f6-4607-b31c-fa392f86f7fb
  uid: be6ae327-c5da-444b-aa8f-93f8e03ab795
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
      name: kube-api-access-spcsx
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
  - name: kube-api-access-spcsx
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
    uid: 26c95426-e08d-4524-bc45-baa6103411d5
  uid: 95b825d1-e5f6-4607-b31c-fa392f86f7fb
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
  uid: 26c95426-e08d-4524-bc45-baa6103411d5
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
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"95b825d1-e5f6-4607-b31c-fa392f86f7fb","ready":1,"since":"2027-01-02T09:14:55Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-zdxrq
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: 26c95426-e08d-4524-bc45-baa6103411d5
  uid: 96158a14-7d4f-41f1-8b8e-98f848a1cc1c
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
      name: kube-api-access-tnnv5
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
  - name: kube-api-access-tnnv5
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
  uid: 4c89d8eb-933b-461d-8572-5459e6137fee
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
  uid: 562e4c3c-adf3-4e49-b7df-cc1b21d24595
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
      pool: broken
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Halted by request roll-7pwbb: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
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
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Halted by request roll-7pwbb: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Halted by request roll-7pwbb: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-7pwbb
  message: 'Halted by request roll-7pwbb: set its spec.acknowledged, or delete it.'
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
  uid: 046970b9-6349-4b4e-b83f-05f06115f9b4
spec:
  countOutsideFailures: true
  failureDomain:
    label: topology.kubernetes.io/zone
    policy: OneDomain
    scope: Cluster
  keepOneReady: 2m
  loadBalancerDelay: 1s
  maxGracePeriod: 0s
  maxTriggered: 20%
  maxUnavailable: 3
  maxWait: 0s
  onFailure: Halt
  onTimeout: Alert
  soak: 0s
  surge: WhenNeeded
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
  uid: 9cf370c5-2e85-448a-80f5-fb354de7b4a3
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
      pool: rolled
  onFailure: Halt
  onTimeout: Alert
  revision: v2
  soak: 0s
  surge: Never
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: '2 nodes are not at revision v2: rolled-1, rolled-2.'
    observedGeneration: 1
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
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
  uid: 632e2237-e7bd-4358-85bd-af21497ae315
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:51Z"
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
  failed: 0
  finishedAt: "2027-01-02T09:14:51Z"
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
  uid: ed28a29e-d967-4610-a4b8-49bb6000790b
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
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
  annotations:
    nodedrain.dev/exec-digest: sha256:86ffc4eb641660c93424e1d42a4634406993c57cd373f69f5a316a65b1b856fd
    nodedrain.dev/requested-by: admin
  generateName: roll-
  labels:
    nodedrain.dev/source: cli
  name: roll-7pwbb
  uid: b43e92bb-6dfc-4b35-9b05-adf5ac294561
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T09:14:52Z"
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
    nodedrain.dev/requested-through: scenarios.test
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: revision
  name: roll-rolled-97c9d91dbb
  uid: 5be790aa-4760-49f0-b9c0-e769dd472564
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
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
  annotations:
    nodedrain.dev/requested-through: scenarios.test
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/source: annotation
  name: surging-d04a0afcd6
  uid: 61f65a96-5275-44f0-92d6-0c5bfe9f656b
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-zdxrq.'
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-zdxrq.'
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-zdxrq.'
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
    nodedrain.dev/request-uid: b43e92bb-6dfc-4b35-9b05-adf5ac294561
    nodedrain.dev/source: cli
  name: broken-6e080ad282
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-7pwbb
    uid: b43e92bb-6dfc-4b35-9b05-adf5ac294561
  uid: 7db0e81c-4b84-4e12-a3ef-52b9e1526008
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: 6b509955-8ef6-49e1-af2d-deb5d6012031
  request: roll-7pwbb
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T10:14:51Z"
  drainedAt: "2027-01-02T09:14:51Z"
  finishedAt: "2027-01-02T09:14:52Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T09:14:52Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:51Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:51Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T09:14:51Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T09:14:52Z"
    waits:
    - cause: Updating
      milliseconds: 1000
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  observedGeneration: 2
  phase: Failed
  pool: broken
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T09:14:51Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2027-01-02T09:14:51Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 632e2237-e7bd-4358-85bd-af21497ae315
  name: drained-f70c7fb17a
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: 632e2237-e7bd-4358-85bd-af21497ae315
  uid: 82ea28c2-5679-4036-b649-9c97051daa30
spec:
  mode: Drain
  nodeName: drained
  nodeUID: 2c6ae2ce-6f73-45df-a02b-2184afc05901
  request: drained
status:
  baseline:
    daemonSets:
    - 0e4ae8c1-93e9-4f41-8081-6f5e3ee85ac3
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:51Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:14:49Z"
  drainedAt: "2027-01-02T09:14:51Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:49Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T09:14:49Z"
    - phase: Drained
      since: "2027-01-02T09:14:51Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: default
  reason: Empty
  report:
    heartbeat: "2027-01-02T09:14:49Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T09:14:49Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: ed28a29e-d967-4610-a4b8-49bb6000790b
  name: retiring-bcc70b5083
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: ed28a29e-d967-4610-a4b8-49bb6000790b
  uid: 1fcebd66-c697-4834-82f0-abed01708f2a
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: 60115127-600c-471d-9baf-23d0d1d214c6
  request: retiring
status:
  baseline:
    daemonSets:
    - 0e4ae8c1-93e9-4f41-8081-6f5e3ee85ac3
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:49Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: Finishing
        kind: Pod
        name: job
        namespace: default
      since: "2027-01-02T09:14:51Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:49Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T09:14:49Z"
    - cause: Finishing
      phase: Draining
      since: "2027-01-02T09:14:51Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
  message: '1 pod remaining. 1 is left to finish: default/job.'
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: WaitingForJobs
  report:
    heartbeat: "2027-01-02T09:14:49Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: 07ecd7b0-3ac7-46c1-8256-77a627bf3015
    reporter: Agent
  startedAt: "2027-01-02T09:14:49Z"
  wait:
    since: "2027-01-02T09:14:49Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 5be790aa-4760-49f0-b9c0-e769dd472564
    nodedrain.dev/source: revision
  name: rolled-1-91c81c4764
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-97c9d91dbb
    uid: 5be790aa-4760-49f0-b9c0-e769dd472564
  uid: 467b88e0-1cc6-4fa8-8ed5-f131f9e2b461
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: 7ef869a5-c647-4c98-a082-144cf2b273fd
  request: roll-rolled-97c9d91dbb
status:
  baseline:
    daemonSets:
    - 0e4ae8c1-93e9-4f41-8081-6f5e3ee85ac3
    readyNodes: 2
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:14:52Z"
  drainedAt: "2027-01-02T09:14:52Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2027-01-02T09:14:52Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:52Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T09:14:52Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T09:14:52Z"
  message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
  observedGeneration: 1
  phase: Drained
  pool: rolled
  reason: Updating
  report:
    heartbeat: "2027-01-02T09:14:52Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2027-01-02T09:14:52Z"
      state: Rebooting
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2027-01-02T09:14:52Z"
  wait:
    since: "2027-01-02T09:14:52Z"
    until: "2027-01-02T10:14:52Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 5be790aa-4760-49f0-b9c0-e769dd472564
    nodedrain.dev/source: revision
  name: rolled-2-aee6fa1ef3
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-97c9d91dbb
    uid: 5be790aa-4760-49f0-b9c0-e769dd472564
  uid: 74281055-f8c0-4bde-8b8c-9c7c14033448
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 8fe32235-822e-4a02-ae08-5aff71960f3c
  request: roll-rolled-97c9d91dbb
status:
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:52Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: WaitingForSlot
      since: "2027-01-02T09:14:52Z"
    timeline:
    - cause: WaitingForSlot
      phase: Queued
      since: "2027-01-02T09:14:52Z"
  message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: rolled
  reason: WaitingForSlot
  report:
    heartbeat: "2027-01-02T09:14:52Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2027-01-02T09:14:52Z"
      state: Needed
  revisedBy: field manager scenarios.test
  revision: v2
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 61f65a96-5275-44f0-92d6-0c5bfe9f656b
    nodedrain.dev/source: annotation
  name: surging-12e6a62798
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-d04a0afcd6
    uid: 61f65a96-5275-44f0-92d6-0c5bfe9f656b
  uid: 66e180ed-1a3c-45c1-9c48-a5e7d4d97bac
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: 95d48332-9f09-4b5f-bd2a-7335c726f5cc
  request: surging-d04a0afcd6
status:
  baseline:
    daemonSets:
    - 0e4ae8c1-93e9-4f41-8081-6f5e3ee85ac3
    readyNodes: 5
    workloads:
    - apiVersion: apps/v1
      budget: solo
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - 96158a14-7d4f-41f1-8b8e-98f848a1cc1c
      ready: 1
      uid: 26c95426-e08d-4524-bc45-baa6103411d5
  conditions:
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T09:14:53Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T10:14:53Z"
  history:
    current:
      for:
      - cause: Surging
        kind: Deployment
        name: solo
        namespace: default
      since: "2027-01-02T09:14:55Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T09:14:53Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T09:14:53Z"
    - cause: Surging
      phase: Draining
      since: "2027-01-02T09:14:55Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-zdxrq.'
  notes:
  - state: Surging
    uid: 96158a14-7d4f-41f1-8b8e-98f848a1cc1c
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: Evicting
  report:
    heartbeat: "2027-01-02T09:14:53Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-zdxrq
        namespace: default
        state: Surging
        uid: 96158a14-7d4f-41f1-8b8e-98f848a1cc1c
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2027-01-02T09:14:53Z"
  wait:
    since: "2027-01-02T09:14:53Z"
    until: "2027-01-02T10:14:53Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-6e080ad282":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-91c81c4764":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-12e6a62798":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2027-01-02T09:14:49Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: 23dbd9bc-2dbd-4b23-9e7a-62aa8b3233ff
