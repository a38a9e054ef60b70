imagePullSecrets: [pull]
pools:
  web:
    nodeSelector: {matchLabels: {pool: web}}
    maxUnavailable: 25%
    rollout:
      steps: [{nodes: 1, bake: 30m}, {nodes: 10%, pause: true}]
      onRegression: Rollback
  batch:
    nodeSelector: {matchLabels: {pool: batch}}
    rollout: {steps: []}
coordinator:
  replicas: 3
  keepRequests: 90d
  extraArgs: [--eviction-rate=10]
  podAnnotations: {team: ops}
  nodeSelector: {pool: system}
  resources: {limits: {memory: 4Gi}}
agent:
  extraArgs: [--log-level=debug]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: edge, operator: DoesNotExist}]}]
host:
  enabled: true
  updateHook: /usr/local/sbin/node-update
  hookTimeout: 1h
  rebootSentinelCommand: '/bin/sh -c "a: #b"'
  sentinelInterval: 30s
monitoring:
  enabled: true
  labels: {release: prometheus}
