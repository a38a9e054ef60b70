# Run aws-node-termination-handler in IMDS mode, with taintNode: true and cordonOnly: true. It then taints and
# cordons, and leaves the pods to nodedrain. In queue mode with cordonOnly it completes an Auto Scaling
# lifecycle hook at once, so the instance may go before it is drained.
apiVersion: nodedrain.dev/v1
kind: DrainPool
metadata:
  name: default
spec:
  triggers:
    # The notice is two minutes, and the handler polls for it.
    - name: spot
      taint: aws-node-termination-handler/spot-itn
      completeWithin: 110s
    - name: scheduled-maintenance
      taint: aws-node-termination-handler/scheduled-maintenance
      for: 0s
    # The handler sets this one only with enableRebalanceMonitoring: true.
    - name: rebalance
      taint: aws-node-termination-handler/rebalance-recommendation
      for: 0s
