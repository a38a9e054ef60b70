{{/*
The objects of a file that is copied from the kustomize manifests, moved to the release's namespace. That name is also in
the admission policies' usernames. Takes root, file and, optionally, labels.
*/}}
{{- define "nodedrain.copied" }}
{{- $namespace := .root.Release.Namespace }}
{{- $labels := merge (dict "app.kubernetes.io/part-of" "nodedrain") (.labels | default dict) }}
{{- range .root.Files.Get .file | required (printf "the chart lacks %s" .file) | splitList "\n---\n" }}
{{- /* In JSON every string is quoted, so a namespace such as 123 stays one. */}}
{{- $object := fromYaml . | toJson | replace "nodedrain-system" $namespace | fromJson }}
{{- /* The coordinator has a binding of one name in default and in its own namespace. */}}
{{- if and (eq $namespace "default") (eq (dig "roleRef" "name" "" $object) "nodedrain-events") }}
{{- $_ := set $object.metadata "name" (printf "%s-events" $object.metadata.name) }}
{{- end }}
---
{{ merge $object (dict "metadata" (dict "labels" $labels)) | toYaml }}
{{- end }}
{{- end }}

{{- define "nodedrain.image" }}
{{- .Values.image | required "image is not set. Build and push one with `make image IMAGE=REPOSITORY:TAG`, then add --set image=REPOSITORY:TAG" | quote }}
{{- end }}

{{/* Where a daemon's pods may run, and how they get the image. Takes root, and the daemon's values as daemon. */}}
{{- define "nodedrain.placement" }}
{{- pick .daemon "priorityClassName" "nodeSelector" "tolerations" | toYaml }}
{{- with .root.Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "nodedrain.probes" -}}
livenessProbe:
  httpGet:
    path: /healthz
    port: http
readinessProbe:
  httpGet:
    path: /readyz
    port: http
  periodSeconds: 5
{{- end }}

{{/*
The pod's and the container's security contexts, for the level "restricted". No runAsUser: the image names one, and
OpenShift refuses any but its own. The kubelet does not take the image's group, so the container names it.
*/}}
{{- define "nodedrain.restrictedPod" -}}
runAsNonRoot: true
seccompProfile:
  type: RuntimeDefault
{{- end }}

{{- define "nodedrain.restrictedContainer" -}}
runAsGroup: 65532
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* Not empty where a hook can replace a CRD. Helm 3 can only create a hook's objects. */}}
{{- define "nodedrain.upgradesCRDs" }}
{{- if and .Values.crds.upgrade (semverCompare ">=4.0.0-0" .Capabilities.HelmVersion.Version) }}true{{ end }}
{{- end }}
