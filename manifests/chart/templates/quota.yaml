{{- /* GKE admits a pod of a critical priority class only where a quota names that class. */}}
{{- $used := list .Values.coordinator.priorityClassName .Values.agent.priorityClassName }}
{{- $critical := list }}
{{- range list "system-cluster-critical" "system-node-critical" }}
{{- if has . $used }}
{{- $critical = append $critical . }}
{{- end }}
{{- end }}
{{- if $critical }}
apiVersion: v1
kind: ResourceQuota
metadata:
  name: nodedrain-critical-pods
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: nodedrain
spec:
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: {{ toJson $critical }}
{{- end }}
