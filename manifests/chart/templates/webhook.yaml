{{- if (.Values.webhook).enabled }}
{{- range list "policy" "rbac" "service" "webhook" }}
{{- include "nodedrain.copied" (dict "root" $ "file" (printf "files/components/webhook/%s.yaml" .)) }}
{{- end }}
{{- end }}
