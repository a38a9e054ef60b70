# The schema of the chart's values. syncchart adds definitions.poolSpec, from the CRD, and closes every object that has properties.
$schema: http://json-schema.org/draft-07/schema#
type: object
required: [coordinator, agent, hooks, host, monitoring, crds]
properties:
  # Helm passes it to a chart that is another's dependency.
  global: {type: object}
  image: {type: string, pattern: '^([A-Za-z0-9][A-Za-z0-9._:/@-]*)?$'}
  imagePullSecrets: {type: array, items: {type: string, minLength: 1}}
  pools:
    type: object
    propertyNames: {pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
    additionalProperties: {$ref: '#/definitions/poolSpec'}
  coordinator:
    type: object
    required: [replicas, resources]
    properties:
      replicas: {type: integer, minimum: 0}
      keepRequests: {type: string, pattern: '^([0-9.]+[dhms])*$'}
      <<: &daemon
        extraArgs: {type: array, items: {type: string, pattern: ^--}}
        extraEnv: &named {type: array, items: {type: object, required: [name]}}
        extraVolumes: *named
        extraVolumeMounts: {type: array, items: {type: object, required: [name, mountPath]}}
        priorityClassName: {type: string}
        podAnnotations: &strings {type: object, additionalProperties: {type: string}}
        nodeSelector: *strings
        tolerations: {type: array, items: {type: object}}
        resources:
          type: object
          properties: {requests: {type: object}, limits: {type: object}}
  agent:
    type: object
    required: [resources]
    properties:
      <<: *daemon
      affinity: {type: object}
  hooks:
    type: object
    properties:
      enabled: {type: boolean}
  notifications:
    type: object
    properties:
      enabled: {type: boolean}
  webhook:
    type: object
    properties:
      enabled: {type: boolean}
  host:
    type: object
    required: [enabled]
    properties:
      enabled: {type: boolean}
      updateHook: &path {type: string, pattern: '^(/.+)?$'}
      hookTimeout: &duration {type: string, pattern: '^([0-9]+(\.[0-9]+)?(ms|s|m|h))*$'}
      rebootCommand: *path
      rebootSentinel: *path
      rebootSentinelCommand: *path
      sentinelInterval: *duration
  monitoring:
    type: object
    properties:
      enabled: {type: boolean}
      labels: *strings
      runbookURL: {type: string, pattern: '^(https?://[^\s#]+)?$'}
  crds:
    type: object
    properties:
      upgrade: {type: boolean}
