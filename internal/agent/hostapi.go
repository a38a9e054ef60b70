package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/kube/persist"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// retryThroughOutage repeats a call until the API server has answered it.
func retryThroughOutage(ctx context.Context, call func() error) error {
	err := persist.Call(ctx, call, func(err error) bool {
		if !apierrors.IsConflict(err) && ctx.Err() == nil {
			slog.WarnContext(ctx, "a call to the API server failed; trying again", "err", err)
		}
		return false
	})
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		return fmt.Errorf(`the agent was refused; is the component "host" installed? %w`, err)
	}
	return err
}

// readLive returns the Node, a drain and its request as they are now. The Node is read last.
func (a *Agent) readLive(ctx context.Context, drain string) (snapshot cluster.Snapshot, err error) {
	client := a.client
	err = retryThroughOutage(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		store := cluster.NewStore(nil)
		if err := watch.Load(ctx, store, watch.Drains(client).Named(drain)); err != nil {
			return err
		}
		if found := store.Snapshot().Drain(drain); found != nil {
			if err := watch.Load(ctx, store, watch.Requests(client).Named(found.Spec.Request)); err != nil {
				return err
			}
		}
		err := watch.Load(ctx, store, watch.Nodes(client).Named(a.config.NodeName))
		snapshot = store.Snapshot()
		return err
	})
	return snapshot, err
}

// annotate sets one of the Node's annotations to what value makes of the Node, unless that is nothing. It
// never overwrites a change that value has not seen.
func (a *Agent) annotate(ctx context.Context, key string, value func(*cluster.Node) string) error {
	return retryThroughOutage(ctx, func() error {
		node := a.node()
		if node == nil || value(node) == "" || value(node) == node.Annotations[key] {
			return nil
		}
		patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
			"uid": node.UID, "resourceVersion": node.ResourceVersion, "annotations": map[string]string{key: value(node)},
		}})
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		written, err := a.client.Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: names.Agent})
		if err != nil {
			return err
		}
		return a.own.Refresh(written)
	})
}
