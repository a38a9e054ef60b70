package evict

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

const (
	parallelism = 16
	// requestTimeout leaves room for a webhook's default timeout of 10 s, so that its error comes through.
	requestTimeout = 15 * time.Second
)

// Remover evicts and deletes pods. It is safe for concurrent use.
type Remover struct {
	client  rest.Interface
	limiter *rate.Limiter
	brake   brake

	mu sync.Mutex
	// latest is the last time that Reserve gave the limiter.
	latest time.Time
}

// NewRemover returns a Remover that sends at most perSecond requests a second, after a burst of twice that.
// client is the core group's, as from CoreV1().RESTClient().
func NewRemover(client rest.Interface, perSecond float64) *Remover {
	return &Remover{client: client, limiter: rate.NewLimiter(rate.Limit(perSecond), max(1, int(min(2*perSecond, math.MaxInt32))))}
}

// Remove tries each removal once, in parallel, and returns the outcomes in the same order. A nil
// grace period leaves each removal its own. For a while after the API server has said that it is busy,
// removals are Throttled without being sent.
//
// It waits for the rate limit. A controller, which must not, uses Reserve and Send.
func (r *Remover) Remove(ctx context.Context, removals []Removal, gracePeriodSeconds *int64) []Outcome {
	return inParallel(removals, func(removal Removal) Outcome {
		if err := r.limiter.Wait(ctx); err != nil {
			return Outcome{Removal: removal, Kind: Throttled, Err: err}
		}
		return r.remove(ctx, removal, gracePeriodSeconds)
	})
}

// Send is Remove for removals that Reserve has allowed. It calls isWanted just before each request, from
// several goroutines. Where that is false, the removal is not sent and has no outcome.
func (r *Remover) Send(ctx context.Context, removals []Removal, gracePeriodSeconds *int64, isWanted func() bool) []Outcome {
	outcomes := inParallel(removals, func(removal Removal) Outcome {
		if !isWanted() {
			return Outcome{}
		}
		return r.remove(ctx, removal, gracePeriodSeconds)
	})
	return slices.DeleteFunc(outcomes, func(outcome Outcome) bool { return outcome.Kind == "" })
}

func inParallel(removals []Removal, try func(Removal) Outcome) []Outcome {
	outcomes := make([]Outcome, len(removals))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, removal := range removals {
		group.Go(func() error {
			outcomes[i] = try(removal)
			return nil
		})
	}
	_ = group.Wait() // Errors are outcomes.
	return outcomes
}

func (r *Remover) remove(ctx context.Context, removal Removal, gracePeriodSeconds *int64) Outcome {
	if left := r.brake.left(time.Now()); left > 0 {
		return Outcome{Removal: removal, Kind: Throttled, Err: errBraking, RetryAfter: left}
	}
	outcome := classify(removal, r.send(ctx, removal, gracePeriodSeconds))
	r.brake.note(outcome, time.Now())
	return outcome
}

func (r *Remover) send(ctx context.Context, removal Removal, gracePeriodSeconds *int64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	pod := removal.Pod
	options := &metav1.DeleteOptions{
		GracePeriodSeconds: cmp.Or(gracePeriodSeconds, removal.GracePeriodSeconds),
		// A StatefulSet's next pod has the same name, and may be on another node.
		Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
	}
	request := r.client.Delete().Body(options)
	if !removal.Delete {
		request = r.client.Post().SubResource("eviction").Body(&policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
			DeleteOptions: options,
		})
	}
	// Left to itself, client-go repeats a refusal that has Retry-After ten times, for up to 100 s.
	return request.Namespace(pod.Namespace).Resource("pods").Name(pod.Name).MaxRetries(0).Do(ctx).Error()
}
