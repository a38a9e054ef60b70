{{- if .Values.surge.enabled }}
{{- include "nodedrain.copied" (dict "root" . "file" "files/components/surge/rbac.yaml") }}
{{- end }}
