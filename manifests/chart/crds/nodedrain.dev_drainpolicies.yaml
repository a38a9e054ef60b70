---
# Generated from manifests/crds/nodedrain.dev_drainpolicies.yaml by make generate. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  labels:
    app.kubernetes.io/part-of: nodedrain
  name: drainpolicies.nodedrain.dev
spec:
  group: nodedrain.dev
  names:
    kind: DrainPolicy
    listKind: DrainPolicyList
    plural: drainpolicies
    singular: drainpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.pods
      name: Pods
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
          DrainPolicy is an application team's say in when its pods are moved. A node that runs such a pod stays queued
          until the policy allows it, or the pool's maxTeamDelay has passed. Urgent requests, deadlines, triggers and
          rollbacks do not wait. Only the first 20 policies of a namespace, by name, are in effect.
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
            description: Which pods, and when they may move.
            properties:
              freezes:
                description: No such drain starts during one of these. Running drains
                  go on.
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
              podSelector:
                description: The pods. Without it, every pod in the namespace. An
                  expression may have up to 64 values.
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
                - message: an expression may have at most 64 values
                  rule: '!has(self.matchExpressions) || self.matchExpressions.all(e,
                    !has(e.values) || size(e.values) <= 64)'
              warmUp:
                description: |-
                  How long a moved pod's replacement has to be Ready before it counts, at most 1h. Until then, no other pod of its workload or
                  PDB is evicted, and the drain keeps its slot.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be at most 1h
                  rule: '!self.contains(''d'') && duration(self) <= duration(''1h'')'
                - message: must be a duration such as 90s, 1h30m or 17d, largest unit
                    first and under 10000d
                  rule: self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')
              windows:
                description: If there are any, the drain of such a pod's node starts
                  only inside one. Running drains go on past its end.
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
            description: What the policy covers now.
            properties:
              message:
                description: One line for people.
                type: string
              nextWindow:
                description: When they may next move, while they may not.
                format: date-time
                pattern: ^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                  It is -1 until the coordinator has seen the policy.
                format: int64
                type: integer
              pods:
                description: How many pods it covers.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
