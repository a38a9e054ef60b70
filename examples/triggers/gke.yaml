# GKE documents no taint or condition for a Spot VM's preemption. Its kubelet stops the pods then.
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
spec:
  triggers:
    # GKE sets this before host maintenance of a GPU or TPU node, if its graceful termination is turned on.
    - name: host-maintenance
      taint: cloud.google.com/impending-node-termination
      for: 0s
    - name: kernel-deadlock
      condition: {type: KernelDeadlock, status: "True"}
