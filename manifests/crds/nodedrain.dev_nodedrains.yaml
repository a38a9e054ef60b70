---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: nodedrains.nodedrain.dev
spec:
  group: nodedrain.dev
  names:
    kind: NodeDrain
    listKind: NodeDrainList
    plural: nodedrains
    singular: nodedrain
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.nodeName
      name: Node
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].status
      name: Degraded
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.request
      name: Request
      priority: 1
      type: string
    - jsonPath: .status.pool
      name: Pool
      priority: 1
      type: string
    - jsonPath: .status.domain
      name: Domain
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          NodeDrain is one node's part in one DrainRequest. The coordinator creates it. Its status always says
          what the drain is waiting for.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Which node, for which request.
            properties:
              acceptNodeChanges:
                description: The request's acceptNodeChanges, for this node alone.
                type: boolean
              acceptUnconfirmed:
                description: The request's acceptUnconfirmed, for this node alone.
                type: boolean
              acceptUnrecovered:
                description: The request's acceptUnrecovered, for this node alone.
                type: boolean
              cancel:
                description: Stop this node's drain and restore the node. The request's
                  other nodes go on.
                type: boolean
              fail:
                description: |-
                  Say that the node's maintenance has failed, and why. The node stays cordoned and keeps its slot, and
                  its pool halts. For mode Maintain.
                maxLength: 512
                type: string
              late:
                description: Whether the node came to match a Retire's selector after
                  the request was made.
                type: boolean
              mode:
                description: The request's mode.
                enum:
                - Drain
                - Maintain
                - Retire
                type: string
              nodeName:
                description: The Node's name.
                maxLength: 253
                minLength: 1
                type: string
              nodeUID:
                description: The Node's UID.
                maxLength: 64
                type: string
              release:
                description: Hand the node back. Before the node is drained, this
                  cancels its drain.
                type: boolean
              request:
                description: The DrainRequest's name.
                maxLength: 253
                minLength: 1
                type: string
              retry:
                description: |-
                  Put the node back in its pool's roll, after this drain for a revision was cancelled or timed out. The node gets a new drain, and this
                  one stays on record. "kubectl nodedrain resume" sets it.
                type: boolean
            required:
            - mode
            - nodeName
            - nodeUID
            - request
            type: object
            x-kubernetes-validations:
            - message: nodeName, nodeUID, request and mode are immutable
              rule: self.nodeName == oldSelf.nodeName && self.nodeUID == oldSelf.nodeUID
                && self.request == oldSelf.request && self.mode == oldSelf.mode
          status:
            description: Where the drain stands, and why.
            properties:
              acknowledged:
                description: Whether this drain's failure has been acknowledged.
                type: boolean
              baseline:
                description: What was there before the drain, and has to come back.
                  Once the slot is freed, only an updated node's baseline.node is
                  left.
                properties:
                  awaitedStep:
                    description: Whether the node has been empty while it waited for
                      its roll's step, or for a slot after its jobs. That may take
                      days, so it has no deadline from then on.
                    type: boolean
                  boot:
                    description: What tells the statuses of the node's own pods from
                      before a reboot from later ones.
                    properties:
                      id:
                        description: The node's boot ID, as last seen.
                        type: string
                      lastReady:
                        description: When the last of the node's own Ready pods became
                          so, by the node's clock.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      lastReadyBefore:
                        description: What lastReady was before that. A pod that became
                          Ready no later has a status from before the reboot.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      rebootedAt:
                        description: When the boot ID was last seen to change.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                    required:
                    - id
                    type: object
                  daemonSets:
                    description: The DaemonSets whose pods were Ready on the node.
                    items:
                      description: |-
                        UID is a type that holds unique ID values, including UUIDs.  Because we
                        don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                        intent and helps make sure that UIDs and names do not get conflated.
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  emptyAt:
                    description: When the node was seen empty while a workload that
                      tolerates the cordon could still come back.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  newestNode:
                    description: When the newest node of its pool was created, for
                      a Maintain. A later one may be the node's replacement.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  node:
                    description: What the node itself was like.
                    properties:
                      devices:
                        additionalProperties:
                          format: int64
                          type: integer
                        description: How many it had of each extended resource, such
                          as nvidia.com/gpu.
                        type: object
                      taints:
                        description: The keys of its taints that kept pods away.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  notReady:
                    description: Whether the node was not Ready to begin with.
                    type: boolean
                  notice:
                    description: The request's completeBy, and since when the drain
                      has worked towards it. Replicas share out the time between the
                      two.
                    properties:
                      completeBy:
                        description: When the node will be lost.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      since:
                        description: The start of the drain, unless the request got
                          this completeBy later.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                    required:
                    - completeBy
                    - since
                    type: object
                  readyNodes:
                    description: |-
                      How many Ready nodes the pool had, counting those that were down for other drains. If the node is
                      deleted during its maintenance, the slot is held until there are as many again. It is absent for an
                      autoscaler's node, which is replaced only if pods need that.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  staticPods:
                    description: The static pods that were Ready on the node, as namespace/name.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  triggered:
                    description: Whether the node matched a trigger to begin with.
                    type: boolean
                  volumes:
                    description: The PersistentVolumes of the pods that have to leave.
                      The node is not drained while one is attached.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  warmUps:
                    description: The time that the drain has given replacements to
                      warm up.
                    properties:
                      pods:
                        description: The replacements that it was given to. One that
                          restarts gets no more.
                        items:
                          description: |-
                            UID is a type that holds unique ID values, including UUIDs.  Because we
                            don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                            intent and helps make sure that UIDs and names do not get conflated.
                          type: string
                        maxItems: 256
                        type: array
                        x-kubernetes-list-type: atomic
                      seconds:
                        description: How much in all. After 4 hours, or the pool's
                          maxTeamDelay if that is shorter, the drain waits for no
                          more warm-ups.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      until:
                        description: When the latest of them ends.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                    required:
                    - seconds
                    - until
                    type: object
                  workloads:
                    description: The workloads whose pods the drain moves.
                    items:
                      description: MovedWorkload is a controller with pods that have
                        to leave the node.
                      properties:
                        apiVersion:
                          description: The controller's API version.
                          type: string
                        awaitedWarmUp:
                          description: Whether a surged pod has waited for its replacement's
                            warmUp. It then goes on waiting if the replacement restarts.
                          type: boolean
                        budget:
                          description: The PodDisruptionBudget that selects its pods,
                            if there is just one.
                          type: string
                        failedSurge:
                          description: The last surge that was given up.
                          properties:
                            at:
                              description: When the surge was undone.
                              format: date-time
                              pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                              type: string
                            message:
                              description: Why not.
                              type: string
                          required:
                          - at
                          - message
                          type: object
                        keptAt:
                          description: When its last Ready pod began to wait for a
                            sibling's replacement.
                          format: date-time
                          pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                          type: string
                        kind:
                          description: The controller's kind. For a ReplicaSet that
                            belongs to a Deployment, the Deployment stands here.
                          type: string
                        name:
                          description: The controller's name.
                          type: string
                        namespace:
                          description: The controller's namespace.
                          type: string
                        pods:
                          description: Its pods that the drain may remove.
                          items:
                            description: |-
                              UID is a type that holds unique ID values, including UUIDs.  Because we
                              don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                              intent and helps make sure that UIDs and names do not get conflated.
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        ready:
                          description: How many of its pods were Ready, on any node.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        replaced:
                          description: |-
                            Whether a custom controller has been seen to replace those pods. If it has fewer pods after that, it
                            has scaled down.
                          type: boolean
                        returns:
                          description: How many of its new pods landed on the node
                            after the cordon, and were removed in turn.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        roomAskedAt:
                          description: When its pods began to wait for room on another
                            node.
                          format: date-time
                          pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                          type: string
                        template:
                          description: |-
                            The hash of the template that its first pod here was made from, if its controller gives one. It is left out if that pod was
                            still starting, and so had yet to show whether the template works.
                          type: string
                        toleratesCordon:
                          description: Whether its pods tolerate a cordon.
                          type: boolean
                        uid:
                          description: The controller's UID.
                          type: string
                        wasFailing:
                          description: Whether one of its pods here was failing, or
                            had just been restarted. A roll does not blame its update
                            for more of that.
                          type: boolean
                      required:
                      - apiVersion
                      - kind
                      - name
                      - namespace
                      - ready
                      - uid
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              closing:
                description: Whether the node was closed to new pods while it was
                  queued.
                properties:
                  excessSince:
                    description: Since when more capacity has been idle on the pool's
                      closed nodes than maxUnavailable allows. After a minute, this
                      node is opened.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  futile:
                    description: Whether a job has landed on the node all the same.
                      It then takes a slot, and is cordoned.
                    type: boolean
                  gangs:
                    description: The gangs that have had a pod here since then.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  jobs:
                    description: The first three jobs that it waits for.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  reopened:
                    description: Whether the node has been opened to give its capacity
                      back. It counts as at least half idle from then on.
                    type: boolean
                  since:
                    description: Since when the node has been closed. maxWait counts
                      from then. It is absent once the node has been opened again.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                type: object
              conditions:
                description: Progressing, Degraded and Drained, and NodeChangeRefused
                  if that has happened.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deadline:
                description: startedAt plus the timeout and throttledSeconds. It moves
                  when the timeout is edited, and is absent without one.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              domain:
                description: The node's failure domain. It is fixed once the drain
                  starts.
                type: string
              drainedAt:
                description: When the node was first drained.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              error:
                description: An error that keeps the drain from going on. It raises
                  Degraded once it has lasted a minute.
                properties:
                  inCluster:
                    description: Whether the fault is in a moved workload or in the
                      node, and not in nodedrain or its installation.
                    type: boolean
                  message:
                    description: What went wrong.
                    type: string
                  since:
                    description: When it was first seen.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                required:
                - message
                - since
                type: object
              exceptions:
                description: The pods that stay on a drained node by choice.
                properties:
                  count:
                    description: How many pods there are.
                    format: int32
                    maximum: 1000000
                    minimum: 0
                    type: integer
                  pods:
                    description: The first 128.
                    items:
                      description: PodEntry is one pod, and what the drain does with
                        it.
                      properties:
                        action:
                          description: What the drain does with the pod.
                          enum:
                          - Evict
                          - Delete
                          - Wait
                          - Skip
                          - Ask
                          type: string
                        name:
                          description: The pod's name.
                          maxLength: 253
                          type: string
                        namespace:
                          description: The pod's namespace.
                          maxLength: 63
                          type: string
                        state:
                          description: What the pod is waiting for, or why it stays.
                          maxLength: 64
                          type: string
                        uid:
                          description: The pod's UID, as a key for the request's podActions.
                          maxLength: 64
                          type: string
                      required:
                      - action
                      - name
                      - namespace
                      - state
                      - uid
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - count
                type: object
              finishedAt:
                description: When the drain finished.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              healthySince:
                description: Since when a returned node has been healthy, while it
                  soaks.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              history:
                description: What has happened so far, and where the time went.
                properties:
                  current:
                    description: What the drain is waiting for now.
                    properties:
                      for:
                        description: Up to 16 things.
                        items:
                          description: Awaited is one thing that a drain waits for.
                            Its subject is a PDB, a DrainPolicy, a workload or a pod,
                            or absent.
                          properties:
                            because:
                              description: For a DrainPolicy, the reason of its freeze.
                              type: string
                            cause:
                              description: A pod's state, such as WaitsForBudget,
                                or a drain's reason, such as WaitingForSlot.
                              type: string
                            kind:
                              description: Its kind.
                              type: string
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace.
                              type: string
                          required:
                          - cause
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      since:
                        description: When it began.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                    required:
                    - for
                    - since
                    type: object
                  deleted:
                    description: The pods that were deleted instead of evicted, and
                      so without regard to their PDBs. It lists the first 16.
                    properties:
                      count:
                        description: How many pods there are.
                        format: int32
                        maximum: 1000000
                        minimum: 0
                        type: integer
                      pods:
                        description: The first 128.
                        items:
                          description: PodEntry is one pod, and what the drain does
                            with it.
                          properties:
                            action:
                              description: What the drain does with the pod.
                              enum:
                              - Evict
                              - Delete
                              - Wait
                              - Skip
                              - Ask
                              type: string
                            name:
                              description: The pod's name.
                              maxLength: 253
                              type: string
                            namespace:
                              description: The pod's namespace.
                              maxLength: 63
                              type: string
                            state:
                              description: What the pod is waiting for, or why it
                                stays.
                              maxLength: 64
                              type: string
                            uid:
                              description: The pod's UID, as a key for the request's
                                podActions.
                              maxLength: 64
                              type: string
                          required:
                          - action
                          - name
                          - namespace
                          - state
                          - uid
                          type: object
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - count
                    type: object
                  exceptions:
                    description: The pods that stayed on the drained node by choice.
                      It lists the first 16.
                    properties:
                      count:
                        description: How many pods there are.
                        format: int32
                        maximum: 1000000
                        minimum: 0
                        type: integer
                      pods:
                        description: The first 128.
                        items:
                          description: PodEntry is one pod, and what the drain does
                            with it.
                          properties:
                            action:
                              description: What the drain does with the pod.
                              enum:
                              - Evict
                              - Delete
                              - Wait
                              - Skip
                              - Ask
                              type: string
                            name:
                              description: The pod's name.
                              maxLength: 253
                              type: string
                            namespace:
                              description: The pod's namespace.
                              maxLength: 63
                              type: string
                            state:
                              description: What the pod is waiting for, or why it
                                stays.
                              maxLength: 64
                              type: string
                            uid:
                              description: The pod's UID, as a key for the request's
                                podActions.
                              maxLength: 64
                              type: string
                          required:
                          - action
                          - name
                          - namespace
                          - state
                          - uid
                          type: object
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - count
                    type: object
                  moved:
                    description: The first 256 workloads whose pods have left.
                    items:
                      description: MovedPods counts a workload's pods that have left
                        the node.
                      properties:
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace.
                          type: string
                        pods:
                          description: How many.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      required:
                      - pods
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  timeline:
                    description: |-
                      When each phase began, and each change in what the drain mainly waited for. Past 32 entries, the shortest stretch
                      within a phase goes to the one before it.
                    items:
                      description: Stretch is a part of a drain. It lasts until the
                        next one begins.
                      properties:
                        cause:
                          description: What the drain mainly waited for. Absent once
                            it waits for nothing.
                          type: string
                        phase:
                          description: The drain's phase.
                          type: string
                        since:
                          description: When it began.
                          format: date-time
                          pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                          type: string
                      required:
                      - phase
                      - since
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  waits:
                    description: |-
                      The time spent so far, up to the start of current, longest first. Things that are waited for together share the time evenly.
                      Past 32 entries, the shortest lose their subjects.
                    items:
                      description: WaitTotal is the time spent on one thing.
                      properties:
                        because:
                          description: For a DrainPolicy, the reason of its freeze.
                          type: string
                        cause:
                          description: A pod's state, such as WaitsForBudget, or a
                            drain's reason, such as WaitingForSlot.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        milliseconds:
                          description: The time in all.
                          format: int64
                          type: integer
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace.
                          type: string
                      required:
                      - cause
                      - milliseconds
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              hooks:
                description: The latest attempt at each of the pool's hooks.
                items:
                  description: HookRun is the latest attempt at one of a drain's hooks.
                  properties:
                    cronJob:
                      description: The CronJob that the Job is made from.
                      type: string
                    hook:
                      description: beforeDrain, update, beforeReturn or afterReturn.
                      type: string
                    job:
                      description: The Job, in the namespace nodedrain-hooks.
                      type: string
                    message:
                      description: Why it does not get on, has failed or was skipped.
                      type: string
                    output:
                      description: The end of what its last failed container printed.
                      type: string
                    retries:
                      description: How many attempts came before this one.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    revision:
                      description: The Job's REVISION.
                      type: string
                    state:
                      description: Pending, Starting or Running, and then Succeeded,
                        Failed or Skipped.
                      type: string
                  required:
                  - hook
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              longestJobSeconds:
                description: How long the longest job has run that was seen on the
                  node while the drain waited for its notBefore, rounded up.
                format: int64
                maximum: 1000000000
                minimum: 0
                type: integer
              message:
                description: Why the drain is in this phase, for people.
                type: string
              notes:
                description: What the coordinator knows about single pods that cannot
                  be seen from the node.
                items:
                  description: PodNote is a pod's state where it depends on more than
                    the node's own pods and their PDBs.
                  properties:
                    action:
                      description: 'For a Job''s pod that cannot start: Evict if the
                        Job would try again, and otherwise Wait.'
                      enum:
                      - Evict
                      - Delete
                      - Wait
                      - Skip
                      - Ask
                      type: string
                    finding:
                      description: The finding that the message is the text of, if
                        it is one.
                      maxLength: 64
                      type: string
                    message:
                      description: More about it, such as a webhook's own words.
                      type: string
                    remedy:
                      description: What to do about the finding.
                      type: string
                    state:
                      description: What the pod is waiting for, or why it stays. Absent
                        where the note only adds a finding.
                      maxLength: 64
                      type: string
                    uid:
                      description: The pod's UID.
                      type: string
                  required:
                  - uid
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              outlook:
                description: |-
                  While queued: Clear if there is nothing to wait for, Slow if a job or a blocker will delay the
                  drain, Held if it needs a decision first.
                type: string
              outside:
                description: 'For another program''s drain: which of its evictions
                  may pass.'
                properties:
                  cleared:
                    description: The pods whose next eviction the webhook lets through.
                    items:
                      description: |-
                        UID is a type that holds unique ID values, including UUIDs.  Because we
                        don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                        intent and helps make sure that UIDs and names do not get conflated.
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  idleSince:
                    description: Since when no pod has been leaving the node.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  lastAskedAt:
                    description: The request's outside.lastAskedAt, as the leader
                      last saw it. The webhook holds nothing while this lags by over
                      30 s.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                type: object
              phase:
                description: Queued, Draining, Drained, Returning, and then Completed,
                  Cancelled or Failed.
                type: string
              pool:
                description: The node's pool. It is fixed once the drain starts.
                type: string
              poolSpec:
                description: |-
                  That pool's settings, from the drain's start until it has nothing left to do. They apply if the pool is deleted
                  or renamed meanwhile, but for onTimeout: Force.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              poolUID:
                description: That pool's UID, for as long as there is a poolSpec.
                  It tells the pool default from the blank one that follows its deletion.
                maxLength: 64
                type: string
              previousRevision:
                description: The revision that the node ran when it was cordoned,
                  without its round.
                type: string
              reason:
                description: Why the drain is in this phase, as one word.
                type: string
              report:
                description: What the node's agent sees.
                properties:
                  exceptions:
                    description: The pods that stay by choice.
                    properties:
                      count:
                        description: How many pods there are.
                        format: int32
                        maximum: 1000000
                        minimum: 0
                        type: integer
                      pods:
                        description: The first 128.
                        items:
                          description: PodEntry is one pod, and what the drain does
                            with it.
                          properties:
                            action:
                              description: What the drain does with the pod.
                              enum:
                              - Evict
                              - Delete
                              - Wait
                              - Skip
                              - Ask
                              type: string
                            name:
                              description: The pod's name.
                              maxLength: 253
                              type: string
                            namespace:
                              description: The pod's namespace.
                              maxLength: 63
                              type: string
                            state:
                              description: What the pod is waiting for, or why it
                                stays.
                              maxLength: 64
                              type: string
                            uid:
                              description: The pod's UID, as a key for the request's
                                podActions.
                              maxLength: 64
                              type: string
                          required:
                          - action
                          - name
                          - namespace
                          - state
                          - uid
                          type: object
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - count
                    type: object
                  findingCount:
                    description: How many findings there are, including those past
                      the first 20.
                    format: int32
                    maximum: 1000000
                    minimum: 0
                    type: integer
                  findings:
                    description: What stands in the way, or may; blockers first.
                    items:
                      description: Finding is one cause that stands in a drain's way,
                        or may, with its remedy.
                      properties:
                        command:
                          description: A command that applies the remedy, where there
                            is one.
                          maxLength: 1024
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 1024
                          type: string
                        podCount:
                          description: How many pods it affects.
                          format: int32
                          maximum: 1000000
                          minimum: 0
                          type: integer
                        pods:
                          description: The pods that it affects, as namespace/name.
                            A status lists the first 10.
                          items:
                            maxLength: 317
                            type: string
                          maxItems: 10
                          type: array
                          x-kubernetes-list-type: atomic
                        reason:
                          description: The cause, as one word.
                          maxLength: 64
                          type: string
                        remedy:
                          description: What to do about it.
                          maxLength: 1024
                          type: string
                        severity:
                          description: |-
                            Blocker: the drain cannot finish until something changes. Question: it needs a decision. Risk: it
                            can finish, but someone may be surprised.
                          enum:
                          - Blocker
                          - Question
                          - Risk
                          type: string
                        subject:
                          description: The PDB, workload or kind of pod that the finding
                            is about.
                          maxLength: 512
                          type: string
                      required:
                      - message
                      - podCount
                      - reason
                      - remedy
                      - severity
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  heartbeat:
                    description: |-
                      When the report was last written, by the reporter's clock. A report is not written again while it stays the same, so
                      an old time does not mean that the reporter has stopped.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  remaining:
                    description: The pods that still have to leave.
                    properties:
                      count:
                        description: How many pods there are.
                        format: int32
                        maximum: 1000000
                        minimum: 0
                        type: integer
                      pods:
                        description: The first 128.
                        items:
                          description: PodEntry is one pod, and what the drain does
                            with it.
                          properties:
                            action:
                              description: What the drain does with the pod.
                              enum:
                              - Evict
                              - Delete
                              - Wait
                              - Skip
                              - Ask
                              type: string
                            name:
                              description: The pod's name.
                              maxLength: 253
                              type: string
                            namespace:
                              description: The pod's namespace.
                              maxLength: 63
                              type: string
                            state:
                              description: What the pod is waiting for, or why it
                                stays.
                              maxLength: 64
                              type: string
                            uid:
                              description: The pod's UID, as a key for the request's
                                podActions.
                              maxLength: 64
                              type: string
                          required:
                          - action
                          - name
                          - namespace
                          - state
                          - uid
                          type: object
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - count
                    type: object
                  reporter:
                    description: Agent, or Coordinator where that reports in the agent's
                      place.
                    enum:
                    - Agent
                    - Coordinator
                    type: string
                  update:
                    description: How far the agent has got with updating or rebooting
                      its host.
                    properties:
                      attempts:
                        description: How often apply has been started. It is more
                          than once where the agent was killed in between.
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                      bootID:
                        description: The node's boot ID before the update. A reboot
                          counts when that has changed.
                        maxLength: 128
                        type: string
                      message:
                        description: Why it failed.
                        maxLength: 512
                        type: string
                      output:
                        description: The end of what the last command printed.
                        maxLength: 4096
                        type: string
                      revision:
                        description: The revision that it is about. Absent for a reboot
                          that a sentinel asked for.
                        maxLength: 63
                        type: string
                      since:
                        description: When the state began, by the agent's clock.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      state:
                        description: Checking, Needed, Applying, Rebooting, Succeeded
                          or Failed.
                        enum:
                        - Checking
                        - Needed
                        - Applying
                        - Rebooting
                        - Succeeded
                        - Failed
                        type: string
                    required:
                    - since
                    - state
                    type: object
                required:
                - heartbeat
                - remaining
                - reporter
                type: object
              revisedBy:
                description: Who set the revision that the node is drained for. It
                  is not the request's maker if the revision was changed in mid-roll.
                type: string
              revision:
                description: |-
                  The revision that the node is drained for, if its pool's revision brought the drain about. The
                  agent's hook gets it as an argument, so it is held to the pool's rule.
                pattern: ^[A-Za-z0-9._][A-Za-z0-9._+-]{0,62}$
                type: string
              slot:
                description: The drain's slot, while it holds one. The node counts
                  against its pool's limits until then.
                properties:
                  controlPlane:
                    description: Whether the node belongs to the control plane.
                    type: boolean
                  domain:
                    description: The failure domain that the slot makes active.
                    type: string
                  group:
                    description: Names the pools that take turns by domain together.
                      Absent unless the policy is OneDomain.
                    type: string
                  pool:
                    description: The pool whose maxUnavailable the slot uses.
                    type: string
                  repair:
                    description: Whether the drain takes a broken node off a revision
                      that has been withdrawn. Only other repairs count against it.
                    type: boolean
                required:
                - pool
                type: object
              startedAt:
                description: When the node was cordoned.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              teams:
                description: How DrainPolicies have held the drain.
                properties:
                  inParts:
                    description: Whether the node is emptied in parts, because its
                      teams' windows do not overlap. The pods of those policies then
                      stay for now.
                    type: boolean
                  policies:
                    description: The policies that hold it now, or did last, as namespace/name.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  since:
                    description: When one first did. The pool's maxTeamDelay counts
                      from then.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                required:
                - since
                type: object
              throttledSeconds:
                description: The time added to the timeout because evictions waited
                  for the coordinator's --eviction-rate. It grows in steps of 10.
                format: int64
                maximum: 1000000000
                minimum: 0
                type: integer
              updated:
                description: Whether the node has come to run that revision.
                type: boolean
              wait:
                description: The current wait, if it is one that the timeout applies
                  to.
                properties:
                  since:
                    description: When it began.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  until:
                    description: When it will have lasted too long. Absent without
                      a timeout.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                required:
                - since
                type: object
              yieldedTo:
                description: The NodeDrain for which this one gives its node back,
                  to end a deadlock. It starts again once that one is done.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
