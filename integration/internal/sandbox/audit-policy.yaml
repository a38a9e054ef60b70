apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # The reply's resourceVersion says who made which version of a Node.
  - level: RequestResponse
    verbs: [update, patch]
    resources: [{group: "", resources: [nodes, nodes/status]}]
  - level: None
    users: [system:apiserver, kube-controller-manager, kube-scheduler, kubelet, kwok]
  - level: None
    users: [admin]
    verbs: [get, list, watch]
  # The body shows an eviction's preconditions and grace period.
  - level: Request
    verbs: [create, delete]
    resources: [{group: "", resources: [pods, pods/eviction]}]
  - level: Metadata
