---
# Generated from manifests/crds/nodedrain.dev_drainrequests.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  labels:
    app.kubernetes.io/part-of: nodedrain
  name: drainrequests.nodedrain.dev
spec:
  group: nodedrain.dev
  names:
    kind: DrainRequest
    listKind: DrainRequestList
    plural: drainrequests
    singular: drainrequest
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
    - jsonPath: .status.succeeded
      name: Done
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .spec.reason
      name: Why
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          DrainRequest asks for nodes to be emptied. The coordinator makes one NodeDrain for each node, and
          starts them as their pools allow. Deleting an unfinished request cancels it and restores its nodes;
          deleting a finished one changes no node.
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
            description: Which nodes to drain, and how.
            properties:
              acceptNodeChanges:
                description: Count a returned node, or its replacement, as healthy
                  although it has a new taint or fewer devices.
                type: boolean
              acceptUnconfirmed:
                description: |-
                  Count a node that is not Ready as drained although nothing confirms that its pods have stopped. Set
                  it only when you know that the machine is off.
                type: boolean
              acceptUnrecovered:
                description: |-
                  Free each slot without waiting for the moved workloads to be Ready elsewhere, or for a deleted node to
                  be replaced.

                  Recovery never waits for Jobs, for pods that can run only on a cordoned node, or for those below priority -10 that find no node. A
                  custom controller with no pod for a minute counts as deleted.
                type: boolean
              acknowledged:
                description: |-
                  Lets a pool that this request's failure halted go on. It covers the failures so far: the
                  coordinator clears it before it records another.
                type: boolean
              actions:
                additionalProperties:
                  description: Action is what a drain does with a pod.
                  enum:
                  - Evict
                  - Delete
                  - Wait
                  - Skip
                  - Ask
                  type: string
                description: |-
                  The action for each kind of pod, such as {localStorage: Evict, unmanaged: Skip}. It comes before
                  the pool's rules and actions. The kinds are daemonSet, strictBudget, localStorage, unmanaged, job,
                  protected and other.
                maxProperties: 16
                type: object
                x-kubernetes-validations:
                - message: the kinds of pod are daemonSet, strictBudget, localStorage,
                    unmanaged, job, protected and other
                  rule: self.all(k, k in ['daemonSet', 'strictBudget', 'localStorage',
                    'unmanaged', 'job', 'protected', 'other'])
              cancel:
                description: Stop an unfinished request and restore its nodes. A Retire
                  can be cancelled after its end too.
                type: boolean
              completeBy:
                description: |-
                  When the nodes will be lost. The pool's limits hold while there is time. The nodes that are still queued start at once,
                  as with urgent, when half of the time is left, but no more than the timeout and no less than 5 minutes. From then on no
                  question holds a pod. Each pod that is still there at its last moment is deleted, past its PDB: that is this time, less
                  its grace period and 5 s. Replicas give up some of their grace to leave in turn.

                  Their last moments are spread until a quarter of the time is left, and those whose replacement has to wait for their end share the
                  time out. Where its PDB allows, a pod gets one eviction before the deletion. A pod whose action is Ask is evicted once the request
                  is rushed if it is a replica, and otherwise runs until it is late. A skipped pod stays.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              disableEviction:
                description: Turn every Evict into Delete, which bypasses PDBs, as
                  kubectl drain's flag does.
                type: boolean
              gracePeriodSeconds:
                description: Replaces each pod's own grace period, and the pool's
                  maxGracePeriod.
                format: int64
                maximum: 31536000
                minimum: 0
                type: integer
              mode:
                default: Drain
                description: |-
                  Drain empties the nodes and leaves them cordoned. Maintain empties each node, waits until its
                  NodeDrain has spec.release, and returns it to service before the next one starts. Retire taints
                  the nodes at once, and with a nodeSelector every later match too; it moves their services off in
                  turn, and lets their jobs finish. Immutable.

                  Maintain keeps autoscalers and NodeHealthCheck off the node, with their own annotations and label, and restores those afterwards.
                enum:
                - Drain
                - Maintain
                - Retire
                type: string
                x-kubernetes-validations:
                - message: mode is immutable; make another request
                  rule: self == oldSelf
              nodeSelector:
                description: |-
                  The nodes, by label. It is resolved once, and fails the request if it matches nothing. Immutable.

                  It may match 5,000 nodes. In a Retire it goes on adding the nodes that match later, until the request is cancelled or deleted.
                properties:
                  matchExpressions:
                    description: Requirements that must all hold.
                    items:
                      description: Requirement relates one label to a set of values.
                      properties:
                        key:
                          description: The label.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: How the label relates to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 5000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present with these values.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: keys must be label names, such as pool or example.com/pool
                      rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                        && k.indexOf('/') <= 253)
                type: object
                x-kubernetes-validations:
                - message: an empty nodeSelector would drain every node; name a label
                  rule: has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions)
                    && size(self.matchExpressions) > 0
                - message: nodeSelector is immutable; make another request
                  rule: self == oldSelf
              nodes:
                description: |-
                  The nodes, by name. A name that does not exist fails the request before anything is touched.
                  Immutable.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 5000
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: nodes is immutable; make another request
                  rule: self == oldSelf
              notBefore:
                description: |-
                  The nodes stay queued until then, with no timeout, and their pods' owners are told now. The pools' windows and limits
                  still apply afterwards. It may be moved or removed.

                  Nodes with jobs are closed ahead by the median of the longest job seen on each.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              outside:
                description: Written by the coordinator, on the request with which
                  it follows another program's drain.
                properties:
                  asked:
                    additionalProperties:
                      description: AskedPod is a pod that another program has asked
                        to evict.
                      properties:
                        since:
                          description: When it first did. maxHold counts from then.
                          format: date-time
                          pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                          type: string
                      required:
                      - since
                      type: object
                    description: When it first asked to evict each pod, by the pod's
                      UID. Only the webhook sees that.
                    maxProperties: 2000
                    type: object
                  by:
                    description: The program, as far as the node's taint or the field
                      manager of its cordon tells.
                    maxLength: 253
                    type: string
                  lastAskedAt:
                    description: When it last asked to evict any, to within 20 s.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                required:
                - by
                type: object
              podActions:
                additionalProperties:
                  description: Action is what a drain does with a pod.
                  enum:
                  - Evict
                  - Delete
                  - Wait
                  - Skip
                  - Ask
                  type: string
                description: The action for single pods, by UID. It decides outright,
                  and Delete also removes a pod that could not come back.
                maxProperties: 5000
                type: object
                x-kubernetes-validations:
                - message: keys must be pod UIDs, not names
                  rule: self.all(k, k.matches('^[0-9a-f-]{36}$'))
              podResource:
                description: |-
                  Like podSelector, for the pods that request this resource, such as nvidia.com/gpu. For a name with a domain, every pod
                  with a ResourceClaim counts too. With both fields, a pod has to match both. If none of the nodes has the resource, the
                  request fails before anything is touched. Immutable.

                  A node has it if its allocatable lists it or a pod requests it. A pod's claim or an earlier drain counts too, unless a node lists
                  a similar name.
                maxLength: 317
                type: string
                x-kubernetes-validations:
                - message: podResource must be the name of one resource, such as nvidia.com/gpu
                  rule: self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$')
                - message: podResource is immutable; make another request
                  rule: self == oldSelf
              podSelector:
                description: |-
                  Only these pods leave; the others stay, as exceptions, and the Node does not say Drained. Their PDBs are not asked, so
                  do not reboot such a node. For the modes Drain and Maintain. Immutable.
                properties:
                  matchExpressions:
                    description: Requirements that must all hold.
                    items:
                      description: Requirement relates one label to a set of values.
                      properties:
                        key:
                          description: The label.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: How the label relates to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 5000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present with these values.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: keys must be label names, such as pool or example.com/pool
                      rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                        && k.indexOf('/') <= 253)
                type: object
                x-kubernetes-validations:
                - message: podSelector is immutable; make another request
                  rule: self == oldSelf
              priority:
                description: Requests with a higher priority start first.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              reason:
                description: Why the nodes are drained, for people. It appears in
                  Events.
                maxLength: 1024
                type: string
              skipWaitForDeleteSeconds:
                description: |-
                  A deleted pod that is still there this long after its grace period stays as an exception, although it may still run.
                  With 0, the drain waits for it.
                format: int64
                maximum: 31536000
                minimum: 0
                type: integer
              surge:
                description: Replaces the pool's surge.
                enum:
                - Never
                - WhenNeeded
                - Always
                type: string
              timeout:
                description: Replaces the pool's timeout. "0s" means no limit, which
                  is the default for mode Retire.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              together:
                description: |-
                  Start all of the nodes at once, across pools and domains, and past maxUnavailable and steps. The request waits until no
                  other node is out, and holds back other routine drains meanwhile. It obeys pauses, windows, gates, DrainPolicies and
                  PDBs, and control-plane nodes still go one at a time. Immutable.
                type: boolean
              urgent:
                description: |-
                  Start at once, past every limit, pause, halt, window and gate. PDBs still hold, and
                  control-plane nodes still go one at a time.
                type: boolean
              waitForRoom:
                description: Replaces the pool's waitForRoom. Without it, mode Retire
                  waits for room however long that takes.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
            type: object
            x-kubernetes-validations:
            - message: give exactly one of nodes and nodeSelector
              rule: has(self.nodes) != has(self.nodeSelector)
            - message: nodes, nodeSelector and podSelector are immutable; make another
                request
              rule: has(self.nodes) == has(oldSelf.nodes) && has(self.podSelector)
                == has(oldSelf.podSelector)
            - message: podResource is immutable; make another request
              rule: has(self.podResource) == has(oldSelf.podResource)
            - message: podSelector and podResource are for the modes Drain and Maintain
                only
              rule: '!has(self.podSelector) && !has(self.podResource) || self.mode
                != ''Retire'''
            - message: notBefore must be before completeBy
              rule: '!has(self.notBefore) || !has(self.completeBy) || self.notBefore
                < self.completeBy'
            - message: together is immutable; make another request
              rule: (has(self.together) && self.together) == (has(oldSelf.together)
                && oldSelf.together)
            - message: together is for the modes Drain and Maintain only
              rule: '!has(self.together) || !self.together || self.mode != ''Retire'''
          status:
            default:
              observedGeneration: -1
            description: Where the request stands.
            properties:
              cancelled:
                description: How many were cancelled.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              conditions:
                description: Ready, Reconciling, Stalled, Progressing, Drained while
                  every node is, and Degraded while one of the request's drains is.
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
              failed:
                description: How many failed.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              finishedAt:
                description: When the request finished.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              message:
                description: Why the request is in this phase, for people.
                type: string
              nodes:
                description: How many nodes the request covers.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              observedGeneration:
                description: The generation of the spec that this status describes.
                  It is -1 until the coordinator has seen the request.
                format: int64
                type: integer
              phase:
                description: |-
                  Pending until a node starts, then InProgress. Once every node has reached its end: Failed if one
                  failed, else Cancelled if one was, else Succeeded.
                type: string
              reason:
                description: Why the request is in this phase, as one word.
                type: string
              succeeded:
                description: How many of them have reached the end that the mode asks
                  for.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              targets:
                description: The nodes that the request resolved to, kept until each
                  has its NodeDrain.
                items:
                  description: Target is one node of a request.
                  properties:
                    late:
                      description: Whether the node came to match a Retire's selector
                        after the request was made.
                      type: boolean
                    name:
                      description: The Node's name.
                      type: string
                    uid:
                      description: The Node's UID. A later Node of the same name is
                        another node.
                      type: string
                  required:
                  - name
                  - uid
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: spec.completeBy is in the past; check its time zone
          rule: '!has(self.spec.completeBy) || has(oldSelf.spec.completeBy) && oldSelf.spec.completeBy
            == self.spec.completeBy || !has(oldSelf.status) || !has(oldSelf.status.conditions)
            || oldSelf.status.conditions.all(c, c.lastTransitionTime - duration(''1m'')
            <= self.spec.completeBy)'
    served: true
    storage: true
    subresources:
      status: {}
