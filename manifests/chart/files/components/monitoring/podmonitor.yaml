# Generated from manifests/components/monitoring/podmonitor.yaml by make generate. DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: nodedrain
  namespace: nodedrain-system
  labels:
    app.kubernetes.io/part-of: nodedrain
spec:
  selector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [nodedrain-coordinator, nodedrain-agent]
  podMetricsEndpoints:
    - port: http
      # The alerts bridge a change of leader with two minutes of samples.
      interval: 30s
      # "node" is the node being drained. A target label of that name would put the leader's own in its place.
      honorLabels: true
      # There is an agent on every node, and an idle one has nothing else to say.
      metricRelabelings:
        - action: drop
          sourceLabels: [container, __name__]
          regex: agent;(go|process)_.*
