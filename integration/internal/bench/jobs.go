package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	batchSlots = 2
	patchTime  = 3 * time.Second
)

var batchNodes = func() (nodes []*corev1.Node) {
	for i := range 16 {
		nodes = append(nodes, fixture.Node(fmt.Sprintf("batch-%02d", i), fixture.Labelled("role", "batch"), fixture.CPUs(4)))
	}
	return nodes
}()

var aBusyPool = race{
	title: "Roll of 16 nodes that are full of jobs",
	nodes: batchNodes,
	jobs:  endlessJobs(),
	prepare: func(ctx context.Context, r *rig) (float64, error) {
		return 0, r.Provide(ctx, fixture.Workers(v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(batchSlots))}))
	},
	kubectl: func(ctx context.Context, r *rig) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(batchSlots)
		for _, node := range batchNodes {
			group.Go(func() error { return r.patchAfterJobs(ctx, node.Name) })
		}
		return group.Wait()
	},
	nodedrain: func(ctx context.Context, r *rig) error {
		return r.plugin(ctx, "roll", "--yes", "--selector=role", "--exec=sleep 3")
	},
	judge: func(kubectl, nodedrain laps) []figure {
		overFloor := func(l lap) float64 { return l.took.Seconds() / (l.batch.longest + patchTime).Seconds() }
		idle := func(l lap) float64 { return l.batch.idle.Seconds() }
		return []figure{
			times("time", kubectl, nodedrain).inChart("Roll 16 nodes that are full of jobs, 2 at a time"),
			measured("time / the longest job and one patch", "%.2fx", nodedrain.median(overFloor)).beside(kubectl.median(overFloor)).atMost(1.15),
			measured("idle node-seconds", "%.0f", nodedrain.median(idle)).beside(kubectl.median(idle)).atMost(75),
			measured("evicted jobs", "%.0f", nodedrain.count(isEviction)).beside(kubectl.count(isEviction)).atMost(0),
		}
	},
}

// endlessJobs gives each node a Job whose pods fill it, for 16, 20, … or 76 s. One pod runs, and one waits.
func endlessJobs() (jobs []sandbox.Object) {
	for i, node := range batchNodes {
		// If the lengths rose with the names, a script that goes by name would reach each node just as its first job ends.
		length := time.Duration(16+4*(7*i%len(batchNodes))) * time.Second
		job := fixture.Job(node.Name, fixture.Selects(corev1.LabelHostname, node.Name), fixture.NeedsCPU("3"), fixture.RunsFor(length))
		job.Spec.Parallelism, job.Spec.Completions = new(int32(2)), new(int32(1000))
		jobs = append(jobs, job)
	}
	return jobs
}

func (r *rig) patchAfterJobs(ctx context.Context, node string) error {
	if err := r.kubectl(ctx, "cordon", node); err != nil {
		return err
	}
	err := r.kubectl(ctx, "wait", "pods", "--namespace="+fixture.Namespace, "--field-selector=spec.nodeName="+node,
		"--for=jsonpath={.status.phase}=Succeeded", "--timeout="+patience.String())
	if err != nil {
		return err
	}
	time.Sleep(patchTime)
	return r.kubectl(ctx, "uncordon", node)
}

// batch is what became of a pool's jobs during a lap.
type batch struct {
	// longest is how long the last of the jobs that were running at the start went on.
	longest time.Duration
	// idle adds up the time for which each node had no job and took none.
	idle time.Duration
}

// timeAmongJobs starts the jobs only now, so that the lap has nearly all of their first pods' time to wait for.
func (r *rig) timeAmongJobs(ctx context.Context, who string, work func(context.Context, *rig) error, jobs []sandbox.Object) (lap, error) {
	for _, step := range []func(context.Context, sandbox.Object) error{r.Create, r.Settle} {
		for _, job := range jobs {
			if err := step(ctx, job); err != nil {
				return lap{}, err
			}
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A watch with no version begins with all that exists.
	pods, err := r.Client.CoreV1().Pods(fixture.Namespace).Watch(ctx, metav1.ListOptions{})
	if err != nil {
		return lap{}, err
	}
	defer pods.Stop()
	nodes, err := r.Client.CoreV1().Nodes().Watch(ctx, metav1.ListOptions{})
	if err != nil {
		return lap{}, err
	}
	defer nodes.Stop()

	tally, ended, followed := newIdleTally(time.Now()), make(chan struct{}), make(chan error, 1)
	go func() { followed <- tally.follow(pods, nodes, ended) }()
	l, err := r.time(ctx, who, func(ctx context.Context, r *rig) error {
		err := work(ctx, r)
		close(ended)
		return errors.Join(err, <-followed)
	})
	l.batch = tally.batch
	return l, err
}

type idleTally struct {
	batch
	start, counted time.Time
	closed         sets.Set[string]
	// running has the node of each pod that has one and has not ended, and first each node's first such pod.
	running, first map[string]string
}

func newIdleTally(start time.Time) *idleTally {
	return &idleTally{start: start, counted: start, closed: sets.New[string](), running: map[string]string{}, first: map[string]string{}}
}

func (t *idleTally) follow(pods, nodes watch.Interface, ended <-chan struct{}) error {
	for {
		var change watch.Event
		select {
		case <-ended:
			t.countUntil(time.Now())
			return nil
		case change = <-pods.ResultChan():
		case change = <-nodes.ResultChan():
		}
		if !t.note(change, time.Now()) {
			return errors.New("the watch on the pods or the nodes ended")
		}
	}
}

func (t *idleTally) countUntil(now time.Time) {
	empty := t.closed.Clone()
	for _, node := range t.running {
		empty.Delete(node)
	}
	t.idle, t.counted = t.idle+time.Duration(empty.Len())*now.Sub(t.counted), now
}

// note reports whether the change was to a node or a pod.
func (t *idleTally) note(change watch.Event, now time.Time) bool {
	t.countUntil(now)
	switch object := change.Object.(type) {
	case *corev1.Node:
		t.closed.Delete(object.Name)
		if object.Spec.Unschedulable || slices.ContainsFunc(object.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == v1.ClosedTaint }) {
			t.closed.Insert(object.Name)
		}
	case *corev1.Pod:
		node, phase := object.Spec.NodeName, object.Status.Phase
		if node != "" && change.Type != watch.Deleted && phase != corev1.PodSucceeded && phase != corev1.PodFailed {
			if t.running[object.Name] = node; t.first[node] == "" {
				t.first[node] = object.Name
			}
			break
		}
		if t.running[object.Name] != "" && t.first[node] == object.Name {
			t.longest = now.Sub(t.start)
		}
		delete(t.running, object.Name)
	default:
		return false
	}
	return true
}
