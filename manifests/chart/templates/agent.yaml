{{- $host := .Values.host -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodedrain-agent
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: nodedrain-agent
    app.kubernetes.io/part-of: nodedrain
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nodedrain-agent
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 25%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodedrain-agent
      {{- with .Values.agent.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: nodedrain-agent
      {{- include "nodedrain.placement" (dict "root" . "daemon" .Values.agent) | nindent 6 }}
      {{- with .Values.agent.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if $host.enabled }}
      hostPID: true
      securityContext:
        runAsNonRoot: false
        runAsUser: 0
        runAsGroup: 0
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: host
          hostPath:
            path: /
            type: Directory
        {{- with .Values.agent.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- else }}
      securityContext:
        {{- include "nodedrain.restrictedPod" . | nindent 8 }}
      {{- with .Values.agent.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: {{ include "nodedrain.image" . }}
          command: [/agent]
          args:
            - --namespace=$(POD_NAMESPACE)
            - --node-name=$(NODE_NAME)
            {{- if $host.enabled }}
            - --host-root=/host
            {{- range $key, $value := omit $host "enabled" }}
            {{- if $value }}
            - {{ printf "--%s=%s" (kebabcase $key) $value | quote }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- range .Values.agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            {{- with .Values.agent.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          {{- include "nodedrain.probes" . | nindent 10 }}
          {{- if $host.enabled }}
          resources:
            {{- omit .Values.agent.resources "limits" | toYaml | nindent 12 }}
          securityContext:
            privileged: true
            allowPrivilegeEscalation: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: host
              mountPath: /host
              mountPropagation: HostToContainer
            {{- with .Values.agent.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- else }}
          resources:
            {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            {{- include "nodedrain.restrictedContainer" . | nindent 12 }}
          {{- with .Values.agent.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
