{{- if .Values.monitoring.enabled }}
{{- $page := "docs/guides/alerts.md" }}
{{- range list "podmonitor" "prometheusrule" }}
{{- include "nodedrain.copied" (dict "root" $ "file" (printf "files/components/monitoring/%s.yaml" .) "labels" $.Values.monitoring.labels) | replace $page ($.Values.monitoring.runbookURL | default $page) }}
{{- end }}
{{- end }}
