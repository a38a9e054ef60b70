---
# Generated from manifests/crds/nodedrain.dev_drainpools.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  labels:
    app.kubernetes.io/part-of: nodedrain
  name: drainpools.nodedrain.dev
spec:
  group: nodedrain.dev
  names:
    kind: DrainPool
    listKind: DrainPoolList
    plural: drainpools
    singular: drainpool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.revision
      name: Revision
      type: string
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.queued
      name: Queued
      type: integer
    - jsonPath: .status.draining
      name: Draining
      type: integer
    - jsonPath: .status.degraded
      name: Degraded
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          DrainPool says how a set of nodes is drained: how many at once, in which order, what happens to
          their pods, and how long a drain may take before it raises an alarm. The pool named "default" takes
          every node that no other pool selects.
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
            default: {}
            description: How the pool's nodes are drained.
            properties:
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
                  The action for each kind of pod, such as {localStorage: Evict}. The kinds and their defaults are
                  daemonSet (Skip), strictBudget (Evict), localStorage (Ask), unmanaged (Ask; Wait in a Retire), job (Wait),
                  protected (Wait where that can end, else Ask) and other (Evict).

                  For strictBudget, Delete waits until a PDB has been broken for 3 minutes, or has overlapped with another for 30 s, since a rollout
                  can cause either for a moment. Evicting a DaemonSet's pod only restarts it. Static and finished pods never hold a drain.
                maxProperties: 16
                type: object
                x-kubernetes-validations:
                - message: the kinds of pod are daemonSet, strictBudget, localStorage,
                    unmanaged, job, protected and other
                  rule: self.all(k, k in ['daemonSet', 'strictBudget', 'localStorage',
                    'unmanaged', 'job', 'protected', 'other'])
              after:
                description: |-
                  The pools that must be Updated for this pool's revision to roll. So must those that they come after.

                  It holds only drains for a revision that have not started, with no timeout. A pool that bakes, is paused after a step or has
                  regressed is not Updated. If an earlier pool has another revision, this one waits 5 s in case that is about to change too. After
                  that, an earlier pool that runs its own revision holds nothing back.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              closeAhead:
                anyOf:
                - type: integer
                - type: string
                default: 100%
                description: |-
                  How many queued nodes may be closed to new pods while their jobs finish, so that they wait without a slot: a number, or a
                  percentage, which is rounded down but is at least 1. The capacity that is idle on them stays within maxUnavailable. With 0, each
                  node waits for its jobs in its slot, and a gang's nodes do not go together.

                  A node is full, and so free to close, if it has no room for another pod like one of its own. If the idle capacity stays above the
                  bound for a minute, nodes are opened again, and so is one that a Pending service's pod would fit on. A closed gate opens none. A
                  node is not closed if it has a blocker or a question, is a control-plane node, lies beyond the next bake or pause, or is in a pool
                  with windows and has no deadline inside this one. A job that has run for an hour, or for the timeout if that is less, no longer
                  holds its domain's turn. A cordoned node that waits only for jobs gives up its slot when another drain wants it.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 0, or a percentage from 0% to 100%
                  rule: 'type(self) == int ? self >= 0 && self <= 1000000 : size(self)
                    <= 7 && self.matches(''^(([1-9]?[0-9]|100)%|0|[1-9][0-9]{0,5})$'')'
              countOutsideFailures:
                default: true
                description: |-
                  Whether nodes that are NotReady, that match a trigger, or that someone else cordoned use up maxUnavailable, and
                  hold their failure domain's turn while a workload misses them. Those with the label nodedrain.dev/parked=true never do.

                  Nor do nodes that nodedrain has drained, or that an autoscaler is removing; but a drained node that matches a trigger does. They
                  hold back no trigger's drain, no repair, and no drain of a node that is itself out of service. A workload misses a node if a pod
                  on it has no replacement, or if a pod that is confined to its domain finds no node. A parked control-plane node that is down still
                  holds back the others.
                type: boolean
              failureDomain:
                default: {}
                description: |-
                  How drains are spread over zones, racks or other failure domains.

                  A domain keeps its turn until a node in another starts. A request that is made more than a minute into the turn waits behind older
                  ones that could start elsewhere.
                properties:
                  label:
                    default: topology.kubernetes.io/zone
                    description: |-
                      The node label whose value names the domain. Nodes without it share one domain. If it is not the
                      default, and none of the pool's nodes has it, no drain starts unless it is urgent.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    type: string
                  policy:
                    default: OneDomain
                    description: |-
                      OneDomain drains in one domain at a time. OnePerDomain drains at most one node in each domain.
                      None ignores domains. maxUnavailable holds in every case.
                    enum:
                    - OneDomain
                    - OnePerDomain
                    - None
                    type: string
                  scope:
                    default: Cluster
                    description: |-
                      Cluster makes OneDomain hold across all pools with this label, policy and scope. Pool makes it
                      hold within this pool alone.
                    enum:
                    - Cluster
                    - Pool
                    type: string
                type: object
              freezes:
                description: No drain starts during one of these, as outside the windows.
                items:
                  description: Freeze is one stretch of time in which no routine drain
                    starts, even if a window is open.
                  properties:
                    from:
                      description: When it begins, such as 2027-11-24T00:00:00Z. Without
                        it, it has begun.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                    reason:
                      description: Why, for people. Statuses and Events quote it.
                      maxLength: 128
                      type: string
                    until:
                      description: When it ends.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                  required:
                  - until
                  type: object
                  x-kubernetes-validations:
                  - message: a freeze's from must be before its until
                    rule: '!has(self.from) || self.from < self.until'
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              gate:
                description: |-
                  A PromQL query. Nothing starts while it returns a series or a warning, or cannot be answered. It needs the
                  coordinator's --prometheus-url.

                  Each start needs an answer from after its slot became free. A closed gate is asked again every 5 s, and an open one every minute
                  while nothing is queued. An answer may take 5 s. Urgent and rushed drains and repairs pass it.
                maxLength: 4096
                type: string
              healthChecks:
                description: |-
                  Nothing starts unless each of these is true, of at least one object and of all that it matches.

                  They are part of the gate, have Kubernetes' CEL libraries and cost limit, and may take 10 s in all and match 10,000 objects each.
                  A node whose failed update left it cordoned passes one that is false, and so does a sick node with no Ready pod but its
                  DaemonSets', since either may be the cause.
                items:
                  description: HealthCheck is an expression that has to be true of
                    some objects before a drain starts.
                  properties:
                    apiVersion:
                      description: The objects' API version, such as apps/v1.
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: must be an API version, such as v1 or apps/v1
                        rule: self.matches('^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$')
                    expression:
                      description: |-
                        A CEL expression that must be true of each object. It has the variables object, and lastReturn: the time when a
                        drain in the pool last ended, or last left its node drained.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    kind:
                      description: The objects' kind.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a kind, such as Deployment, without its group
                        rule: self.matches('^[A-Za-z][-A-Za-z0-9]*$')
                    name:
                      description: The object's name. With neither this nor a selector,
                        every object of the kind is checked.
                      maxLength: 253
                      type: string
                    namespace:
                      description: The objects' namespace. Without it, all are looked
                        in.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a namespace's name
                        rule: self.matches('^[-a-z0-9]*$')
                    selector:
                      description: The objects' labels.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            description: Requirement relates one label to a set of
                              values.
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
                          description: Labels that must all be present with these
                            values.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: keys must be label names, such as pool or example.com/pool
                            rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                              && k.indexOf('/') <= 253)
                      type: object
                  required:
                  - apiVersion
                  - expression
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - message: give a name or a selector, not both
                    rule: '!has(self.name) || !has(self.selector)'
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              hooks:
                description: |-
                  Jobs to run around each drain. They need the component "hooks".

                  Each attempt gets one Job, with no owner and no TTL. It is deleted when the drain ends, but for each CronJob's last failed one. A
                  hook on the node tolerates every taint, and its own selectors must match. It has its outcome once its Job has ended and none of
                  its pods runs on a Ready node. A rushed drain starts no hook but a revision's, and an afterReturn that is owed.

                  A cancel deletes the Job of beforeDrain, and waits for update and beforeReturn. Deleting the Node deletes the Job, and is no
                  failure. After a failure, resume queues the node again for beforeDrain, starts a new drain for a revision's update or
                  beforeReturn, and otherwise runs the hook again. A missing CronJob is reported once the pool has had it for 10 s.
                properties:
                  afterReturn:
                    description: |-
                      Runs after the uncordon, before the slot is freed. It also runs after a drain that ends early, if beforeDrain had started.

                      Of a node's several drains only the last runs it. It runs at once if the Node is deleted, and otherwise whenever the cordon is
                      lifted, however late.
                    maxLength: 52
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a CronJob in the namespace nodedrain-hooks,
                        without that namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$')
                  beforeDrain:
                    description: |-
                      Runs once the slot is held, before the cordon; on another node, where there is one.

                      Beside Karpenter, its pod avoids the node by the label nodedrain.dev/before-drain-HASH, so keep matchFields and the hostname label
                      out of its template.
                    maxLength: 52
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a CronJob in the namespace nodedrain-hooks,
                        without that namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$')
                  beforeReturn:
                    description: Runs on a node in mode Maintain once that is released
                      and healthy, before the uncordon.
                    maxLength: 52
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a CronJob in the namespace nodedrain-hooks,
                        without that namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$')
                  update:
                    description: |-
                      Runs on a node that is drained for the pool's revision. Its success writes that revision.

                      It replaces every other updater in the pool. If the revision changes meanwhile, it finishes and runs again. A kubelet that is
                      shutting down rejects the Job's next pods, which no podFailurePolicy can exempt, so set a high backoffLimit.
                    maxLength: 52
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a CronJob in the namespace nodedrain-hooks,
                        without that namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$')
                type: object
              keepOneReady:
                default: 2m
                description: |-
                  How long the last Ready pod of a workload with no PDB waits for a sibling's replacement that can run only once
                  the node is back. For any other it waits with no limit. It is also how long a surge's replacement may find no node. "0s" turns all of that off.

                  It waits with no limit in a Retire too, and while another node that the replacement could use is out for maintenance. If its
                  siblings have not been Ready for 10 minutes, nor for twice its own start, that is the blocker CannotBeReplaced. A gang's last pod
                  is not kept, but a LeaderWorkerSet with several replicas keeps one whole group.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              loadBalancerDelay:
                default: 0s
                description: |-
                  Above 0: exclude the node from external load balancers with the cordon, and wait this long before
                  the first eviction.

                  With completeBy it lasts at most a quarter of the time that is left.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              maxGracePeriod:
                default: 0s
                description: Caps each pod's own grace period. "0s" means no cap.
                  A request's gracePeriodSeconds comes first.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              maxHold:
                default: 10m
                description: |-
                  How long another program's eviction of one pod may be delayed for that pod's sake. It is less where the program is known to
                  give up sooner. With "0s" no such eviction is delayed. A wait in the queue does not count.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              maxTeamDelay:
                default: 7d
                description: |-
                  How long DrainPolicies may keep a node queued, from when one first holds it. With "0s" they are ignored.

                  A node whose teams' windows never overlap is emptied in parts, unless it is a control-plane node, has a beforeDrain hook, starts
                  with others, or is another program's. Between its parts it
                  holds no slot and no turn, but counts against maxUnavailable, except that the other nodes always keep one slot.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              maxTriggered:
                anyOf:
                - type: integer
                - type: string
                default: 20%
                description: |-
                  While more of the pool's nodes than this match a trigger, no triggered drain starts unless its deadline is near: a
                  number, or a percentage, which is rounded down but is at least 1. Nodes that have a notice, or are down for a planned
                  maintenance, do not count.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 1, or a percentage from 1% to 100%
                  rule: 'type(self) == int ? self >= 1 && self <= 1000000 : size(self)
                    <= 7 && self.matches(''^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$'')'
              maxUnavailable:
                anyOf:
                - type: integer
                - type: string
                default: 1
                description: |-
                  How many of the pool's nodes may be out of service at once: a number, or a percentage, which is
                  rounded down but is at least 1.

                  Two drains of one node count once. A cancelled or failed drain keeps its slot until its node is healthy, unless that was not Ready
                  to begin with. A deleted node keeps it until the moved workloads have recovered and, after a Maintain had drained it, until the
                  pool has as many Ready nodes as before, healthy and soaked. A new node counts only if it is of the same role and no autoscaler
                  made it, and for the drain that began first.

                  A control-plane node has the role control-plane, master, controlplane or etcd, or is one of MicroK8s's. Those go one at a time
                  whatever this says, and before their request's workers.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 1, or a percentage from 1% to 100%;
                    to start no drains, set paused
                  rule: 'type(self) == int ? self >= 1 && self <= 1000000 : size(self)
                    <= 7 && self.matches(''^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$'')'
              maxWait:
                default: 0s
                description: |-
                  How long a pod that is left to finish may hold a node, from its cordon or its closing, before it is evicted.
                  "0s" means no limit.

                  Its PDB still applies, and its markers and emptyDirs do not. A pod with Wait in the request's podActions is exempt.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              nodeSelector:
                description: |-
                  The pool's nodes. Where several pools select a node, the first by name takes it.

                  A drain that has started keeps its pool's last settings if the pool is deleted, but for onTimeout: Force. It counts against the
                  limits of the pool that has its node now, and its failure halts that one. Queued drains follow the node's new pool at once.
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
              onFailure:
                default: Halt
                description: |-
                  What a failed drain does to the others. Halt starts nothing in the pool until the failed
                  request is acknowledged or deleted. Continue goes on.

                  A failed update or hook, and a regression, halt the pool in either case. A pause or a halt also stops a drain that has its slot
                  and no cordon yet.
                enum:
                - Halt
                - Continue
                type: string
              onTimeout:
                default: Alert
                description: |-
                  What happens when a drain passes its timeout. Alert raises Degraded and keeps trying. Fail gives
                  up and restores the node. Force deletes the pods that still wait for eviction, past their PDBs.

                  It applies only before the node is first drained. Force gives each pod its own grace period, and also deletes pods that are kept
                  Ready or could not come back. With completeBy, Force waits for that time and Fail does not apply.
                enum:
                - Alert
                - Fail
                - Force
                type: string
              outsideDrains:
                default: Protect
                description: |-
                  What to do when another program, such as kubectl, Karpenter or a cloud's upgrade, evicts pods from a node that is cordoned or
                  tainted for removal. Observe records that as a drain, which counts against the limits. Protect also delays an eviction while the
                  pod is surged, waits for room or is its workload's last Ready one. Queue also makes the evictions wait for a slot, a turn, a
                  pause, a halt, a window and the gates, however long that takes. Without the component "webhook", each is Observe.

                  Such a drain gets a request with the label nodedrain.dev/source=outside. It warns at the timeout only if something holds a pod,
                  never halts a pool, and runs no hook. It ends after a minute with no eviction and no try. Without the webhook, only evictions that
                  succeed are seen. Dry runs pass at once, and so do evictions from a node that is in service, is not Ready or has a notice. On a
                  node that Karpenter removes, a surged pod gets karpenter.sh/do-not-disrupt, or Karpenter would buy room for it twice.
                enum:
                - Observe
                - Protect
                - Queue
                type: string
              paused:
                description: While true, no drain starts unless it is urgent. Running
                  drains go on.
                type: boolean
              repeatEvery:
                description: |-
                  A node is out of date this long after its last update, and the pool's updater gets it again, as for a new revision.
                  Each round begins early enough that no node is late. Without it, a revision is rolled once.

                  A round is planned to end a tenth of this early. It allows for windows, freezes, maxTeamDelay and earlier pools, and for 1.5 times
                  what a node took last time, or 30 minutes. It takes the nodes that are at least half as old as the oldest. Parked nodes are never
                  due.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              revision:
                description: |-
                  The configuration that the nodes should run. Each node whose annotation nodedrain.dev/revision
                  differs is drained in turn, and returns when an updater or the update hook has written the annotation.

                  Parked, retiring and leaving nodes are left out. After a change in mid-roll, each node goes straight to the new revision, whose
                  steps begin anew. A node whose drain is cancelled is set aside until resume. A node whose update failed is out of date for every
                  revision. If the roll's request is deleted, another is made.

                  A node's drain is a repair if its revision was withdrawn, and since its update it is unhealthy, or has a pod that fails there and
                  not on other revisions. Among themselves, repairs keep to maxUnavailable and the domain policy, plus one whose broken pods keep a
                  PDB closed for a running drain.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: must be letters, digits, dots, underscores, plus signs
                    and hyphens, and start with neither of the last two
                  rule: self.matches('^([A-Za-z0-9._][A-Za-z0-9._+-]*)?$')
              rollout:
                default: {}
                description: The steps in which the revision, or a roll --exec, reaches
                  the nodes, and what happens if it harms their workloads.
                properties:
                  onRegression:
                    default: Halt
                    description: |-
                      What happens when workloads do worse on the updated nodes than on the others. Halt starts no drain in the pool until it is
                      resumed or gets another revision. Rollback returns the nodes to status.previousRevision, and leaves spec.revision as it is.
                      It halts instead for a roll --exec, without a previous revision, and the second time.

                      A pod on an updated node fails if it crash-loops or cannot start for 30 s; if it is not Ready after a minute plus three times its
                      siblings' start (at least 10 minutes if it is Pending, and 20 if their start is unknown); or if two were OOM-killed or restarted
                      more than once. That is a regression if over half of the workload's pods on updated nodes fail and none elsewhere does, or if two
                      or more do, in a split that chance would give less than once in 1,000 times. A workload with no pod elsewhere is judged only if
                      the roll moved it while it was Ready.
                    enum:
                    - Halt
                    - Rollback
                    type: string
                  steps:
                    default:
                    - nodes: 1
                    description: The steps, in order. After the last one the roll
                      goes on within the pool's limits. An empty list turns steps
                      off.
                    items:
                      description: RolloutStep is one stage of a roll.
                      properties:
                        bake:
                          description: |-
                            How long those nodes must run their pods, Ready, before another node is updated.

                            The node that gave them their pods stays cordoned meanwhile, unless one of those finds no other node. If no pod could land, the
                            step goes by DaemonSets. Without a bake, a pod with no readiness probe must stay up for a third of a node's update, from 2 s to 30
                            s.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s, 1h30m or 17d,
                              largest unit first and under 10000d
                            rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
                        nodes:
                          anyOf:
                          - type: integer
                          - type: string
                          description: 'How many nodes are updated in all when the
                            step ends: a number, or a percentage, which is rounded
                            down but is at least 1.'
                          pattern: ^(([1-9][0-9]?|100)%|[1-9][0-9]{0,5})$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a number from 1, or a percentage from
                              1% to 100%
                            rule: type(self) != int || self >= 1 && self <= 1000000
                        pause:
                          description: Whether the roll then waits for "kubectl nodedrain
                            resume".
                          type: boolean
                      required:
                      - nodes
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              rules:
                description: |-
                  Actions, waves and waits for particular pods. The first rule that matches a pod applies. Rules come
                  before the pod's own annotation and the pool's actions, and never move a DaemonSet's pod.
                items:
                  description: Rule gives the pods that it matches an action, a wave
                    or a limit on waiting.
                  properties:
                    action:
                      description: What happens to the pods.
                      enum:
                      - Evict
                      - Delete
                      - Wait
                      - Skip
                      - Ask
                      type: string
                    maxWait:
                      description: Replaces the pool's maxWait for these pods.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 90s, 1h30m or 17d, largest
                          unit first and under 10000d
                        rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
                    namespaceSelector:
                      description: The namespaces whose pods the rule matches. Without
                        it, all do.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            description: Requirement relates one label to a set of
                              values.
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
                          description: Labels that must all be present with these
                            values.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: keys must be label names, such as pool or example.com/pool
                            rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                              && k.indexOf('/') <= 253)
                      type: object
                    owner:
                      description: The kind of controller whose pods the rule matches.
                        Without it, all do.
                      properties:
                        apiGroup:
                          description: |-
                            The controller's API group, such as batch, without a version. "" is the core group. Without it, any
                            group matches.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: must be an API group in lower case and without
                              a version, such as batch or example.com
                            rule: self.matches('^[a-z0-9.-]*$')
                        kind:
                          description: The controller's kind, such as Job. Without
                            it, any kind matches.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: must be a kind, such as Job, without its group
                            rule: self.matches('^[A-Za-z][-A-Za-z0-9]*$')
                      type: object
                      x-kubernetes-validations:
                      - message: an owner needs an apiGroup, a kind or both
                        rule: has(self.apiGroup) || has(self.kind)
                    podSelector:
                      description: The pods that the rule matches. Without it, all
                        do.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            description: Requirement relates one label to a set of
                              values.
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
                          description: Labels that must all be present with these
                            values.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: keys must be label names, such as pool or example.com/pool
                            rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                              && k.indexOf('/') <= 253)
                      type: object
                    wave:
                      description: |-
                        When the pods leave. Waves ascend, and each is gone before the next starts. Pods are in wave 0,
                        except that system-critical pods and admission webhooks' backends are in wave 100, and an operator's
                        pods that are bound to their node go last.
                      format: int32
                      maximum: 1000000
                      minimum: 0
                      type: integer
                  type: object
                  x-kubernetes-validations:
                  - message: a rule needs an action, a wave or a maxWait
                    rule: has(self.action) || has(self.wave) || has(self.maxWait)
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              soak:
                default: 0s
                description: |-
                  How long a node that returns from maintenance must stay healthy before its slot is freed.

                  A break starts it again. The node is empty meanwhile, so this tests the node and not its workloads.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              surge:
                default: WhenNeeded
                description: |-
                  When to start a Deployment pod's replacement before the pod is evicted. WhenNeeded does so for a
                  Deployment's only Ready pod, and for a pod that would otherwise wait for its PDB. It does only what
                  the Deployment's own rollout would, so nothing under Recreate or maxSurge 0, and nothing beyond maxSurge.

                  A pod that is surged only for speed goes at its PDB's turn anyway. That surge starts only if the replacement fits on an existing
                  node, none of the Deployment's pods fails, and the namespace has no quota with scopes. Always surges every Ready pod of a
                  Deployment, one at a time even if it is paused or has maxSurge 0.

                  The old pod goes once its replacement has been Ready for minReadySeconds. A rollout, a scale to zero or a cancel gives it back to
                  its ReplicaSet. The surge is undone if the replacement is refused, or is unschedulable for 10 s (keepOneReady with an autoscaler
                  or a closed PDB), and is tried again after 5 minutes. If the replacement runs and is not Ready, as when it needs the old pod's
                  lock, the old pod is evicted after twice its own start: 30 s to 5 minutes more than that, and 10 minutes more if no container has
                  started. If the replacement cannot pull or keeps crashing, the drain reports an error; after crashes the old pod still goes if the
                  Deployment's maxUnavailable is at least 1.
                enum:
                - Never
                - WhenNeeded
                - Always
                type: string
              timeout:
                default: 1h
                description: |-
                  How long a drain may take, from its cordon, before onTimeout applies; and how long any other
                  wait may last before it raises Degraded. Days are accepted (17d). "0s" means no limit.

                  An edit moves the deadline. Time spent waiting for the coordinator's --eviction-rate does not count. A node that is emptied for a
                  step has no deadline. Nodes that are closed ahead time out together, on their request.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              triggers:
                description: |-
                  Conditions and taints on which a node is drained, and then returned once they are gone.

                  The drain has priority 1,000,000,000. A signal's clock is the coordinator's, and is kept on the Node. If the signal goes while the
                  drain is queued, that is cancelled. The clock of the return runs only while the node is Ready and matches no trigger. Removing a
                  trigger returns its nodes. Signals that healthy nodes have, or that a drain sets, are refused.
                items:
                  description: Trigger drains a node for as long as it has a condition
                    or a taint.
                  properties:
                    completeWithin:
                      description: |-
                        How long after the signal appears the node will be lost. It becomes the request's completeBy. A signal gets an
                        ordinary drain instead if it is older than this, was there before the trigger, or is on most of the pool's nodes and
                        is not known as a provider's notice.

                        It counts from the condition's lastTransitionTime, corrected for the node's clock, or from when the taint was added. A notice that
                        is withdrawn cancels its drain unless the node is empty. The providers' notices are the AWS termination handler's three taints,
                        AKS's PreemptionScheduled unless it is an advisory, and GKE's impending-node-termination.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be above 0; leave it out for no deadline
                        rule: self.matches('[1-9]')
                      - message: must be a duration such as 90s, 1h30m or 17d, largest
                          unit first and under 10000d
                        rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
                    condition:
                      description: The Node condition to match.
                      properties:
                        reason:
                          description: |-
                            The reasons to match, in any case. * stands for any text, and a vertical bar separates alternatives. The default is
                            any reason. A drained node stays out for as long as the condition keeps its status, whatever its reason becomes.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be one or more reasons with no spaces, such
                              as DockerHung or Nvidia*|Neuron*
                            rule: self.matches('^[-A-Za-z0-9_.,:*]+([|][-A-Za-z0-9_.,:*]+)*$')
                        status:
                          default: "True"
                          description: |-
                            The status that means trouble: True, False or Unknown, with or without quotes. One that healthy nodes have, such as
                            True for Ready, is refused.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          - "true"
                          - "false"
                          - unknown
                          - true
                          - false
                          x-kubernetes-preserve-unknown-fields: true
                        type:
                          description: |-
                            The condition's type, such as KernelDeadlock. MaintenancePlanned and MaintenanceInProgress match only where someone other than
                            nodedrain has set them.
                          maxLength: 316
                          type: string
                          x-kubernetes-validations:
                          - message: must be a condition's type alone, such as KernelDeadlock
                            rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_./]*$')
                          - message: a drain sets this condition itself
                            rule: '!self.matches(''^(?i)(Drained|DrainInProgress)$'')'
                      required:
                      - type
                      type: object
                    for:
                      description: |-
                        How long the signal has to last before the node is drained, and to be gone before it is returned. The default
                        is 5m. With completeWithin the default is 0s, and at most half of completeWithin applies.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 90s, 1h30m or 17d, largest
                          unit first and under 10000d
                        rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
                    mode:
                      default: Drain
                      description: |-
                        Drain frees the slot once the moved workloads have recovered. Maintain keeps it until the node is back or
                        replaced, and keeps autoscalers off the node.
                      enum:
                      - Drain
                      - Maintain
                      - Retire
                      type: string
                      x-kubernetes-validations:
                      - message: must be Drain or Maintain
                        rule: self != 'Retire'
                    name:
                      description: Names the trigger in requests and messages.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be lower-case letters, digits and hyphens, such
                          as kernel-deadlock
                        rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    taint:
                      description: The key of the taint to match, whatever its value
                        and effect.
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                      x-kubernetes-validations:
                      - message: a drain sets this taint itself, so the node would
                          never return
                        rule: '!self.startsWith(''nodedrain.dev/'') && self != ''node.kubernetes.io/unschedulable'''
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of condition and taint
                    rule: has(self.condition) != has(self.taint)
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              waitForRoom:
                default: 5m
                description: |-
                  How long a Ready pod that fits on no other node stays while an autoscaler adds one. With "0s" it is
                  evicted at once. It does not apply to mode Retire, in which such a pod stays until there is room.

                  These never wait: a pod that is tied to its node, a job, a bare pod, one that is not Ready or is below priority -10, and one whose
                  PDB never opens unless it is surged. One whose replacement would preempt a pod of priority 0 or more does wait. A placeholder has
                  the pod's requests, selectors, tolerations and zone.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              windows:
                description: |-
                  If there are any, drains start only inside one. Running drains go on past its end.

                  A start that a change of the clocks skips comes that much later, and one that it repeats opens the first time. Urgent, rushed and
                  triggered drains and repairs do not wait.
                items:
                  description: Window is a stretch of time that comes round on some
                    days of the week.
                  properties:
                    days:
                      description: The days on which it opens, such as [Sat, Sun].
                        Without any, it opens every day.
                      items:
                        maxLength: 9
                        type: string
                      maxItems: 7
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: the days are Mon, Tue, Wed, Thu, Fri, Sat and Sun
                        rule: self.all(d, d.matches('^(?i)((mon|fri|sun)(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|sat(urday)?)$'))
                    duration:
                      description: How long it stays open, in elapsed time. It may
                        run past midnight.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: a window that lasts no time never opens
                        rule: self.matches('[1-9]')
                      - message: must be a duration such as 90s, 1h30m or 17d, largest
                          unit first and under 10000d
                        rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
                    start:
                      description: The time of day at which it opens, on a 24-hour
                        clock, such as "02:00".
                      maxLength: 5
                      type: string
                      x-kubernetes-validations:
                      - message: must be a time of day from 00:00 to 23:59
                        rule: self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                    timeZone:
                      default: UTC
                      description: The time zone of days and start, such as Europe/Berlin.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a time zone such as UTC or Europe/Berlin
                        rule: self.matches('^[A-Za-z]') && self != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self)
                          >= 0
                  required:
                  - duration
                  - start
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            default:
              observedGeneration: -1
            description: Where the pool stands.
            properties:
              conditions:
                description: |-
                  Ready, Reconciling, Stalled, Updated, Updating, Degraded, Paused, Halted, Misconfigured, GateClosed where there is a gate, health check or hook, TooManyTriggered where there
                  are triggers, and Overlapping where another pool takes nodes that this one selects.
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
              degraded:
                description: How many of its nodes have a Degraded drain.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              draining:
                description: How many of its nodes hold a slot.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              haltedBy:
                description: The request whose failure halts the pool. Acknowledge
                  or delete it to go on.
                type: string
              message:
                description: One line for people.
                type: string
              nextWindow:
                description: When drains may next start, while no window is open or
                  a freeze lasts.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              nodes:
                description: How many nodes the pool has.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              observedGeneration:
                description: The generation of the spec that this status describes.
                  It is -1 until the coordinator has seen the pool.
                format: int64
                type: integer
              previousRevision:
                description: The revision that the nodes ran before this one, which
                  a rollback returns to. One that was withdrawn in mid-roll is never
                  that.
                type: string
              queued:
                description: How many of its nodes wait for a drain to start.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              ready:
                description: How many of its nodes are Ready and not cordoned.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              record:
                description: How far back the record of the whole cluster's requests
                  reaches. Only the pool default has it.
                properties:
                  keepSeconds:
                    description: The coordinator's --keep-requests.
                    format: int64
                    maximum: 9000000000
                    minimum: 0
                    type: integer
                  since:
                    description: Where the record began when the coordinator got that
                      setting.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                required:
                - keepSeconds
                - since
                type: object
              repeat:
                description: Where repeatEvery stands.
                properties:
                  nextRound:
                    description: When the next round is to begin. It waits for a roll
                      that is under way, paused or halted.
                    format: date-time
                    pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                  nodeSeconds:
                    description: How long a node's update took, on average, from its
                      cordon until it was back in service. The next round is planned
                      with it.
                    format: int64
                    maximum: 1000000000
                    minimum: 0
                    type: integer
                  overdue:
                    description: How many nodes were last updated longer ago than
                      repeatEvery. Parked nodes do not count.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  round:
                    description: The latest round of the pool's revision.
                    properties:
                      finishedAt:
                        description: When it first had no node left to update.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      revision:
                        description: 'The revision that hooks and updaters get: the
                          pool''s, and the time at which the round began, as in v2.r20270103-220000.'
                        pattern: ^[A-Za-z0-9._][A-Za-z0-9._+-]{0,62}$
                        type: string
                      sparesAfter:
                        description: The round leaves out the nodes that run the pool's
                          revision, and were updated or created after this time.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                      startedAt:
                        description: When it began.
                        format: date-time
                        pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                        type: string
                    required:
                    - revision
                    - sparesAfter
                    - startedAt
                    type: object
                type: object
              rollouts:
                description: Where the roll of its revision stands, and each roll
                  --exec of its nodes.
                items:
                  description: RolloutStatus is where one roll stands in a pool.
                  properties:
                    accepted:
                      description: The templates of the regressions that were accepted.
                        They are not judged again in this roll.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    alreadyDown:
                      additionalProperties:
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      description: |-
                        How many pods of each template were down on nodes that had not had the update. As many may be down after it. A DaemonSet's are
                        counted by node.
                      type: object
                    bakingSince:
                      description: Since when the present step's nodes have run their
                        pods, Ready.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                    goesBack:
                      description: Whether the revision is the pool's previous one.
                        That has no steps, and is not judged.
                      type: boolean
                    message:
                      description: Where the steps stand, for people.
                      type: string
                    passed:
                      description: How many steps are passed.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    phase:
                      description: Updating, Loading, Baking, Paused, Watching, Regressed,
                        RolledBack or Completed.
                      type: string
                    regression:
                      description: The evidence, while the roll is Regressed or RolledBack.
                      properties:
                        evidence:
                          description: The workloads and what their pods do, for people.
                          type: string
                        nodes:
                          description: The updated nodes that get the taint nodedrain.dev/regressed,
                            those with failing pods first.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        templates:
                          description: Their pod templates, each as its workload's
                            UID and its hash.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - evidence
                      - templates
                      type: object
                    request:
                      description: The DrainRequest, for a roll --exec.
                      type: string
                    revision:
                      description: The pool's spec.revision or its round, for the
                        roll of that.
                      type: string
                    startedAt:
                      description: When the coordinator first saw the roll.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                    stoppedAt:
                      description: Since when the roll has been Paused, Regressed
                        or RolledBack.
                      format: date-time
                      pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                      type: string
                    unloaded:
                      description: Whether no pod could land on the nodes of the last
                        step that was judged, so that it went by their DaemonSets
                        alone.
                      type: boolean
                    wasRolledBack:
                      description: Whether onRegression has rolled this revision back
                        before.
                      type: boolean
                  required:
                  - phase
                  - startedAt
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              triggered:
                description: How many of its nodes match a trigger.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              updated:
                description: How many of its nodes run its revision. Without a revision,
                  all do.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: spec.nodeSelector is required, except in the pool named default
          rule: self.metadata.name == 'default' || has(self.spec) && has(self.spec.nodeSelector)
        - message: the pool named default takes every node that no other pool selects,
            so it has no spec.nodeSelector
          rule: self.metadata.name != 'default' || !has(self.spec) || !has(self.spec.nodeSelector)
            || !has(self.spec.nodeSelector.matchLabels) && !has(self.spec.nodeSelector.matchExpressions)
        - message: spec.repeatEvery must be longer than 0; to repeat nothing, leave
            it out
          rule: '!has(self.spec) || !has(self.spec.repeatEvery) || self.spec.repeatEvery.matches(''[1-9]'')'
        - message: with spec.repeatEvery, spec.revision has at most 46 characters,
            since each round adds 17
          rule: '!has(self.spec) || !has(self.spec.repeatEvery) || !has(self.spec.revision)
            || size(self.spec.revision) <= 46'
        - message: spec.revision names a round of repeatEvery; leave out its last
            part, the r and the time
          rule: '!has(self.spec) || !has(self.spec.revision) || !self.spec.revision.matches(''(^|[.])r[0-9]{8}-[0-9]{6}$'')'
    served: true
    storage: true
    subresources:
      status: {}
