{{- /*
The CRDs are in crds/, because only there do they precede the pools of a first install. Helm never upgrades those, so this
hook applies the same files. Helm never deletes a hook that is a CRD. Tools that only render the chart might, and
IsUpgrade hides the hook from them.
*/}}
{{- if and .Release.IsUpgrade (include "nodedrain.upgradesCRDs" .) }}
{{- range $file, $_ := .Files.Glob "crds/*.yaml" }}
{{- $crd := $.Files.Get $file | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/hook" "pre-upgrade" }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
