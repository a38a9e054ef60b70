# AKS runs node-problem-detector itself. VMEventScheduled is left out, because it is also True for a freeze
# of a few seconds.
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
spec:
  triggers:
    # The notice is 30 s. AKS may also set this condition for an advisory, which a trigger cannot tell from a
    # notice. Without completeWithin, no PDB is passed.
    - name: spot
      condition: {type: PreemptionScheduled, status: "True"}
      completeWithin: 25s
    - name: kernel-deadlock
      condition: {type: KernelDeadlock, status: "True"}
    - name: readonly-filesystem
      condition: {type: ReadonlyFilesystem, status: "True"}
    - name: filesystem-corruption
      condition: {type: FilesystemCorruptionProblem, status: "True"}
