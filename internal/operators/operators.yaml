# What a drain has to know of other projects. operators.go describes the fields, and "make generate" turns
# this file into docs/reference/operators.md.
#
# List a volume as scratch only if package localdata would take it for data, and the pod rebuilds it when it starts.
# Leave out any volume that takes the place of a PersistentVolumeClaim, or list it as optional if only a setting puts it to use.

# Storage

- project: Longhorn
  pods:
    - what: instance managers
      owners: [InstanceManager.longhorn.io]
      runs: Service
      boundToNode: true
      source: longhorn/longhorn-manager controller/instance_manager_controller.go
    - what: backing image managers and data sources
      owners: [BackingImageManager.longhorn.io, BackingImageDataSource.longhorn.io]
      runs: Service
      boundToNode: true
      source: longhorn/longhorn-manager controller/backing_image_manager_controller.go
    - what: share managers
      owners: [ShareManager.longhorn.io]
      runs: Service
      source: longhorn/longhorn-manager controller/share_manager_controller.go
  budgets:
    - what: an instance manager's
      selects: [longhorn.io/component=instance-manager]
      names: [instance-manager-*]
      opens: once no volume is attached to the node, and each has a healthy replica elsewhere
      source: longhorn/longhorn-manager controller/instance_manager_controller.go

- project: Rook
  pods:
    - what: Ceph daemons
      label: rook_cluster
      scratch: [activate-osd]
      source: rook/rook pkg/operator/ceph/controller/spec.go
    - what: managers
      label: app=rook-ceph-mgr
      scratch: [ceph-daemon-data]
      source: rook/rook pkg/operator/ceph/controller/spec.go
    - what: managers' sidecars
      label: app=rook-ceph-mgr
      scratch: [rook-config, default-config-dir]
      source: rook/rook pkg/operator/ceph/cluster/mgr/spec.go
    - what: the operator
      label: app=rook-ceph-operator
      scratch: [rook-config, default-config-dir, webhook-cert]
      source: rook/rook deploy/charts/rook-ceph/templates/deployment.yaml
    - what: the toolbox
      label: app=rook-ceph-tools
      scratch: [ceph-config]
      source: rook/rook deploy/examples/toolbox.yaml
    - what: metadata servers
      label: app=rook-ceph-mds
      scratch: [ceph-daemon-data]
      source: rook/rook pkg/operator/ceph/controller/spec.go
    - what: object gateways
      label: app=rook-ceph-rgw
      scratch: [ceph-daemon-data]
      source: rook/rook pkg/operator/ceph/controller/spec.go
  budgets:
    - what: the monitors'
      names: [rook-ceph-mon-pdb]
      opens: once a monitor's failover has ended
      source: rook/rook pkg/operator/ceph/cluster/mon/drain.go
    - what: the OSDs'
      owners: [CephCluster.ceph.rook.io]
      names: [rook-ceph-osd*]
      opens: once Ceph has healed in the other failure domain
      source: rook/rook pkg/operator/ceph/disruption/clusterdisruption/osd.go

# Databases

- project: CloudNativePG
  budgets:
    - what: the primary's
      owners: [Cluster.postgresql.cnpg.io]
      opens: by switching over to a replica, once the node is cordoned
      switchover: true
      source: cloudnative-pg/cloudnative-pg pkg/specs/poddisruptionbudget.go

- project: Crunchy PGO
  budgets:
    - what: an instance set's
      owners: [PostgresCluster.postgres-operator.crunchydata.com]
      source: CrunchyData/postgres-operator internal/controller/postgrescluster/pod_disruption_budget.go

- project: Zalando's Postgres operator
  budgets:
    # It switches over on a cordon only where node_readiness_label is set, which the PDB does not show.
    - what: the primary's
      selects: [spilo-role=master]
      source: zalando/postgres-operator pkg/controller/node.go

- project: cass-operator
  pods:
    - what: Cassandra nodes
      label: app.kubernetes.io/managed-by=cass-operator
      scratch: [server-config, etc-cassandra, vector-lib]
      source: k8ssandra/cass-operator pkg/reconciliation/construct_podtemplatespec.go
  budgets:
    - what: a datacenter's
      owners: [CassandraDatacenter.cassandra.datastax.com]
      source: k8ssandra/cass-operator pkg/reconciliation/constructor.go

- project: Elastic Cloud on Kubernetes
  pods:
    - what: Kibana
      label: common.k8s.elastic.co/type=kibana
      scratch: [kibana-data]
      source: elastic/cloud-on-k8s pkg/controller/kibana/pod.go
  budgets:
    - what: a cluster's
      owners: [Elasticsearch.elasticsearch.k8s.elastic.co]
      opens: once the cluster is green, if it has more than one node of each role
      source: elastic/cloud-on-k8s pkg/controller/elasticsearch/pdb/reconcile.go

# Messaging

- project: Strimzi
  pods:
    - what: brokers
      label: strimzi.io/kind=Kafka
      scratch: [ready-files]
      source: strimzi/strimzi-kafka-operator cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaCluster.java
  budgets:
    - what: the brokers'
      owners: [Kafka.kafka.strimzi.io]
      selects: [strimzi.io/kind=Kafka]
      opens: by restarting the pod itself, once its Drain Cleaner has seen the eviction request
      source: strimzi/drain-cleaner src/main/java/io/strimzi/ValidatingWebhook.java

- project: RabbitMQ
  pods:
    - what: brokers
      label: app.kubernetes.io/component=rabbitmq
      scratch: [rabbitmq-erlang-cookie]
      source: rabbitmq/cluster-operator internal/resource/statefulset.go

# Virtual machines

- project: KubeVirt
  pods:
    # A live migration carries the emptyDirs' disks along. A VM that restarts instead gets a new instance.
    - what: virt-launcher
      owners: [VirtualMachineInstance.kubevirt.io]
      runs: Service
      scratch: ["*"]
      migrates: true
      workload: {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance}
      source: kubevirt/kubevirt pkg/virt-controller/services/template.go
    - what: hot-plugged disks
      label: kubevirt.io=hotplug-disk
      runs: Service
      scratch: [hotplug-disks]
      boundToNode: true
      source: kubevirt/kubevirt pkg/virt-controller/services/template.go
    - what: export servers
      owners: [VirtualMachineExport.export.kubevirt.io]
      runs: Service
      source: kubevirt/kubevirt pkg/virt-controller/services/template.go
  budgets:
    - what: a virtual machine's
      owners: [VirtualMachineInstance.kubevirt.io]
      opens: by migrating the virtual machine, once it has seen the eviction request
      source: kubevirt/kubevirt docs/handling-eviction-requests.md

# Game servers

- project: Agones
  pods:
    # With eviction.safe: OnUpgrade they have this label, and still refuse the Cluster Autoscaler.
    - what: game servers that may be evicted
      owners: [GameServer.agones.dev]
      label: agones.dev/safe-to-evict=true
      runs: Service
      disposable: true
      source: googleforgames/agones pkg/cloudproduct/eviction/eviction.go
    # Their restartPolicy may be Always. Agones deletes the pod when its match has ended.
    - what: other game servers
      owners: [GameServer.agones.dev]
      runs: Job
      source: googleforgames/agones pkg/apis/agones/v1/gameserver.go
  budgets:
    - what: the game servers'
      names: [agones-gameserver-safe-to-evict-false]
      selects: [agones.dev/safe-to-evict=false]
      advice: >-
        leave the PDB as it is, since it protects live matches; each server goes when its match ends. To move the idle ones,
        change an annotation in their Fleet's spec.template after the cordon: Agones then replaces all but the Allocated and Reserved
      source: googleforgames/agones install/helm/agones/templates/pdb.yaml

# Machine learning and data

- project: KubeRay
  pods:
    - what: a RayService's heads and workers
      owners: [RayCluster.ray.io]
      label: ray.io/serve
      runs: Service
      source: ray-project/kuberay ray-operator/controllers/ray/common/pod.go
    # The cluster's jobs end with its head, and no label on a pod tells a RayJob's cluster from one that stays.
    - what: other heads
      owners: [RayCluster.ray.io]
      label: ray.io/node-type=head
      runs: Job
      source: ray-project/kuberay ray-operator/controllers/ray/common/pod.go
    - what: workers
      owners: [RayCluster.ray.io]
      runs: Service
      source: ray-project/kuberay ray-operator/controllers/ray/common/pod.go

- project: LeaderWorkerSet
  gang:
    what: a leader and its workers
    kind: LeaderWorkerSet group
    nameLabels: [leaderworkerset.sigs.k8s.io/name, leaderworkerset.sigs.k8s.io/group-index]
    unless: [leaderworkerset.sigs.k8s.io/size=1]
    source: kubernetes-sigs/lws api/leaderworkerset/v1/leaderworkerset_types.go
  pods:
    # Losing one pod recreates its whole group, with a new StatefulSet for the workers.
    - what: leaders and workers
      label: leaderworkerset.sigs.k8s.io/name
      workload: {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, nameLabel: leaderworkerset.sigs.k8s.io/name}
      source: kubernetes-sigs/lws api/leaderworkerset/v1/leaderworkerset_types.go

- project: JobSet
  # When one of its Jobs fails, it fails or creates all of them again.
  gang:
    what: all of its Jobs, also those of Kubeflow Trainer's TrainJob
    kind: JobSet
    nameLabels: [jobset.sigs.k8s.io/jobset-name]
    source: kubernetes-sigs/jobset api/jobset/v1alpha2/jobset_types.go

- project: Kubeflow
  gang:
    what: a job of the Training Operator or the MPI Operator
    kind: Kubeflow job
    nameLabels: [training.kubeflow.org/job-name]
    source: kubeflow/mpi-operator pkg/apis/kubeflow/v2beta1/constants.go
  pods:
    # Their restartPolicy may be Always.
    - what: training jobs
      label: training.kubeflow.org/job-name
      runs: Job
      source: kubeflow/training-operator pkg/apis/kubeflow.org/v1/common_types.go

- project: Flink
  pods:
    # Their controller is the JobManager's Deployment, whose replicas do not count them.
    - what: native TaskManagers
      owners: [Deployment.apps]
      label: type=flink-native-kubernetes
      runs: Service
      workload: {apiVersion: flink.apache.org/v1, kind: TaskManagers}
      source: apache/flink flink-kubernetes/src/main/java/org/apache/flink/kubernetes/kubeclient/Fabric8FlinkKubeClient.java

- project: Spark
  pods:
    - what: drivers and executors
      label: spark-role
      runs: Job
      scratch: [spark-local-dir-*]
      source: apache/spark resource-managers/kubernetes/core/src/main/scala/org/apache/spark/deploy/k8s/features/LocalDirsFeatureStep.scala

# Schedulers and queues

- project: Volcano
  # Its annotation scheduling.k8s.io/group-name is no sign: it makes a PodGroup for every pod that it schedules.
  gang:
    what: a Volcano Job
    kind: Volcano job
    nameLabels: [volcano.sh/job-name]
    onlyJobs: true
    source: volcano-sh/apis pkg/apis/batch/v1alpha1/labels.go

- project: Kueue
  # It also makes a group of a StatefulSet's pods, and marks that as serving.
  gang:
    what: a group of plain pods
    kind: Kueue group
    nameLabels: [kueue.x-k8s.io/pod-group-name]
    onlyJobs: true
    unless: [kueue.x-k8s.io/pod-group-serving=true, kueue.x-k8s.io/pod-group-total-count=1]
    source: kubernetes-sigs/kueue pkg/controller/jobs/pod/constants/constants.go

- project: Scheduler plugins
  gang:
    what: a PodGroup of the coscheduling plugin
    kind: coscheduling group
    nameLabels: [scheduling.x-k8s.io/pod-group]
    onlyJobs: true
    source: kubernetes-sigs/scheduler-plugins apis/scheduling/v1alpha1/types.go

- project: Kubernetes
  # The pod does not show whether its group's policy is gang or basic. In doubt, a job's pods need each other.
  gang:
    what: a PodGroup
    kind: PodGroup
    schedulingGroup: true
    onlyJobs: true
    source: kubernetes/api core/v1/types.go

# CI and workflows

- project: Actions Runner Controller
  pods:
    - what: listeners
      owners: [AutoscalingListener.actions.github.com]
      runs: Service
      workload: {apiVersion: actions.github.com/v1alpha1, kind: AutoscalingListener}
      source: actions/actions-runner-controller controllers/actions.github.com/resourcebuilder.go
    # An idle one ends only after its next job, and its pod looks like a busy one's.
    - what: ephemeral runners
      owners: [EphemeralRunner.actions.github.com]
      runs: Job
      scratch: [work, dind-externals]
      source: actions/actions-runner-controller controllers/actions.github.com/resourcebuilder.go

- project: GitLab Runner
  pods:
    - what: jobs
      label: job.runner.gitlab.com/pod
      runs: Job
      source: gitlabhq/gitlab-runner executors/kubernetes/kubernetes.go

- project: Jenkins
  pods:
    - what: agents
      label: jenkins/label
      runs: Job
      source: jenkinsci/kubernetes-plugin src/main/java/org/csanchez/jenkins/plugins/kubernetes/PodTemplate.java

- project: Airflow
  pods:
    - what: the KubernetesExecutor's tasks
      label: airflow-worker
      runs: Job
      source: apache/airflow providers/cncf/kubernetes/src/airflow/providers/cncf/kubernetes/pod_generator.py
    - what: the KubernetesPodOperator's tasks
      label: kubernetes_pod_operator
      runs: Job
      source: apache/airflow providers/cncf/kubernetes/src/airflow/providers/cncf/kubernetes/operators/pod.py

- project: Argo Workflows
  pods:
    - what: steps
      owners: [Workflow.argoproj.io]
      runs: Job
      sidecars: [wait]
      source: argoproj/argo-workflows workflow/controller/workflowpod.go

- project: Tekton
  pods:
    - what: tasks
      owners: [TaskRun.tekton.dev]
      runs: Job
      scratch: [tekton-internal-*]
      source: tektoncd/pipeline pkg/pod/pod.go

# Service meshes and other sidecars

- project: Istio
  proxy: {container: istio-proxy, exitsCleanly: true, source: istio/istio pilot/cmd/pilot-agent/app/cmd.go}
  pods:
    - what: sidecars and gateways
      label: service.istio.io/canonical-name
      scratch: [istio-data]
      source: istio/istio manifests/charts/istio-control/istio-discovery/files/injection-template.yaml

- project: Linkerd
  proxy: {container: linkerd-proxy, exitsCleanly: true, source: linkerd/linkerd2-proxy linkerd2-proxy/src/main.rs}

- project: Dapr
  proxy: {container: daprd, source: dapr/dapr pkg/injector/consts/consts.go}

- project: Vault
  proxy: {container: vault-agent, source: hashicorp/vault-k8s agent-inject/agent/container_sidecar.go}

- project: Cloud SQL
  proxy: {container: cloud-sql-proxy, source: GoogleCloudPlatform/cloud-sql-proxy examples/k8s-sidecar/proxy_with_workload_identity.yaml}

- project: Consul
  proxy: {container: consul-dataplane, source: hashicorp/consul-k8s control-plane/connect-inject/webhook/consul_dataplane_sidecar.go}
  pods:
    - what: sidecars
      label: consul.hashicorp.com/connect-inject-status
      scratch: [consul-connect-inject-data]
      source: hashicorp/consul-k8s control-plane/connect-inject/webhook/container_volume.go

- project: Knative
  pods:
    - what: revisions
      label: serving.knative.dev/revision
      scratch: [knative-internal]
      source: knative/serving pkg/reconciler/revision/resources/deploy.go

# Add-ons

- project: Operator Lifecycle Manager
  pods:
    # Older releases do not mark the reference as the pod's controller.
    - what: catalogs
      owners: [CatalogSource.operators.coreos.com]
      scratch: [catalog-content]
      source: operator-framework/operator-lifecycle-manager pkg/controller/registry/reconciler/reconciler.go

- project: Flux
  pods:
    # Its volume "data" is a cache of artifacts that it fetches again.
    - what: the source controller
      label: app=source-controller
      scratch: [data]
      source: fluxcd/source-controller config/manager/deployment.yaml
    # Its volume "data" is a cache of the tags that it finds in registries.
    - what: the image reflector
      label: app=image-reflector-controller
      scratch: [data]
      source: fluxcd/image-reflector-controller config/manager/deployment.yaml

- project: Harbor
  pods:
    # The chart makes it an emptyDir even where persistence is on.
    - what: the core
      label: app=harbor
      scratch: [psc]
      source: goharbor/harbor-helm templates/core/core-dpl.yaml

- project: Keycloak
  pods:
    # The chart always gives it a database server, so its directory "data" holds no realm.
    - what: servers from Bitnami's chart
      label: app.kubernetes.io/component=keycloak
      scratch: [empty-dir]
      source: bitnami/charts bitnami/keycloak/templates/configmap-env-vars.yaml

- project: Prometheus Pushgateway
  pods:
    # It writes a file only with --persistence.file.
    - what: gateways
      label: app.kubernetes.io/name=prometheus-pushgateway
      optional: [storage-volume]
      source: prometheus/pushgateway main.go

- project: Traefik
  pods:
    # It holds certificates once an ACME resolver's storage is set to it.
    - what: proxies
      label: app.kubernetes.io/name=traefik
      optional: [data]
      source: traefik/traefik-helm-chart traefik/templates/_podtemplate.tpl

- project: Velero
  pods:
    # It is for init containers to put plugins in, and looks unexplained where there are none.
    - what: the server
      label: app.kubernetes.io/name=velero
      scratch: [plugins]
      source: vmware-tanzu/helm-charts charts/velero/templates/deployment.yaml
