apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodedrain-coordinator
  namespace: nodedrain-system
  labels:
    app.kubernetes.io/name: nodedrain-coordinator
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: nodedrain-coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodedrain-coordinator
    spec:
      serviceAccountName: nodedrain-coordinator
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      # It must be able to run while the last worker is drained. It does not tolerate a cordon.
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
          effect: NoSchedule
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
      # No runAsUser: the image names one, and OpenShift refuses any but its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: coordinator
          image: nodedrain
          command: [/coordinator]
          args:
            - --namespace=$(POD_NAMESPACE)
            - --pod-name=$(POD_NAME)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 2Gi
          securityContext:
            # The kubelet takes only the user from the image. On the pod, a group with no user can be refused.
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
