package evict

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Kind is how a Removal went. Only Failed is an error; the other refusals are normal waiting.
type Kind string

// The kinds of outcome.
const (
	// Accepted means that the pod is on its way. It may run for its whole grace period.
	Accepted Kind = "Accepted"
	// Gone means that the API server did not find this pod. Only the snapshot can confirm that it has left.
	Gone Kind = "Gone"
	// HeldByBudget means that a disruption budget allowed no disruption.
	HeldByBudget Kind = "HeldByBudget"
	// Denied means that an admission webhook said no, which some do while they move the pod themselves.
	Denied Kind = "Denied"
	// Throttled means that the API server is busy, or refuses for another reason that passes by itself.
	Throttled Kind = "Throttled"
	// Failed is anything else.
	Failed Kind = "Failed"
)

// Outcome is the result of a Removal.
type Outcome struct {
	Removal
	Kind Kind
	// Err is the refusal, for every kind but Accepted.
	Err error
	// RetryAfter is how long a busy API server asked us to wait.
	RetryAfter time.Duration
}

// The API server marks these replies in no other way than by their words.
var (
	webhookDenial = regexp.MustCompile(`^admission webhook "[^"]*" denied the request`)
	missingRight  = regexp.MustCompile(`User "[^"]*" cannot \w+ resource`)
)

const severalBudgets = "more than one PodDisruptionBudget"

func classify(removal Removal, err error) Outcome {
	outcome := Outcome{Removal: removal, Err: err}
	switch {
	case err == nil:
		outcome.Kind = Accepted
	case webhookDenial.MatchString(err.Error()):
		outcome.Kind = Denied
	case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause), isOverlap(err):
		outcome.Kind = HeldByBudget
	case apierrors.IsNotFound(err):
		outcome.Kind = Gone
	case apierrors.IsConflict(err):
		// Either the name now belongs to another pod, which the snapshot will show, or the API server lost a
		// race for the budget. Both pass.
		outcome.Kind = Throttled
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// The pod is about to be deleted with its namespace, which takes no more evictions.
		outcome.Kind = Throttled
	case apierrors.IsTooManyRequests(err):
		seconds, _ := apierrors.SuggestsClientDelay(err)
		outcome.Kind, outcome.RetryAfter = Throttled, time.Duration(seconds)*time.Second
	default:
		outcome.Kind, outcome.Err = Failed, explain(removal, err)
	}
	return outcome
}

func isOverlap(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Code == http.StatusInternalServerError && strings.Contains(status.ErrStatus.Message, severalBudgets)
}

func explain(removal Removal, err error) error {
	verb, right := "evict", "create pods/eviction"
	if removal.Delete {
		verb, right = "delete", "delete pods"
	}
	if apierrors.IsForbidden(err) && missingRight.MatchString(err.Error()) {
		return fmt.Errorf("cannot %s pod %s without the right to %s: %w", verb, removal.Pod, right, err)
	}
	return fmt.Errorf("cannot %s pod %s: %w", verb, removal.Pod, err)
}
