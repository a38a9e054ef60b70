{{- $notifies := (.Values.notifications).enabled }}
{{- $serves := (.Values.webhook).enabled }}
{{- $volumes := .Values.coordinator.extraVolumes | default list }}
{{- $mounts := .Values.coordinator.extraVolumeMounts | default list }}
{{- if $notifies }}
{{- $volumes = append $volumes (dict "name" "notifications" "secret" (dict "secretName" "nodedrain-notifications")) }}
{{- $mounts = append $mounts (dict "name" "notifications" "mountPath" "/etc/nodedrain/notifications" "readOnly" true) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodedrain-coordinator
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: nodedrain-coordinator
    app.kubernetes.io/part-of: nodedrain
spec:
  replicas: {{ .Values.coordinator.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: nodedrain-coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodedrain-coordinator
      {{- with .Values.coordinator.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: nodedrain-coordinator
      {{- include "nodedrain.placement" (dict "root" . "daemon" .Values.coordinator) | nindent 6 }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: nodedrain-coordinator
            - weight: 50
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: nodedrain-coordinator
      securityContext:
        {{- include "nodedrain.restrictedPod" . | nindent 8 }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: coordinator
          image: {{ include "nodedrain.image" . }}
          command: [/coordinator]
          args:
            - --namespace=$(POD_NAMESPACE)
            - --pod-name=$(POD_NAME)
            {{- if $notifies }}
            - --notify-url-file=/etc/nodedrain/notifications/urls
            {{- end }}
            {{- if $serves }}
            - --webhook-listen=:10250
            {{- end }}
            {{- with .Values.coordinator.keepRequests }}
            - {{ printf "--keep-requests=%s" . | quote }}
            {{- end }}
            {{- range .Values.coordinator.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            {{- if $notifies }}
            - name: CLUSTER_NAME
              valueFrom:
                secretKeyRef: {name: nodedrain-notifications, key: cluster, optional: true}
            {{- end }}
            {{- with .Values.coordinator.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: 8080
            {{- if $serves }}
            - name: webhook
              containerPort: 10250
            {{- end }}
          {{- include "nodedrain.probes" . | nindent 10 }}
          resources:
            {{- toYaml .Values.coordinator.resources | nindent 12 }}
          securityContext:
            {{- include "nodedrain.restrictedContainer" . | nindent 12 }}
