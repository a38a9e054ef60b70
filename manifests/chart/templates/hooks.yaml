{{- if .Values.hooks.enabled }}
{{- include "nodedrain.copied" (dict "root" . "file" "files/components/hooks/hooks.yaml") }}
{{- end }}
