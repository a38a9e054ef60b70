package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A race has kubectl and nodedrain do the same work in turn, each in a cluster that is furnished again.
type race struct {
	title     string
	nodes     []*corev1.Node
	workloads []sandbox.Object
	// jobs, if there are any, start just before each lap.
	jobs []sandbox.Object
	// evictions is the fewest that the work can take. A lap with fewer did not do it.
	evictions float64
	// replicas, unless it is zero, has the Ready pods counted until there are as many again.
	replicas           int
	kubectl, nodedrain func(context.Context, *rig) error
	// prepare, if there is one, comes before nodedrain is timed, and foresees its seconds.
	prepare func(context.Context, *rig) (float64, error)
	judge   func(kubectl, nodedrain laps) []figure
}

// A lap is one timed step.
type lap struct {
	took     time.Duration
	calls    calls
	forecast float64
	service  service
	batch    batch
}

type laps []lap

func (l laps) median(of func(lap) float64) float64 {
	var values []float64
	for _, lap := range l {
		values = append(values, of(lap))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (l laps) seconds() float64 { return l.median(func(l lap) float64 { return l.took.Seconds() }) }

func (l laps) count(match func(sandbox.Call) bool) float64 {
	return l.median(func(l lap) float64 { return l.calls.count(match) })
}

func (c race) measure(ctx context.Context, r *rig) (Result, error) {
	var kubectl, nodedrain laps
	for range r.options.Runs {
		theirs, err := c.lap(ctx, r, false)
		if err != nil {
			return Result{}, err
		}
		ours, err := c.lap(ctx, r, true)
		if err != nil {
			return Result{}, err
		}
		kubectl, nodedrain = append(kubectl, theirs), append(nodedrain, ours)
	}
	return Result{title: c.title, figures: c.judge(kubectl, nodedrain)}, nil
}

// lap runs the daemons only when they are measured, so that they take no CPU time from kubectl.
func (c race) lap(ctx context.Context, r *rig, withDaemons bool) (lap, error) {
	if err := r.furnish(ctx, c.nodes, c.workloads...); err != nil {
		return lap{}, err
	}
	who, work := "kubectl", c.kubectl
	if withDaemons {
		who, work = "nodedrain", c.nodedrain
		if err := r.startDaemons(ctx); err != nil {
			return lap{}, err
		}
	}
	var forecast float64
	if withDaemons && c.prepare != nil {
		var err error
		if forecast, err = c.prepare(ctx, r); err != nil {
			return lap{}, err
		}
	}
	l, err := c.time(ctx, r, who, work)
	if err != nil {
		return lap{}, err
	}
	l.forecast = forecast
	if evicted := l.calls.count(isEviction); evicted < c.evictions {
		return lap{}, fmt.Errorf("%s evicted %.0f pods, and the work takes %.0f", who, evicted, c.evictions)
	}
	return l, errors.Join(r.stopDaemons(), r.Reset(ctx))
}

func (c race) time(ctx context.Context, r *rig, who string, work func(context.Context, *rig) error) (lap, error) {
	if c.jobs != nil {
		return r.timeAmongJobs(ctx, who, work, c.jobs)
	}
	if c.replicas == 0 {
		return r.time(ctx, who, work)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finish, err := r.watchService(ctx, c.replicas)
	if err != nil {
		return lap{}, err
	}
	l, err := r.time(ctx, who, work)
	if err != nil {
		return lap{}, err
	}
	l.service, err = finish()
	return l, err
}

func (r *rig) time(ctx context.Context, what string, work func(context.Context, *rig) error) (l lap, err error) {
	start := time.Now()
	if err := work(ctx, r); err != nil {
		return lap{}, err
	}
	l.took = time.Since(start)
	if l.calls, err = r.callsUntilQuiet(ctx, start); err != nil {
		return lap{}, err
	}
	r.tell("%s took %.2f s and %d requests", what, l.took.Seconds(), len(l.calls))
	r.detail(start, l.calls)
	return l, nil
}
