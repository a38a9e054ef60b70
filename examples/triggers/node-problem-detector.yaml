# node-problem-detector never clears these while it runs, and resets them to False when it restarts. So a node
# returns after a reboot, and also after a restart of the detector alone.
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
spec:
  triggers:
    - name: kernel-deadlock
      condition: {type: KernelDeadlock, status: "True"}
    - name: readonly-filesystem
      condition: {type: ReadonlyFilesystem, status: "True"}
    - name: xfs-shutdown
      condition: {type: XfsShutdown, status: "True"}
