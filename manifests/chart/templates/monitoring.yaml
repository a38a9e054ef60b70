{{- if .Values.monitoring.enabled }}
{{- range list "podmonitor" "prometheusrule" }}
{{- include "nodedrain.copied" (dict "root" $ "file" (printf "files/components/monitoring/%s.yaml" .) "labels" $.Values.monitoring.labels) }}
{{- end }}
{{- end }}
