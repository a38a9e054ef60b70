package evict

import (
	"cmp"
	"context"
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
}

// NewRemover returns a Remover that sends at most perSecond requests a second, after a burst of twice that.
// client is the core group's, as from CoreV1().RESTClient().
func NewRemover(client rest.Interface, perSecond float64) *Remover {
	return &Remover{client: client, limiter: rate.NewLimiter(rate.Limit(perSecond), max(1, int(2*perSecond)))}
}

// Remove tries each removal once, in parallel, and returns the outcomes in the same order. A nil
// grace period leaves each removal its own. For a while after the API server has said that it is busy,
// removals are Throttled without being sent.
func (r *Remover) Remove(ctx context.Context, removals []Removal, gracePeriodSeconds *int64) []Outcome {
	outcomes := make([]Outcome, len(removals))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, removal := range removals {
		group.Go(func() error {
			outcomes[i] = r.remove(ctx, removal, gracePeriodSeconds)
			return nil
		})
	}
	_ = group.Wait() // Errors are outcomes.
	return outcomes
}

func (r *Remover) remove(ctx context.Context, removal Removal, gracePeriodSeconds *int64) Outcome {
	if err := r.limiter.Wait(ctx); err != nil {
		return classify(removal, err)
	}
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
