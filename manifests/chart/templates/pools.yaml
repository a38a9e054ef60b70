{{- range $name, $spec := .Values.pools }}
---
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: {{ quote $name }}
  labels:
    app.kubernetes.io/part-of: nodedrain
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
