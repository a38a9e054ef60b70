apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    karpenter.sh/do-not-disrupt: "true"
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"broken-a96cc4e039","since":"2027-01-02T18:53:28Z","drained":true,"lasting":true,"keeps":true,"failed":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: 60f176ac-bf24-48d3-925c-38b79778c322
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
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/drain: drained-55307d68e8
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"drained-55307d68e8","since":"2027-01-02T18:53:26Z","drained":true,"lasting":true,"excludes":true}],"excluded":true}'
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
  uid: 082b4e2a-1362-4d25-9b87-50b013a71d98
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
  - lastHeartbeatTime: "2027-01-02T18:53:28Z"
    lastTransitionTime: "2027-01-02T18:53:28Z"
    message: See NodeDrain drained-55307d68e8.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:28Z"
    lastTransitionTime: "2027-01-02T18:53:28Z"
    message: See NodeDrain drained-55307d68e8.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
  uid: 46ebede6-6bf7-4e51-9935-331aa42462fa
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
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/drain: noticed-d939ca6e0a
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"noticed-d939ca6e0a","since":"2027-01-02T18:53:28Z","drained":true,"lasting":true}],"signals":{"kernel":{"since":"2027-01-02T18:53:28Z","request":"noticed-kernel-94c19b28b6"}},"notices":{"KernelDeadlock=True":{"since":"2027-01-02T18:53:28Z"}}}'
    nodedrain.dev/message: The node is drained. It is returned once KernelDeadlock=True
      is gone.
    nodedrain.dev/state: Drained
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: noticed
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: noticed
  name: noticed
  uid: 4db9ed82-083b-4c8b-8825-ca2bc148b7fb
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
  - lastHeartbeatTime: "2027-01-02T18:53:28Z"
    lastTransitionTime: "2027-01-02T18:53:28Z"
    message: See NodeDrain noticed-d939ca6e0a.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:28Z"
    lastTransitionTime: "2027-01-02T18:53:28Z"
    message: See NodeDrain noticed-d939ca6e0a.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: null
    lastTransitionTime: "2027-01-02T18:53:28Z"
    message: seen in the kernel's log
    status: "True"
    type: KernelDeadlock
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"retiring-8990cc4784","since":"2027-01-02T18:53:26Z","excludes":true}],"retiring":[{"drain":"retiring-8990cc4784","since":"2027-01-02T18:53:26Z"}],"tainted":true,"excluded":true}'
    nodedrain.dev/message: '1 pod remaining. 1 is left to finish: default/job.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: retiring
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
  name: retiring
  uid: cfc54844-9ec9-4fd6-9a7f-30cb24677cad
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
  - lastHeartbeatTime: "2027-01-02T18:53:26Z"
    lastTransitionTime: "2027-01-02T18:53:26Z"
    message: See NodeDrain retiring-8990cc4784.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:26Z"
    lastTransitionTime: "2027-01-02T18:53:26Z"
    message: See NodeDrain retiring-8990cc4784.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/drain: rolled-1-220fb8ff3f
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"rolled-1-220fb8ff3f","since":"2027-01-02T18:53:29Z","drained":true,"keeps":true}],"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"","karpenter.sh/do-not-disrupt":""}}'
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
  uid: ceb13a1a-ac37-4e7a-acba-16c0d641c13e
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
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain rolled-1-220fb8ff3f.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain rolled-1-220fb8ff3f.
    reason: Drained
    status: "False"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain rolled-1-220fb8ff3f.
    reason: Empty
    status: "True"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/drain: rolled-2-712ac81f5a
    nodedrain.dev/message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
    nodedrain.dev/state: Queued
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: rolled-2
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    pool: rolled
  name: rolled-2
  uid: 5045f0a6-2a3a-4dee-b4cc-6ddf85bb1db4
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
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain rolled-2-712ac81f5a.
    reason: Queued
    status: "True"
    type: MaintenancePlanned
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
    nodedrain.dev/drain: surging-0d99dd400a
    nodedrain.dev/marks: '{"cordoned":true,"holds":[{"drain":"surging-0d99dd400a","since":"2027-01-02T18:53:29Z","excludes":true,"keeps":true}],"excluded":true,"noRemediation":true,"replaced":{"cluster-autoscaler.kubernetes.io/scale-down-disabled":"false","karpenter.sh/do-not-disrupt":""}}'
    nodedrain.dev/message: '1 pod remaining. 1 waits for its replacement to be Ready:
      default/solo-7dc49658c6-2bf6r.'
    nodedrain.dev/state: Draining
  labels:
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: surging
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/exclude-from-external-load-balancers: "true"
    remediation.medik8s.io/exclude-from-remediation: "true"
  name: surging
  uid: a7baa8f8-75a7-484c-a0ce-a2ebce5dada3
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
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain surging-0d99dd400a.
    reason: Maintain
    status: "True"
    type: MaintenanceInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain surging-0d99dd400a.
    reason: Draining
    status: "True"
    type: DrainInProgress
  - lastHeartbeatTime: "2027-01-02T18:53:29Z"
    lastTransitionTime: "2027-01-02T18:53:29Z"
    message: See NodeDrain surging-0d99dd400a.
    reason: Draining
    status: "False"
    type: Drained
  - lastHeartbeatTime: "2027-01-02T18:53:02Z"
    lastTransitionTime: "2027-01-02T18:53:02Z"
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
  uid: 607d99b9-ccd5-44ea-a41a-7923cec9297a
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
      name: kube-api-access-qs48v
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
  - name: kube-api-access-qs48v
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
  name: solo-7dc49658c6-qv2fw
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: solo-7dc49658c6
    uid: ee39fc34-5a63-48b3-8140-9d272214abda
  uid: 806ccce3-1b1a-4a88-bf0d-b8498f19c1e1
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
      name: kube-api-access-fmvnl
      readOnly: true
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: rolled-2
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
  - name: kube-api-access-fmvnl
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
    uid: 2f853a22-a04f-4cbe-95d5-0ddda4dad6b8
  uid: ee39fc34-5a63-48b3-8140-9d272214abda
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
  uid: 2f853a22-a04f-4cbe-95d5-0ddda4dad6b8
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
    nodedrain.dev/surge: '{"replicaSet":"solo-7dc49658c6","replicaSetUID":"ee39fc34-5a63-48b3-8140-9d272214abda","ready":1,"since":"2027-01-02T18:53:31Z"}'
    sandbox.nodedrain.dev/fault: None
  generateName: solo-7dc49658c6-
  labels:
    app: solo
    pod-template-hash: 7dc49658c6
  name: solo-7dc49658c6-2bf6r
  namespace: default
  ownerReferences:
  - apiVersion: apps/v1
    controller: true
    kind: Deployment
    name: solo
    uid: 2f853a22-a04f-4cbe-95d5-0ddda4dad6b8
  uid: bd669b50-1913-4ba0-bd2b-0cf4a08f263a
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
      name: kube-api-access-nk6c7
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
  - name: kube-api-access-nk6c7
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
  uid: 03281e0b-0ffc-4361-97a7-97f5d501ecc7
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
  uid: 2d7ea972-f227-4ae4-b059-8962c47e3322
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
  rollout:
    onRegression: Halt
    steps:
    - nodes: 1
  soak: 0s
  surge: WhenNeeded
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Degraded: broken.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Halted by request roll-2t98s: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Halted
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Halted by request roll-2t98s: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Halted by request roll-2t98s: set its spec.acknowledged, or delete it.'
    observedGeneration: 1
    reason: Halted
    status: "True"
    type: Stalled
  degraded: 1
  draining: 1
  haltedBy: roll-2t98s
  message: 'Halted by request roll-2t98s: set its spec.acknowledged, or delete it.'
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
  uid: 83f8c18a-196f-4105-bd39-1e96f48793c3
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
  rollout:
    onRegression: Halt
    steps:
    - nodes: 1
  soak: 0s
  surge: WhenNeeded
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:26Z"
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
  name: noticed
  uid: 4a8334b0-47e9-44d5-8a42-b543772b0ec3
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
      pool: noticed
  onFailure: Halt
  onTimeout: Alert
  rollout:
    onRegression: Halt
    steps:
    - nodes: 1
  soak: 0s
  surge: WhenNeeded
  timeout: 1h
  triggers:
  - completeWithin: 1h
    condition:
      status: "True"
      type: KernelDeadlock
    mode: Drain
    name: kernel
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Updating
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Updated
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: TooManyTriggered
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: UpToDate
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 0
  message: A trigger matches noticed.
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
  name: rolled
  uid: c3c3ab98-4d2c-4041-b7ec-b0a764ff6f46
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
  rollout:
    onRegression: Halt
    steps:
    - nodes: 1
  soak: 0s
  surge: WhenNeeded
  timeout: 1h
  waitForRoom: 5m
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Updating to v2, with 2 nodes to go. Step 1 of 1 (1 node) is being updated.
      rolled-1: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Updating
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Halted
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Overlapping
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Misconfigured
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Paused
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: '2 nodes are not at revision v2: rolled-1, rolled-2.'
    observedGeneration: 1
    reason: Outdated
    status: "False"
    type: Updated
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Updating to v2, with 2 nodes to go. Step 1 of 1 (1 node) is being updated.
      rolled-1: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'Updating to v2, with 2 nodes to go. Step 1 of 1 (1 node) is being updated.
      rolled-1: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  degraded: 0
  draining: 1
  message: 'Updating to v2, with 2 nodes to go. Step 1 of 1 (1 node) is being updated.
    rolled-1: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.'
  nodes: 2
  observedGeneration: 1
  queued: 1
  ready: 1
  rollouts:
  - message: Step 1 of 1 (1 node) is being updated.
    phase: Updating
    revision: v2
    startedAt: "2027-01-02T18:53:29Z"
  updated: 0
---
apiVersion: nodedrain.dev/v1
kind: DrainRequest
metadata:
  name: drained
  uid: a2266987-c4e0-40e1-9673-e23324f4e759
spec:
  mode: Drain
  nodes:
  - drained
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: The node is drained. It stays cordoned until someone uncordons or deletes
      it.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T18:53:28Z"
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
  labels:
    nodedrain.dev/source: trigger
    nodedrain.dev/trigger: kernel
  name: noticed-kernel-94c19b28b6
  uid: 683d809c-74e5-446c-9d2b-711df8839a7b
spec:
  completeBy: "2027-01-02T19:53:28Z"
  mode: Drain
  nodes:
  - noticed
  priority: 1000000000
  reason: trigger kernel matches KernelDeadlock=True
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Succeeded
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: The node is drained. It is returned once KernelDeadlock=True is gone.
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  finishedAt: "2027-01-02T18:53:28Z"
  message: The node is drained. It is returned once KernelDeadlock=True is gone.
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
  uid: 5b923f78-e586-4e0e-8864-fd9436641019
spec:
  mode: Retire
  nodes:
  - retiring
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: '1 pod remaining. 1 is left to finish: default/job.'
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:26Z"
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
  name: roll-2t98s
  uid: e2cd5bc3-146c-4b4c-8fd9-16d60a6eeeef
spec:
  mode: Maintain
  nodes:
  - broken
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'broken: The update of node broken failed: the command ended with exit
      status 1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 1
    reason: UpdateFailed
    status: "True"
    type: Stalled
  failed: 1
  finishedAt: "2027-01-02T18:53:29Z"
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
  name: roll-rolled-8a77319349
  uid: 58e8c0d4-033c-41a6-aa4e-f69a29173ba1
spec:
  mode: Maintain
  nodes:
  - rolled-1
  - rolled-2
  reason: the revision of pool rolled
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: '0 of 2 nodes done. rolled-1: The node is drained. Waiting for an updater
      to set nodedrain.dev/revision=v2.'
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:29Z"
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
  name: surging-93ee8ad736
  uid: 1e602dd8-5146-4e65-9765-7bdccfff4491
spec:
  mode: Maintain
  nodes:
  - surging
  reason: nodedrain.dev/desired=drain
status:
  cancelled: 0
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: InProgress
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-2bf6r.'
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-2bf6r.'
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Stalled
  failed: 0
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-2bf6r.'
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
    nodedrain.dev/request-uid: e2cd5bc3-146c-4b4c-8fd9-16d60a6eeeef
    nodedrain.dev/source: cli
  name: broken-a96cc4e039
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-2t98s
    uid: e2cd5bc3-146c-4b4c-8fd9-16d60a6eeeef
  uid: 8b729f87-6adb-4b71-b3c5-97b63088980a
spec:
  fail: the command ended with exit status 1
  mode: Maintain
  nodeName: broken
  nodeUID: 60f176ac-bf24-48d3-925c-38b79778c322
  request: roll-2t98s
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 2
    reason: UpdateFailed
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: 'The update of node broken failed: the command ended with exit status
      1. The node stays cordoned. Pool broken is halted.'
    observedGeneration: 2
    reason: UpdateFailed
    status: "True"
    type: Degraded
  deadline: "2027-01-02T19:53:28Z"
  drainedAt: "2027-01-02T18:53:28Z"
  finishedAt: "2027-01-02T18:53:29Z"
  history:
    current:
      for:
      - cause: UpdateFailed
      since: "2027-01-02T18:53:29Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:28Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T18:53:28Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T18:53:28Z"
    - cause: UpdateFailed
      phase: Failed
      since: "2027-01-02T18:53:29Z"
    waits:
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
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: 2d7ea972-f227-4ae4-b059-8962c47e3322
  reason: UpdateFailed
  report:
    heartbeat: "2027-01-02T18:53:28Z"
    remaining:
      count: 0
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: broken
  startedAt: "2027-01-02T18:53:28Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: a2266987-c4e0-40e1-9673-e23324f4e759
  name: drained-55307d68e8
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: drained
    uid: a2266987-c4e0-40e1-9673-e23324f4e759
  uid: 489fa8d7-0779-4f20-b359-3b20647981e6
spec:
  mode: Drain
  nodeName: drained
  nodeUID: 082b4e2a-1362-4d25-9b87-50b013a71d98
  request: drained
status:
  baseline:
    daemonSets:
    - a9a1ea58-bd14-4a89-ae05-c2d044154c98
    node: {}
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T19:53:26Z"
  drainedAt: "2027-01-02T18:53:28Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:26Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T18:53:26Z"
    - phase: Drained
      since: "2027-01-02T18:53:28Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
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
  poolUID: 83f8c18a-196f-4105-bd39-1e96f48793c3
  reason: Empty
  report:
    heartbeat: "2027-01-02T18:53:26Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T18:53:26Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  labels:
    nodedrain.dev/request-uid: 683d809c-74e5-446c-9d2b-711df8839a7b
    nodedrain.dev/source: trigger
    nodedrain.dev/trigger: kernel
  name: noticed-d939ca6e0a
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: noticed-kernel-94c19b28b6
    uid: 683d809c-74e5-446c-9d2b-711df8839a7b
  uid: 193e87cd-a0a0-4312-82fa-80aa96be856c
spec:
  mode: Drain
  nodeName: noticed
  nodeUID: 4db9ed82-083b-4c8b-8825-ca2bc148b7fb
  request: noticed-kernel-94c19b28b6
status:
  baseline:
    daemonSets:
    - a9a1ea58-bd14-4a89-ae05-c2d044154c98
    node: {}
    notice:
      completeBy: "2027-01-02T19:53:28Z"
      since: "2027-01-02T18:53:28Z"
    triggered: true
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "False"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:28Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T19:53:28Z"
  drainedAt: "2027-01-02T18:53:28Z"
  history:
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:28Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T18:53:28Z"
    - phase: Drained
      since: "2027-01-02T18:53:28Z"
  message: The node is drained. It is returned once KernelDeadlock=True is gone.
  observedGeneration: 1
  phase: Drained
  pool: noticed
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
        pool: noticed
    onFailure: Halt
    onTimeout: Alert
    soak: 0s
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: 4a8334b0-47e9-44d5-8a42-b543772b0ec3
  reason: Empty
  report:
    heartbeat: "2027-01-02T18:53:28Z"
    remaining:
      count: 0
    reporter: Agent
  startedAt: "2027-01-02T18:53:28Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 5b923f78-e586-4e0e-8864-fd9436641019
  name: retiring-8990cc4784
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: retiring
    uid: 5b923f78-e586-4e0e-8864-fd9436641019
  uid: bcd8b822-8c9b-49e3-88fb-7867a81a101a
spec:
  mode: Retire
  nodeName: retiring
  nodeUID: cfc54844-9ec9-4fd6-9a7f-30cb24677cad
  request: retiring
status:
  baseline:
    daemonSets:
    - a9a1ea58-bd14-4a89-ae05-c2d044154c98
    node: {}
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:26Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForJobs
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:26Z"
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
      since: "2027-01-02T18:53:28Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:26Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T18:53:26Z"
    - cause: Finishing
      phase: Draining
      since: "2027-01-02T18:53:28Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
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
  poolUID: 83f8c18a-196f-4105-bd39-1e96f48793c3
  reason: WaitingForJobs
  report:
    heartbeat: "2027-01-02T18:53:26Z"
    remaining:
      count: 1
      pods:
      - action: Wait
        name: job
        namespace: default
        state: Finishing
        uid: 607d99b9-ccd5-44ea-a41a-7923cec9297a
    reporter: Agent
  startedAt: "2027-01-02T18:53:26Z"
  wait:
    since: "2027-01-02T18:53:26Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 58e8c0d4-033c-41a6-aa4e-f69a29173ba1
    nodedrain.dev/source: revision
  name: rolled-1-220fb8ff3f
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-8a77319349
    uid: 58e8c0d4-033c-41a6-aa4e-f69a29173ba1
  uid: a888bd40-33b6-48f3-9a50-e0557a9397ad
spec:
  mode: Maintain
  nodeName: rolled-1
  nodeUID: ceb13a1a-ac37-4e7a-acba-16c0d641c13e
  request: roll-rolled-8a77319349
status:
  baseline:
    daemonSets:
    - a9a1ea58-bd14-4a89-ae05-c2d044154c98
    newestNode: "2027-01-02T18:53:02Z"
    node: {}
    readyNodes: 2
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: Updating
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: Empty
    status: "True"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T19:53:29Z"
  drainedAt: "2027-01-02T18:53:29Z"
  history:
    current:
      for:
      - cause: Updating
      since: "2027-01-02T18:53:29Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:29Z"
    - cause: Evicting
      phase: Draining
      since: "2027-01-02T18:53:29Z"
    - cause: Updating
      phase: Drained
      since: "2027-01-02T18:53:29Z"
  message: The node is drained. Waiting for an updater to set nodedrain.dev/revision=v2.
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
    surge: WhenNeeded
    timeout: 1h
    waitForRoom: 5m
  poolUID: c3c3ab98-4d2c-4041-b7ec-b0a764ff6f46
  reason: Updating
  report:
    heartbeat: "2027-01-02T18:53:29Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      attempts: 1
      revision: v2
      since: "2027-01-02T18:53:29Z"
      state: Rebooting
  revisedBy: field manager scenarios.test
  revision: v2
  slot:
    group: topology.kubernetes.io/zone
    pool: rolled
  startedAt: "2027-01-02T18:53:29Z"
  wait:
    since: "2027-01-02T18:53:29Z"
    until: "2027-01-02T19:53:29Z"
---
apiVersion: nodedrain.dev/v1
kind: NodeDrain
metadata:
  finalizers:
  - nodedrain.dev/restore
  labels:
    nodedrain.dev/request-uid: 58e8c0d4-033c-41a6-aa4e-f69a29173ba1
    nodedrain.dev/source: revision
  name: rolled-2-712ac81f5a
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: roll-rolled-8a77319349
    uid: 58e8c0d4-033c-41a6-aa4e-f69a29173ba1
  uid: 218f6733-932d-4a12-af10-956ec39ddcc3
spec:
  mode: Maintain
  nodeName: rolled-2
  nodeUID: 5045f0a6-2a3a-4dee-b4cc-6ddf85bb1db4
  request: roll-rolled-8a77319349
status:
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: WaitingForSlot
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  history:
    current:
      for:
      - cause: WaitingForSlot
      since: "2027-01-02T18:53:29Z"
    timeline:
    - cause: WaitingForSlot
      phase: Queued
      since: "2027-01-02T18:53:29Z"
  message: 'Waiting for a slot: pool rolled allows 1 node to be unavailable.'
  observedGeneration: 1
  outlook: Clear
  phase: Queued
  pool: rolled
  reason: WaitingForSlot
  report:
    heartbeat: "2027-01-02T18:53:29Z"
    remaining:
      count: 0
    reporter: Agent
    update:
      revision: v2
      since: "2027-01-02T18:53:29Z"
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
    nodedrain.dev/request-uid: 1e602dd8-5146-4e65-9765-7bdccfff4491
    nodedrain.dev/source: annotation
  name: surging-0d99dd400a
  ownerReferences:
  - apiVersion: nodedrain.dev/v1
    controller: true
    kind: DrainRequest
    name: surging-93ee8ad736
    uid: 1e602dd8-5146-4e65-9765-7bdccfff4491
  uid: bfb14f97-4f5a-4af4-8438-5c311be47030
spec:
  mode: Maintain
  nodeName: surging
  nodeUID: a7baa8f8-75a7-484c-a0ce-a2ebce5dada3
  request: surging-93ee8ad736
status:
  baseline:
    daemonSets:
    - a9a1ea58-bd14-4a89-ae05-c2d044154c98
    newestNode: "2027-01-02T18:53:02Z"
    node: {}
    readyNodes: 5
    workloads:
    - apiVersion: apps/v1
      budget: solo
      kind: Deployment
      name: solo
      namespace: default
      pods:
      - bd669b50-1913-4ba0-bd2b-0cf4a08f263a
      ready: 1
      uid: 2f853a22-a04f-4cbe-95d5-0ddda4dad6b8
  conditions:
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "True"
    type: Progressing
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: Evicting
    status: "False"
    type: Drained
  - lastTransitionTime: "2027-01-02T18:53:29Z"
    message: ""
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  deadline: "2027-01-02T19:53:29Z"
  history:
    current:
      for:
      - cause: Surging
        kind: Deployment
        name: solo
        namespace: default
      since: "2027-01-02T18:53:31Z"
    timeline:
    - cause: PreChecking
      phase: Queued
      since: "2027-01-02T18:53:29Z"
    - cause: WaitingForLoadBalancers
      phase: Draining
      since: "2027-01-02T18:53:29Z"
    - cause: Surging
      phase: Draining
      since: "2027-01-02T18:53:31Z"
    waits:
    - cause: WaitingForLoadBalancers
      milliseconds: 2000
  message: '1 pod remaining. 1 waits for its replacement to be Ready: default/solo-7dc49658c6-2bf6r.'
  notes:
  - state: Surging
    uid: bd669b50-1913-4ba0-bd2b-0cf4a08f263a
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
  poolUID: 83f8c18a-196f-4105-bd39-1e96f48793c3
  reason: Evicting
  report:
    heartbeat: "2027-01-02T18:53:29Z"
    remaining:
      count: 1
      pods:
      - action: Evict
        name: solo-7dc49658c6-2bf6r
        namespace: default
        state: Surging
        uid: bd669b50-1913-4ba0-bd2b-0cf4a08f263a
    reporter: Agent
  slot:
    group: topology.kubernetes.io/zone
    pool: default
  startedAt: "2027-01-02T18:53:29Z"
  wait:
    since: "2027-01-02T18:53:29Z"
    until: "2027-01-02T19:53:29Z"
---
apiVersion: v1
data:
  ledger.json: '{"slots":{"broken-a96cc4e039":{"node":"broken","pool":"broken","group":"topology.kubernetes.io/zone"},"rolled-1-220fb8ff3f":{"node":"rolled-1","pool":"rolled","group":"topology.kubernetes.io/zone"},"surging-0d99dd400a":{"node":"surging","pool":"default","group":"topology.kubernetes.io/zone"}},"turns":{"topology.kubernetes.io/zone":{"domain":"","since":"2027-01-02T18:53:26Z"}}}'
kind: ConfigMap
metadata:
  name: nodedrain-slots
  namespace: nodedrain-system
  uid: f22d58cf-1349-4ae9-833a-69bd3bfc715a
