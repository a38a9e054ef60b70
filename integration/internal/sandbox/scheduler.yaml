apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: kube-scheduler.kubeconfig, qps: 500, burst: 1000}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
profiles:
  - schedulerName: default-scheduler
    plugins:
      multiPoint:
        # A preferred node outweighs all other scores, so a test can say where
        # a pod starts and still let it move. Other pods are placed as usual.
        enabled: [{name: NodeAffinity, weight: 100}]
