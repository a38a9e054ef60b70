apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-9f6524a3b8","since":"2026-12-30T01:00:18Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: 4df0c5be-344f-424b-b445-261c4655116e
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
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
    nodedrain.dev/drain: drained-5dcf1f9173
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-5dcf1f9173","since":"2026-12-30T01:00:16Z","drained":true,"lasting":true,"excludes":true}],"excluded":true}'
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
  uid: adb40565-7c10-4525-9df4-a2d3c78cf415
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
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain drained-5dcf1f9173.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain drained-5dcf1f9173.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
  uid: 3b059827-8a70-4cca-9fd3-6e0125f9bace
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
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-fc98ec5f5e","since":"2026-12-30T01:00:16Z","excludes":true}],"retiring":[{"drain":"retiring-fc98ec5f5e","since":"2026-12-30T01:00:15Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: 478eb30f-40d2-470c-8896-74c4c1f73cf7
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
  - lastHeartbeatTime: "2026-12-30T01:00:16Z"
    lastTransitionTime: "2026-12-30T01:00:16Z"
    message: See NodeDrain retiring-fc98ec5f5e.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:16Z"
    lastTransitionTime: "2026-12-30T01:00:16Z"
    message: See NodeDrain retiring-fc98ec5f5e.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
    nodedrain.dev/drain: rolled-1-9286296088
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-9286296088","since":"2026-12-30T01:00:18Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: d0fecbdd-8e23-4a27-8bdd-126988b45178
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
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain rolled-1-9286296088.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain rolled-1-9286296088.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain rolled-1-9286296088.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
    nodedrain.dev/drain: rolled-2-9a203591ce
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 7a1acb9f-71ee-4015-ab37-06d5dabbad67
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
  - lastHeartbeatTime: "2026-12-30T01:00:18Z"
    lastTransitionTime: "2026-12-30T01:00:18Z"
    message: See NodeDrain rolled-2-9a203591ce.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
    nodedrain.dev/drain: surging-1ded319101
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-1ded319101","since":"2026-12-30T01:00:19Z","excludes":true,"keeps":true}],"excluded":true,"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement to be Ready:
      default/solo-7dc49658c6-fqtbw.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: surging
  uid: f98a82b3-3849-428a-a48f-6cbd70f9a4d0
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
  - lastHeartbeatTime: "2026-12-30T01:00:19Z"
    lastTransitionTime: "2026-12-30T01:00:19Z"
    message: See NodeDrain surging-1ded319101.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:19Z"
    lastTransitionTime: "2026-12-30T01:00:19Z"
    message: See NodeDrain surging-1ded319101.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2026-12-30T01:00:19Z"
    lastTransitionTime: "2026-12-30T01:00:19Z"
    message: See NodeDrain surging-1ded319101.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2026-12-30T01:00:00Z"
    lastTransitionTime: "2026-12-30T01:00:00Z"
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
  uid: 8add371d-6ef2-4eef-bebd-9425756c4dad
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
      name: kube-api-access-85hst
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
  - name: kube-api-access-85hst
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
  name: solo-7dc49658c6-wvjvh
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: fa2e4a38-f522-4c18-a006-290a666a94d2
  uid: 07c79c09-1791-4dfd-a164-9af939564328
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
      name: kube-api-access-ztq86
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
  - name: kube-api-access-ztq86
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
    uid: d55adf39-daf5-4f18-ad15-9bc8156f97ff
  uid: fa2e4a38-f522-4c18-a006-290a666a94d2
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
  uid: d55adf39-daf5-4f18-ad15-9bc8156f97ff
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
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"fa2e4a38-f522-4c18-a006-290a666a94d2","ready":1,"since":"2026-12-30T01:00:21Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-fqtbw
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: d55adf39-daf5-4f18-ad15-9bc8156f97ff
  uid: 1938b61a-9f9c-4436-8a5a-d7dd9d23b91b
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
      name: kube-api-access-v9454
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
  - name: kube-api-access-v9454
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
  uid: a5a4d3dd-34e4-4332-81b0-74a9265e1092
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
  uid: a9c4c394-bfad-42f7-818b-ecd53a0bf758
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
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Halted by request roll-4qfdw: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Halted by request roll-4qfdw: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Halted by request roll-4qfdw: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-4qfdw
  message: 'Halted by request roll-4qfdw: set its spec.acknowledged, or delete it.'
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
  uid: e2b7724a-4a6e-4e1e-a647-ef2a6b9cfaa2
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
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:15Z"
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
  uid: dc603690-1a39-490f-a7d0-7f75e939ee88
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
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: '2 nodes are not at revision v2: rolled-1, rolled-2.'
    observedGeneration: 1
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. Waiting
      for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:18Z"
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
  uid: 81a5269e-4b49-4025-98c9-31a1773ab40d
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2026-12-30T01:00:18Z"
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
  uid: 21ad6b49-4884-42a4-86f4-c12bcbf3fe30
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:15Z"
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
  name: roll-4qfdw
  uid: 795f73fe-08de-4836-87bc-9e82a096c643
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2026-12-30T01:00:18Z"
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
  name: roll-rolled-f78c0fabcb
  uid: f48cc59a-cb25-4905-9145-eee27b415007
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:18Z"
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
  name: surging-576410fda4
  uid: 7c090266-265d-42a1-9242-0d5079b05068
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-fqtbw.'
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-fqtbw.'
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-fqtbw.'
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
    nodedrain.dev/request-uid: 795f73fe-08de-4836-87bc-9e82a096c643
    nodedrain.dev/source: cli
  name: broken-9f6524a3b8
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-4qfdw
    uid: 795f73fe-08de-4836-87bc-9e82a096c643
  uid: b06bad95-815b-4a7b-a29e-3767fce81a60
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: 4df0c5be-344f-424b-b445-261c4655116e
  request: roll-4qfdw
status:
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2026-12-30T02:00:18Z"
  drainedAt: "2026-12-30T01:00:18Z"
  finishedAt: "2026-12-30T01:00:18Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2026-12-30T01:00:18Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2026-12-30T01:00:18Z"
    - cause: Evicting
      phase: Draining
      since: "2026-12-30T01:00:18Z"
    - cause: Updating
      phase: Drained
      since: "2026-12-30T01:00:18Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2026-12-30T01:00:18Z"
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  observedGeneration: 2
  phase: Failed
  pool: broken
  reason: UpdateFailed
  report:
    heartbeat: "2026-12-30T01:00:18Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2026-12-30T01:00:18Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 81a5269e-4b49-4025-98c9-31a1773ab40d
  name: drained-5dcf1f9173
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: 81a5269e-4b49-4025-98c9-31a1773ab40d
  uid: 6ce1ecdd-0831-4049-b034-8a9c6b5407b0
spec:
  mode: Drain
  nodeName: drained
  nodeUID: adb40565-7c10-4525-9df4-a2d3c78cf415
  request: drained
status:
  baseline:
    daemonSets:
    - ec1b2a5b-6c30-47f1-bdb1-50c6ba186d4c
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-30T02:00:16Z"
  drainedAt: "2026-12-30T01:00:18Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2026-12-30T01:00:15Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2026-12-30T01:00:16Z"
    - phase: Drained
      since: "2026-12-30T01:00:18Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
    - cause: PreChecking
      milliseconds: 1000
  message: The node is drained. It stays cordoned until someone uncordons or deletes
    it.
  observedGeneration: 1
  phase: Drained
  pool: default
  reason: Empty
  report:
    heartbeat: "2026-12-30T01:00:16Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2026-12-30T01:00:16Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 21ad6b49-4884-42a4-86f4-c12bcbf3fe30
  name: retiring-fc98ec5f5e
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: 21ad6b49-4884-42a4-86f4-c12bcbf3fe30
  uid: f35ab6e8-b39e-462f-954f-6b7782bd411c
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: 478eb30f-40d2-470c-8896-74c4c1f73cf7
  request: retiring
status:
  baseline:
    daemonSets:
    - ec1b2a5b-6c30-47f1-bdb1-50c6ba186d4c
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:15Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:15Z"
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
      since: "2026-12-30T01:00:18Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2026-12-30T01:00:15Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2026-12-30T01:00:16Z"
    - cause: Finishing
      phase: Draining
      since: "2026-12-30T01:00:18Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
    - cause: PreChecking
      milliseconds: 1000
  message: '1 pod remaining. 1 is left to finish: default/job.'
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: WaitingForJobs
  report:
    heartbeat: "2026-12-30T01:00:16Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: 8add371d-6ef2-4eef-bebd-9425756c4dad
    reporter: Agent
  startedAt: "2026-12-30T01:00:16Z"
  wait:
    since: "2026-12-30T01:00:16Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: f48cc59a-cb25-4905-9145-eee27b415007
    nodedrain.dev/source: revision
  name: rolled-1-9286296088
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-f78c0fabcb
    uid: f48cc59a-cb25-4905-9145-eee27b415007
  uid: 951037bd-587b-47da-a55e-32f53395983a
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: d0fecbdd-8e23-4a27-8bdd-126988b45178
  request: roll-rolled-f78c0fabcb
status:
  baseline:
    daemonSets:
    - ec1b2a5b-6c30-47f1-bdb1-50c6ba186d4c
    readyNodes: 2
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-30T02:00:18Z"
  drainedAt: "2026-12-30T01:00:18Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2026-12-30T01:00:18Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2026-12-30T01:00:18Z"
    - cause: Evicting
      phase: Draining
      since: "2026-12-30T01:00:18Z"
    - cause: Updating
      phase: Drained
      since: "2026-12-30T01:00:18Z"
  message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
  observedGeneration: 1
  phase: Drained
  pool: rolled
  reason: Updating
  report:
    heartbeat: "2026-12-30T01:00:19Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2026-12-30T01:00:19Z"
      state: Rebooting
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2026-12-30T01:00:18Z"
  wait:
    since: "2026-12-30T01:00:18Z"
    until: "2026-12-30T02:00:18Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: f48cc59a-cb25-4905-9145-eee27b415007
    nodedrain.dev/source: revision
  name: rolled-2-9a203591ce
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-f78c0fabcb
    uid: f48cc59a-cb25-4905-9145-eee27b415007
  uid: 599a4009-4a16-4205-9c75-ec3c92857f7c
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 7a1acb9f-71ee-4015-ab37-06d5dabbad67
  request: roll-rolled-f78c0fabcb
status:
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:18Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: WaitingForSlot
      since: "2026-12-30T01:00:18Z"
    timeline:
    - cause: WaitingForSlot
      phase: Queued
      since: "2026-12-30T01:00:18Z"
  message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: rolled
  reason: WaitingForSlot
  report:
    heartbeat: "2026-12-30T01:00:18Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2026-12-30T01:00:18Z"
      state: Needed
  revision: v2
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 7c090266-265d-42a1-9242-0d5079b05068
    nodedrain.dev/source: annotation
  name: surging-1ded319101
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-576410fda4
    uid: 7c090266-265d-42a1-9242-0d5079b05068
  uid: f1481d5b-f43e-400c-985c-142aa68c800c
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: f98a82b3-3849-428a-a48f-6cbd70f9a4d0
  request: surging-576410fda4
status:
  baseline:
    daemonSets:
    - ec1b2a5b-6c30-47f1-bdb1-50c6ba186d4c
    readyNodes: 5
    workloads:
    - apiVersion: apps/v1
      budget: solo
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - 1938b61a-9f9c-4436-8a5a-d7dd9d23b91b
      ready: 1
      uid: d55adf39-daf5-4f18-ad15-9bc8156f97ff
  conditions:
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2026-12-30T01:00:19Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2026-12-30T02:00:19Z"
  history:
    current:
      for:
      - cause: Surging
        kind: Deployment
        name: solo
        namespace: default
      since: "2026-12-30T01:00:21Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2026-12-30T01:00:19Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2026-12-30T01:00:19Z"
    - cause: Surging
      phase: Draining
      since: "2026-12-30T01:00:21Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-fqtbw.'
  notes:
  - state: Surging
    uid: 1938b61a-9f9c-4436-8a5a-d7dd9d23b91b
  observedGeneration: 1
  phase: Draining
  pool: default
  reason: Evicting
  report:
    heartbeat: "2026-12-30T01:00:19Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-fqtbw
        namespace: default
        state: Surging
        uid: 1938b61a-9f9c-4436-8a5a-d7dd9d23b91b
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2026-12-30T01:00:19Z"
  wait:
    since: "2026-12-30T01:00:19Z"
    until: "2026-12-30T02:00:19Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-9f6524a3b8":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-9286296088":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-1ded319101":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2026-12-30T01:00:16Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: 114c1884-ecfa-472a-8a7a-5056fe7f6298
