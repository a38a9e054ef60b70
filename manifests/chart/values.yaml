# The image with both daemons, as REPOSITORY:TAG or REPOSITORY@DIGEST. make image builds one.
image: ""
# Names of Secrets in the release's namespace.
imagePullSecrets: []

# DrainPools: each key is a name, and each value a spec. Keep "default", even empty. Otherwise the coordinator creates
# it, and Helm later refuses to take it over.
# If someone changes a field that is set here, Helm 4 stops with a conflict: copy the change, or pass --force-conflicts.
pools:
  default: {}

coordinator:
  replicas: 2
  # How long a finished request is kept for reports, such as 90d. Empty means 7d.
  keepRequests: ""
  # Further flags, such as --prometheus-url=http://prometheus.monitoring:9090
  extraArgs: []
  # Further entries of the container's env and volumeMounts and of the pod's volumes, such as a Secret for
  # --prometheus-http-config.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  priorityClassName: system-cluster-critical
  podAnnotations: {}
  nodeSelector:
    kubernetes.io/os: linux
  # It must be able to run while the last worker is drained. It must not tolerate a cordon.
  tolerations:
    - key: node-role.kubernetes.io/control-plane
      operator: Exists
      effect: NoSchedule
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 2Gi

agent:
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  priorityClassName: system-node-critical
  podAnnotations: {}
  nodeSelector:
    kubernetes.io/os: linux
  # Fargate and virtual nodes run no DaemonSet, so a pod for one would stay Pending. The coordinator reports for them.
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
              - {key: type, operator: NotIn, values: [virtual-kubelet]}
  tolerations:
    - operator: Exists
  resources:
    requests:
      cpu: 5m
      memory: 32Mi
    # Left out with host.enabled: a hook's memory counts against the agent's.
    limits:
      memory: 256Mi

# Creates the namespace nodedrain-hooks, and lets the coordinator run Jobs there. Those may be privileged.
hooks:
  enabled: false

# Lets each agent update and reboot its host, where it is then root. The other keys are the agent's flags of the same
# names; an empty one is not passed. Paths are the host's, and absolute.
host:
  enabled: false
  updateHook: ""
  hookTimeout: ""
  rebootCommand: /bin/systemctl reboot
  rebootSentinel: ""
  rebootSentinelCommand: ""
  sentinelInterval: ""

# Sends notifications to the URLs in the Secret nodedrain-notifications, which has to exist first.
notifications:
  enabled: false

# Has the API server ask the coordinator before another program evicts a pod. Read docs/concepts/security.md for its rights.
webhook:
  enabled: false

# A PodMonitor and a PrometheusRule, for the Prometheus Operator.
monitoring:
  enabled: false
  # Labels by which your Prometheus selects them, such as release: kube-prometheus-stack
  labels: {}
  # Where you serve docs/guides/alerts.md. Each alert's runbook_url is this and its own anchor.
  runbookURL: ""

crds:
  # Helm installs CRDs, but leaves them alone on an upgrade. With this, Helm 4 applies them before each one.
  upgrade: true
