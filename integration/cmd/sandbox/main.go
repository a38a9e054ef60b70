// Command sandbox starts a small cluster with nodedrain in it, and keeps it up
// until Ctrl-C. With -demo it drains the cluster's nodes, tells the story, and ends.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

func main() {
	demo := flag.Bool("demo", false, "drain every node, then stop")
	webhook := flag.Bool("webhook", false, "install the component webhook")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	activity := keepUp
	if *demo {
		activity = runDemo
	}
	err := withCluster(ctx, *webhook, activity)
	interrupted := ctx.Err() != nil
	stop()

	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func keepUp(ctx context.Context, cluster *sandbox.Cluster) error {
	fmt.Printf(`
The cluster is up. In another terminal:

  export KUBECONFIG=%s
  export PATH=%s:%s:$PATH
  kubectl annotate --overwrite node a1 nodedrain.dev/desired=drain
  kubectl events --for node/a1 --watch

Its logs are in %s. Ctrl-C removes it.
`, cluster.Kubeconfig, cluster.Bin(), filepath.Dir(cluster.KubectlPath()), cluster.Dir)

	return wait.PollUntilContextCancel(ctx, time.Second, false, func(context.Context) (bool, error) {
		return false, cluster.Err()
	})
}
