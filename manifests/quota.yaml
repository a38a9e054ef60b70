# GKE admits a pod of a critical priority class only where a quota names that class. This one sets no limit, so it
# fits a cluster of any size, and changes nothing on other platforms.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: nodedrain-critical-pods
  namespace: nodedrain-system
spec:
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-cluster-critical, system-node-critical]
