package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/tools/programs"
)

// controllers are those that act on workloads, nodes, volumes and devices. The rest would only cost time.
var controllers = []string{
	"cronjob", "daemonset", "deployment", "job", "replicaset", "replicationcontroller", "statefulset",
	"disruption", "endpointslice", "resourcequota",
	"nodelifecycle", "taint-eviction-controller",
	"attachdetach", "persistentvolume-binder", "pv-protection", "pvc-protection", "resourceclaim-controller",
	"clusterrole-aggregation", "garbagecollector", "namespace", "podgc", "serviceaccount",
}

type paths struct{ checkout, kubernetes, etcd string }

func findPaths(ctx context.Context) (p paths, err error) {
	if p.checkout, err = programs.Checkout(ctx); err != nil {
		return p, err
	}
	if p.kubernetes, err = programs.Kubernetes(ctx); err != nil {
		return p, err
	}
	p.etcd, err = programs.Etcd(ctx)
	return p, err
}

// etcd asks for no credentials, so it listens only on sockets in our private
// directory. It wants them named like a host and a port.
const etcdSocket = "etcd:2379"

func (c *Cluster) startAPIServer(ctx context.Context) error {
	const clients, peers = "unix://" + etcdSocket, "unix://etcd:2380"
	err := c.startServer(c.paths.etcd,
		"--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers,
	)
	if err != nil {
		return err
	}
	socket := filepath.Join(c.Dir, etcdSocket)
	if err := c.await(ctx, "etcd", func() error { _, err := os.Stat(socket); return err }); err != nil {
		return err
	}
	return c.runAPIServer(ctx, c.apiServerFlags...)
}

func (c *Cluster) runAPIServer(ctx context.Context, further ...string) error {
	err := c.startServer(filepath.Join(c.paths.kubernetes, "kube-apiserver"), append(further,
		"--etcd-servers=unix://"+filepath.Join(c.Dir, etcdSocket),
		"--bind-address="+c.host, "--advertise-address="+c.host, "--secure-port="+c.port,
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=serving.crt", "--tls-private-key-file=serving.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer="+c.Config.Host,
		"--service-account-key-file=signing.key", "--service-account-signing-key-file=signing.key",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", // as strict as OpenShift
		"--allow-privileged",
		"--kubelet-preferred-address-types=InternalIP", // no node's name resolves
		"--audit-policy-file=audit-policy.yaml", "--audit-log-path="+auditLog, "--audit-log-maxsize=100000",
	)...)
	if err != nil {
		return err
	}
	c.apiServer = c.servers[len(c.servers)-1]
	return c.await(ctx, "the API server", func() error {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

func (c *Cluster) startControllers(ctx context.Context, further ...string) error {
	err := errors.Join(
		c.startServer(filepath.Join(c.paths.kubernetes, "kube-controller-manager"),
			"--kubeconfig=kube-controller-manager.kubeconfig", "--secure-port=0", "--leader-elect=false",
			"--controllers="+strings.Join(slices.Concat(controllers, further), ","),
			"--kube-api-qps=500", "--kube-api-burst=1000",
			"--flex-volume-plugin-dir=volume-plugins", // the default is under /usr, and gets created
			// Nodes send no heartbeats and fail only when told to, so a busy machine cannot fail one.
			"--node-monitor-grace-period=1000h", "--node-startup-grace-period=1000h", "--node-monitor-period=1s",
		),
		c.startServer(filepath.Join(c.paths.kubernetes, "kube-scheduler"), "--config=scheduler.yaml", "--secure-port=0"),
	)
	if err != nil {
		return err
	}

	// No pod is admitted to a namespace before it has its default service account.
	return c.await(ctx, "the controllers", func() error {
		namespaces, err := c.Client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, namespace := range namespaces.Items {
			if _, err := c.Client.CoreV1().ServiceAccounts(namespace.Name).Get(ctx, "default", metav1.GetOptions{}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cluster) startKwok(path string) error {
	return c.startServer(path,
		"--kubeconfig="+filepath.Join(c.Dir, "kwok.kubeconfig"), "--config="+filepath.Join(c.Dir, "stages.yaml"),
		"--manage-nodes-with-label-selector="+Fault+"!="+nodeUnreachable, "--node-lease-duration-seconds=0",
	)
}

func (c *Cluster) startServer(path string, args ...string) error {
	server, err := process.Start(process.Spec{
		Path: path,
		Args: args,
		// The scenarios are bound by the servers' CPU time, and much of that is garbage collection.
		Env: []string{"GOGC=300"},
		Dir: c.Dir,
		Log: filepath.Join(c.Dir, filepath.Base(path)+".log"),
	})
	if err == nil {
		c.servers = append(c.servers, server)
	}
	return err
}
