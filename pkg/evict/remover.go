package evict

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

const (
	parallelism = 16
	// requestTimeout leaves room for a webhook's default timeout of 10 s, so that its error comes through.
	requestTimeout = 15 * time.Second
	// lastEvictionTimeout leaves time to delete a pod whose eviction hangs at its last moment.
	lastEvictionTimeout = 2 * time.Second
)

// Remover evicts and deletes pods. It is safe for concurrent use.
type Remover struct {
	client  rest.Interface
	backoff backoff
}

// NewRemover returns a Remover. client is the core group's, as from CoreV1().RESTClient().
func NewRemover(client rest.Interface) *Remover { return &Remover{client: client} }

// Remove tries each removal once, in parallel, and returns the outcomes in the same order. For a while after
// the API server has said that it is busy, removals are Throttled without being sent, unless they are OutOfTime.
//
// Unless isWanted is nil, it is called just before each request, from several goroutines. Where it returns
// false, the removal is not sent and has no outcome.
func (r *Remover) Remove(ctx context.Context, removals []Removal, isWanted func() bool) []Outcome {
	outcomes := make([]Outcome, len(removals))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, removal := range removals {
		group.Go(func() error {
			if isWanted == nil || isWanted() {
				outcomes[i] = r.remove(ctx, removal)
			}
			return nil
		})
	}
	_ = group.Wait() // Errors are outcomes.
	return slices.DeleteFunc(outcomes, func(outcome Outcome) bool { return outcome.Kind == "" })
}

func (r *Remover) remove(ctx context.Context, removal Removal) Outcome {
	if left := r.backoff.left(time.Now()); left > 0 && !removal.OutOfTime {
		return Outcome{Removal: removal, Kind: Throttled, Err: errBackingOff, RetryAfter: left}
	}
	outcome := classify(removal, r.send(ctx, removal))
	r.backoff.note(outcome, time.Now())
	return outcome
}

func (r *Remover) send(ctx context.Context, removal Removal) error {
	timeout := requestTimeout
	if removal.OutOfTime && !removal.Delete {
		timeout = lastEvictionTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	pod := removal.Pod
	options := &metav1.DeleteOptions{
		GracePeriodSeconds: removal.GracePeriodSeconds,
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
