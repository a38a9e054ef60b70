package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// demoLimit keeps a demo that is stuck from looking like one that is slow.
const demoLimit = 3 * time.Minute

// runDemo asks for every node at once, and then plays the operator, reacting only to Events.
func runDemo(ctx context.Context, cluster *sandbox.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, demoLimit)
	defer cancel()
	events, err := cluster.Client.CoreV1().Events(metav1.NamespaceDefault).Watch(ctx,
		metav1.ListOptions{FieldSelector: "involvedObject.kind=Node"})
	if err != nil {
		return err
	}
	defer events.Stop()

	d := demo{cluster: cluster, start: time.Now()}
	err = errors.Join(
		d.kubectl(ctx, "Two nodes may be out at once, from one zone at a time.",
			"patch", "drainpool", v1.DefaultPool, "--type=merge", "-p", `{"spec":{"maxUnavailable":2}}`),
		d.kubectl(ctx, "Ask for all six.",
			slices.Concat([]string{"annotate", "node"}, workers, []string{v1.DesiredAnnotation + "=drain"})...),
	)
	for err == nil && d.returned < len(workers) {
		change := <-events.ResultChan()
		event, ok := change.Object.(*corev1.Event)
		if !ok {
			return errors.Join(errors.New("the demo did not finish"), ctx.Err(), cluster.Err())
		}
		err = d.follow(ctx, event)
	}
	if err != nil {
		return err
	}
	return d.kubectl(ctx, "Every node was drained and is back, and no budget was bypassed.", "get", "nodedrains")
}

type demo struct {
	cluster  *sandbox.Cluster
	start    time.Time
	returned int
	blocked  string // the node that the impossible budget holds
	remedied bool
}

func (d *demo) follow(ctx context.Context, event *corev1.Event) error {
	if !strings.HasPrefix(event.Reason, "Drain") && event.Reason != v1.EventNodeReturned {
		return nil // one of Kubernetes' own
	}
	node := event.InvolvedObject.Name
	fmt.Printf("%3.0fs  %s  %-7s %-16s %s\n", time.Since(d.start).Seconds(), node, event.Type, event.Reason, event.Message)

	switch event.Reason {
	case v1.EventDrainBlocked:
		d.blocked = node
	case v1.EventDrainProgressing:
		if node == d.blocked && !d.remedied {
			d.remedied = true
			return d.kubectl(ctx, "That budget can never open. Take the remedy.",
				"patch", "pdb", "cache", "-p", `{"spec":{"minAvailable":2}}`)
		}
	case v1.EventDrained:
		return d.kubectl(ctx, "Now "+node+" could be patched and rebooted. Hand it back.",
			"annotate", "--overwrite", "node", node, v1.DesiredAnnotation+"=uncordon")
	case v1.EventNodeReturned:
		d.returned++
	}
	return nil
}

// kubectl shows a command as a person would type it, and runs it.
func (d *demo) kubectl(ctx context.Context, why string, args ...string) error {
	typed := slices.Clone(args)
	for i, arg := range typed {
		if strings.HasPrefix(arg, "{") {
			typed[i] = "'" + arg + "'"
		}
	}
	fmt.Printf("\n# %s\n$ kubectl %s\n", why, strings.Join(typed, " "))
	out, err := d.cluster.Kubectl(ctx, args...)
	fmt.Println(out)
	return err
}
