{{- $host := .Values.host }}
{{- if $host.enabled }}
{{- if and $host.rebootSentinel $host.rebootSentinelCommand }}
{{- fail "set host.rebootSentinel or host.rebootSentinelCommand, not both" }}
{{- end }}
{{- if and (or $host.rebootSentinel $host.rebootSentinelCommand) (not $host.rebootCommand) }}
{{- fail "a reboot sentinel needs host.rebootCommand" }}
{{- end }}
{{- /* Otherwise the upgrade would succeed, and the DaemonSet then fail to replace the agents that it had stopped. */}}
{{- $level := lookup "v1" "Namespace" "" .Release.Namespace | dig "metadata" "labels" "pod-security.kubernetes.io/enforce" "privileged" }}
{{- if ne $level "privileged" }}
{{- fail (printf "host.enabled needs privileged pods, and namespace %s enforces the level %s. To allow them: kubectl label --overwrite namespace %[1]s pod-security.kubernetes.io/enforce=privileged" .Release.Namespace $level) }}
{{- end }}
{{- include "nodedrain.copied" (dict "root" . "file" "files/components/host/openshift.yaml") }}
{{- include "nodedrain.copied" (dict "root" . "file" "files/components/host/policy.yaml") }}
{{- include "nodedrain.copied" (dict "root" . "file" "files/components/host/rbac.yaml") }}
{{- else }}
{{- range $key := list "updateHook" "rebootSentinel" "rebootSentinelCommand" }}
{{- if get $host $key }}
{{- fail (printf "host.%s does nothing without host.enabled=true" $key) }}
{{- end }}
{{- end }}
{{- end }}
