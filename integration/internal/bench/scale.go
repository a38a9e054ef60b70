package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

func startFleet(ctx context.Context, options Options) (*sandbox.Cluster, error) {
	fmt.Fprintf(options.Progress, "Making a cluster of %d nodes and %d pods\n", options.Nodes, options.Nodes*replicas)
	return sandbox.StartFilled(ctx, fleet(options.Nodes).fill)
}

func measureScale(ctx context.Context, r *rig) (result Result, err error) {
	f := fleet(r.options.Nodes)
	result.title = fmt.Sprintf("%d nodes and %d pods", f, f*replicas)
	r.tell("waiting for Kubernetes' controllers")
	err = wait.PollUntilContextTimeout(ctx, 3*time.Second, patience, false, func(ctx context.Context) (bool, error) { return f.isSettled(ctx, r.Cluster) })
	if err != nil {
		return result, fmt.Errorf("waiting for the cluster to settle: %w", err)
	}
	if r.operator, err = r.AddOperator(ctx); err != nil {
		return result, err
	}
	if err := r.startDaemonsUntil(ctx, r.leaderIsReady); err != nil {
		return result, err
	}
	for _, step := range []func(context.Context, *rig) ([]figure, error){f.size, f.checkOne, checkAll, f.queues, f.pauseQueue, f.noticeBehindQueue} {
		figures, err := step(ctx, r)
		if err != nil {
			return result, err
		}
		result.figures = append(result.figures, figures...)
	}
	return result, nil
}

func (r *rig) leaderIsReady(ctx context.Context) error {
	leader, err := r.daemons.Leader(ctx)
	if err == nil {
		_, err = leader.Get(ctx, "/readyz")
	}
	return err
}

func (fleet) size(ctx context.Context, r *rig) ([]figure, error) {
	pods, err := r.Client.CoreV1().Pods(namespaceOf(0)).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, err
	}
	encoded, encodingErr := json.Marshal(pods.Items[0])
	resident, residentErr := r.leaderMB(ctx)
	return []figure{
		measured("one pod, as JSON", "%.1f KB", float64(len(encoded))/1000),
		measured("coordinator: resident, idle", "%.0f MB", resident),
	}, errors.Join(encodingErr, residentErr)
}

// checkOne has to be the operator's first command, since it takes all of that user's reads for its own.
func (f fleet) checkOne(ctx context.Context, r *rig) ([]figure, error) {
	l, err := r.time(ctx, "check of one node", func(ctx context.Context, r *rig) error { return r.plugin(ctx, "check", f.node(0)) })
	if err != nil {
		return nil, err
	}
	reads, err := r.Reads(sandbox.OperatorUser)
	var unpaged, unselective float64
	for _, read := range reads {
		if read.IsUnpagedList() {
			unpaged++
			r.tell("not in pages: %+v", read)
		}
		if read.Resource == "pods" && !read.Query.Has("fieldSelector") && !read.Query.Has("labelSelector") {
			unselective++
		}
	}
	return []figure{
		measured("check of one node: time", "%.2f s", l.took.Seconds()),
		measured("  requests", "%.0f", l.calls.count(byOperator)),
		measured("  lists that are not in pages", "%.0f", unpaged).atMost(0),
		measured("  lists of pods without a selector", "%.0f", unselective).atMost(0),
	}, err
}

func checkAll(ctx context.Context, r *rig) ([]figure, error) {
	var kubectl, nodedrain laps
	for range r.options.Runs {
		theirs, err := r.time(ctx, "kubectl get pods", func(ctx context.Context, r *rig) error { return r.kubectl(ctx, "get", "pods", "-A", "-o", "json") })
		if err != nil {
			return nil, err
		}
		ours, err := r.time(ctx, "check --all", func(ctx context.Context, r *rig) error { return r.plugin(ctx, "check", "--all") })
		if err != nil {
			return nil, err
		}
		kubectl, nodedrain = append(kubectl, theirs), append(nodedrain, ours)
	}
	return []figure{
		times("check --all, and get pods -A -o json", kubectl, nodedrain).inChart(fmt.Sprintf("check --all against get pods -A -o json, %d pods", r.options.Nodes*replicas)),
		measured("  our time / kubectl's", "%.2fx", nodedrain.seconds()/kubectl.seconds()).atMost(0.5),
	}, nil
}
