apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodedrain-agent
  namespace: nodedrain-system
spec:
  template:
    spec:
      # systemctl has to see the host's init.
      hostPID: true
      securityContext:
        runAsNonRoot: false
        runAsUser: 0
        runAsGroup: 0
      containers:
        - name: agent
          # A hook's memory counts against the agent's, and a package manager can need a lot.
          resources:
            limits: null
          securityContext:
            privileged: true
            allowPrivilegeEscalation: true
            capabilities: null
            runAsGroup: null
          volumeMounts:
            - name: host
              mountPath: /host
              mountPropagation: HostToContainer
      volumes:
        - name: host
          hostPath:
            path: /
            type: Directory
