apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-70b6d10163","since":"2027-01-02T13:02:29Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: af550221-11d3-4391-bee9-4ff5c5735e9f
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
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
    nodedrain.dev/drain: drained-bb92234e78
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-bb92234e78","since":"2027-01-02T13:02:25Z","drained":true,"lasting":true,"excludes":true}],"excluded":true}'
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
  uid: a65c0032-f267-4224-b7d2-6995cb9c180d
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
  - lastHeartbeatTime: "2027-01-02T13:02:27Z"
    lastTransitionTime: "2027-01-02T13:02:27Z"
    message: See NodeDrain drained-bb92234e78.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:27Z"
    lastTransitionTime: "2027-01-02T13:02:27Z"
    message: See NodeDrain drained-bb92234e78.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
  uid: 8a1be742-ce60-43d4-9281-cb9e8c3605a8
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
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-f759907cce","since":"2027-01-02T13:02:25Z","excludes":true}],"retiring":[{"drain":"retiring-f759907cce","since":"2027-01-02T13:02:24Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: 9330c2e9-3d5d-45c7-bb71-2711d75378d8
spec:
  taints:
  - effect: NoSchedule
    key: nodedrain.dev/retiring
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
  - lastHeartbeatTime: "2027-01-02T13:02:25Z"
    lastTransitionTime: "2027-01-02T13:02:25Z"
    message: See NodeDrain retiring-f759907cce.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:25Z"
    lastTransitionTime: "2027-01-02T13:02:25Z"
    message: See NodeDrain retiring-f759907cce.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
    nodedrain.dev/drain: rolled-1-0109963b36
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-0109963b36","since":"2027-01-02T13:02:32Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: e11768cc-1a2b-440d-80ae-5fbb8c3e62ab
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
  - lastHeartbeatTime: "2027-01-02T13:02:32Z"
    lastTransitionTime: "2027-01-02T13:02:32Z"
    message: See NodeDrain rolled-1-0109963b36.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:32Z"
    lastTransitionTime: "2027-01-02T13:02:32Z"
    message: See NodeDrain rolled-1-0109963b36.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:32Z"
    lastTransitionTime: "2027-01-02T13:02:32Z"
    message: See NodeDrain rolled-1-0109963b36.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
    nodedrain.dev/drain: rolled-2-90b57bb084
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 467a07b1-b529-475b-a66f-3d6648106bf3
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
  - lastHeartbeatTime: "2027-01-02T13:02:31Z"
    lastTransitionTime: "2027-01-02T13:02:31Z"
    message: See NodeDrain rolled-2-90b57bb084.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
    nodedrain.dev/drain: surging-d82fdc3e65
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-d82fdc3e65","since":"2027-01-02T13:02:34Z","excludes":true,"keeps":true}],"excluded":true,"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement to be Ready:
      default/solo-7dc49658c6-dhq4h.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: surging
  uid: 0fa3bb5c-15e9-4735-ac28-1d36bc2f9884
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
  - lastHeartbeatTime: "2027-01-02T13:02:34Z"
    lastTransitionTime: "2027-01-02T13:02:34Z"
    message: See NodeDrain surging-d82fdc3e65.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:34Z"
    lastTransitionTime: "2027-01-02T13:02:34Z"
    message: See NodeDrain surging-d82fdc3e65.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T13:02:34Z"
    lastTransitionTime: "2027-01-02T13:02:34Z"
    message: See NodeDrain surging-d82fdc3e65.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T13:01:46Z"
    lastTransitionTime: "2027-01-02T13:01:46Z"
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
  uid: 36874849-1003-45d9-878e-c9286bb81078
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
      name: kube-api-access-j28wk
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
  - name: kube-api-access-j28wk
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
  name: solo-7dc49658c6-vtjhc
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: e7786c67-85f4-4e2f-b15e-666cd042c654
  uid: 757b87d3-d66c-40ae-af5f-a4750c16599b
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
      name: kube-api-access-2wfcw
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
  - name: kube-api-access-2wfcw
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
    uid: aa80852c-9cdb-4ae3-a1eb-577e1bfbcff6
  uid: e7786c67-85f4-4e2f-b15e-666cd042c654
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
  uid: aa80852c-9cdb-4ae3-a1eb-577e1bfbcff6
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
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"e7786c67-85f4-4e2f-b15e-666cd042c654","ready":1,"since":"2027-01-02T13:02:36Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-dhq4h
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: aa80852c-9cdb-4ae3-a1eb-577e1bfbcff6
  uid: 7334eb78-449f-4b6d-9568-c932a1a87da2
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
      name: kube-api-access-5srgs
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
  - name: kube-api-access-5srgs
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
  uid: dd142c5e-15e9-4d62-a943-305fea43baaf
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
  uid: b7a69534-b9a0-4e14-b8e1-61c0ec787310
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
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'Halted by request roll-jmkpk: set its spec.acknowledged, or delete it.'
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
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'Halted by request roll-jmkpk: set its spec.acknowledged, or delete it.'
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
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'Halted by request roll-jmkpk: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-jmkpk
  message: 'Halted by request roll-jmkpk: set its spec.acknowledged, or delete it.'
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
  uid: 2a980a53-ff7f-4d84-a1d3-96bad0b38106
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
  uid: 2a80336a-6e2e-46ff-903e-1cdc510db944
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
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. It
      was told to reboot. Waiting for it to come back.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: '2 nodes are not at revision v2: rolled-1, rolled-2.'
    observedGeneration: 1
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. It
      was told to reboot. Waiting for it to come back.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. It
      was told to reboot. Waiting for it to come back.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 1
  message: 'Updating to v2, with 2 nodes to go. rolled-1: The node is drained. It
    was told to reboot. Waiting for it to come back.'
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
  uid: a3c68bf7-8b20-4729-ac89-78fd251531d9
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T13:02:27Z"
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
  uid: 156ff7a6-8ad6-42cf-a37e-e5f2183eb8e7
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:24Z"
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
  name: roll-jmkpk
  uid: 29edf6ef-4d4b-45b1-9603-211d5b58597a
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:28Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T13:02:30Z"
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
  name: roll-rolled-b19d324131
  uid: 64e73167-66f5-4f19-9546-e752af81501d
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:31Z"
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
  name: surging-f62d74b61f
  uid: 98700147-612b-4b9c-b98b-abb8ecee1a30
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-dhq4h.'
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-dhq4h.'
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-dhq4h.'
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
    nodedrain.dev/request-uid: 29edf6ef-4d4b-45b1-9603-211d5b58597a
    nodedrain.dev/source: cli
  name: broken-70b6d10163
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-jmkpk
    uid: 29edf6ef-4d4b-45b1-9603-211d5b58597a
  uid: 6c23818c-f210-46cb-8233-1a74a453671b
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: af550221-11d3-4391-bee9-4ff5c5735e9f
  request: roll-jmkpk
status:
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:30Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T14:02:29Z"
  drainedAt: "2027-01-02T13:02:29Z"
  finishedAt: "2027-01-02T13:02:30Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T13:02:30Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:28Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:29Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T13:02:29Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T13:02:30Z"
    waits:
    - cause: PreChecking
      milliseconds: 1000
    - cause: Updating
      milliseconds: 1000
  message: 'The update of node broken failed: the command ended with exit status 1.
    The node stays cordoned. Pool broken is halted.'
  observedGeneration: 2
  phase: Failed
  pool: broken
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
        pool: broken
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: Never
    timeout: 1h
    waitForRoom: 5m
  poolUID: b7a69534-b9a0-4e14-b8e1-61c0ec787310
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T13:02:29Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2027-01-02T13:02:29Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: a3c68bf7-8b20-4729-ac89-78fd251531d9
  name: drained-bb92234e78
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: a3c68bf7-8b20-4729-ac89-78fd251531d9
  uid: ad4cd1ad-79e6-4c59-a65e-89d546334da0
spec:
  mode: Drain
  nodeName: drained
  nodeUID: a65c0032-f267-4224-b7d2-6995cb9c180d
  request: drained
status:
  baseline:
    daemonSets:
    - 89d29942-0ee0-4a00-87dd-269f46e501ca
    node: {}
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:27Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:25Z"
  drainedAt: "2027-01-02T13:02:27Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:24Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T13:02:25Z"
    - phase: Drained
      since: "2027-01-02T13:02:27Z"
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
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    keepOneReady: 2m
    loadBalancerDelay: 1s
    maxGracePeriod: 0s
    maxWait: 0s
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: 2a980a53-ff7f-4d84-a1d3-96bad0b38106
  reason: Empty
  report:
    heartbeat: "2027-01-02T13:02:25Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T13:02:25Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 156ff7a6-8ad6-42cf-a37e-e5f2183eb8e7
  name: retiring-f759907cce
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: 156ff7a6-8ad6-42cf-a37e-e5f2183eb8e7
  uid: f8cce210-b36b-4b41-95da-349e7279aba4
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: 9330c2e9-3d5d-45c7-bb71-2711d75378d8
  request: retiring
status:
  baseline:
    daemonSets:
    - 89d29942-0ee0-4a00-87dd-269f46e501ca
    node: {}
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:24Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:24Z"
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
      since: "2027-01-02T13:02:27Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:24Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T13:02:25Z"
    - cause: Finishing
      phase: Draining
      since: "2027-01-02T13:02:27Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
    - cause: PreChecking
      milliseconds: 1000
  message: '1 pod remaining. 1 is left to finish: default/job.'
  observedGeneration: 1
  phase: Draining
  pool: default
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    keepOneReady: 2m
    loadBalancerDelay: 1s
    maxGracePeriod: 0s
    maxWait: 0s
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: 2a980a53-ff7f-4d84-a1d3-96bad0b38106
  reason: WaitingForJobs
  report:
    heartbeat: "2027-01-02T13:02:25Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: 36874849-1003-45d9-878e-c9286bb81078
    reporter: Agent
  startedAt: "2027-01-02T13:02:25Z"
  wait:
    since: "2027-01-02T13:02:25Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 64e73167-66f5-4f19-9546-e752af81501d
    nodedrain.dev/source: revision
  name: rolled-1-0109963b36
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-b19d324131
    uid: 64e73167-66f5-4f19-9546-e752af81501d
  uid: 365bc367-418c-4f68-b9fd-0f57cc90b40a
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: e11768cc-1a2b-440d-80ae-5fbb8c3e62ab
  request: roll-rolled-b19d324131
status:
  baseline:
    daemonSets:
    - 89d29942-0ee0-4a00-87dd-269f46e501ca
    newestNode: "2027-01-02T13:01:46Z"
    node: {}
    readyNodes: 2
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:32Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:32Z"
  drainedAt: "2027-01-02T13:02:32Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2027-01-02T13:02:32Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:31Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T13:02:32Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T13:02:32Z"
    waits:
    - cause: PreChecking
      milliseconds: 1000
  message: The node is drained. It was told to reboot. Waiting for it to come back.
  observedGeneration: 1
  phase: Drained
  pool: rolled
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
        pool: rolled
    onFailure: Halt
    onTimeout: Alert
    revision: v2
    soak: 0s
    surge: Never
    timeout: 1h
    waitForRoom: 5m
  poolUID: 2a80336a-6e2e-46ff-903e-1cdc510db944
  reason: Updating
  report:
    heartbeat: "2027-01-02T13:02:33Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2027-01-02T13:02:33Z"
      state: Rebooting
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2027-01-02T13:02:32Z"
  wait:
    since: "2027-01-02T13:02:32Z"
    until: "2027-01-02T14:02:32Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 64e73167-66f5-4f19-9546-e752af81501d
    nodedrain.dev/source: revision
  name: rolled-2-90b57bb084
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-b19d324131
    uid: 64e73167-66f5-4f19-9546-e752af81501d
  uid: 28c1e39d-c590-4144-be04-4984602fba19
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 467a07b1-b529-475b-a66f-3d6648106bf3
  request: roll-rolled-b19d324131
status:
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:31Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: WaitingForSlot
      since: "2027-01-02T13:02:31Z"
    timeline:
    - cause: WaitingForSlot
      phase: Queued
      since: "2027-01-02T13:02:31Z"
  message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: rolled
  reason: WaitingForSlot
  report:
    heartbeat: "2027-01-02T13:02:32Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2027-01-02T13:02:32Z"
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
    nodedrain.dev/request-uid: 98700147-612b-4b9c-b98b-abb8ecee1a30
    nodedrain.dev/source: annotation
  name: surging-d82fdc3e65
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-f62d74b61f
    uid: 98700147-612b-4b9c-b98b-abb8ecee1a30
  uid: 0fc16576-9027-4d3a-83fe-29f0b9149a0a
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: 0fa3bb5c-15e9-4735-ac28-1d36bc2f9884
  request: surging-f62d74b61f
status:
  baseline:
    daemonSets:
    - 89d29942-0ee0-4a00-87dd-269f46e501ca
    newestNode: "2027-01-02T13:01:46Z"
    node: {}
    readyNodes: 5
    workloads:
    - apiVersion: apps/v1
      budget: solo
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - 7334eb78-449f-4b6d-9568-c932a1a87da2
      ready: 1
      uid: aa80852c-9cdb-4ae3-a1eb-577e1bfbcff6
  conditions:
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T13:02:33Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T14:02:34Z"
  history:
    current:
      for:
      - cause: Surging
        kind: Deployment
        name: solo
        namespace: default
      since: "2027-01-02T13:02:36Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T13:02:33Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T13:02:34Z"
    - cause: Surging
      phase: Draining
      since: "2027-01-02T13:02:36Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
    - cause: PreChecking
      milliseconds: 1000
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-dhq4h.'
  notes:
  - state: Surging
    uid: 7334eb78-449f-4b6d-9568-c932a1a87da2
  observedGeneration: 1
  phase: Draining
  pool: default
  poolSpec:
    failureDomain:
      label: topology.kubernetes.io/zone
      policy: OneDomain
      scope: Cluster
    keepOneReady: 2m
    loadBalancerDelay: 1s
    maxGracePeriod: 0s
    maxWait: 0s
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: 2a980a53-ff7f-4d84-a1d3-96bad0b38106
  reason: Evicting
  report:
    heartbeat: "2027-01-02T13:02:33Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-dhq4h
        namespace: default
        state: Surging
        uid: 7334eb78-449f-4b6d-9568-c932a1a87da2
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2027-01-02T13:02:34Z"
  wait:
    since: "2027-01-02T13:02:34Z"
    until: "2027-01-02T14:02:34Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-70b6d10163":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-0109963b36":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-d82fdc3e65":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2027-01-02T13:02:25Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: d8a1c0e2-b3b4-4704-9d77-9e94541240a3
