package cli

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/spf13/pflag"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/actors"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// whoAmI returns the user's name as the API server sees it, or is empty if that cannot be asked. A change is then
// recorded under its field manager.
func (s *session) whoAmI(ctx context.Context) string {
	if s.user == "" {
		if review, err := s.client.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}); err == nil {
			s.user = review.Status.UserInfo.Username
		}
	}
	return s.user
}

// annotated adds annotations to a change, and removes those whose value is empty.
func annotated(change fields, annotations map[string]string) fields {
	values := fields{}
	for key, value := range annotations {
		if values[key] = value; value == "" {
			values[key] = nil
		}
	}
	change["metadata"] = fields{"annotations": values}
	return change
}

// cancellation is the change that cancels a request or a drain in the user's name. The first to cancel stays on record.
func (s *session) cancellation(ctx context.Context, isCancelled bool, why reason) fields {
	if isCancelled {
		return setSpec("cancel", true)
	}
	return annotated(setSpec("cancel", true), map[string]string{v1.CancelledByAnnotation: s.whoAmI(ctx), v1.CancelReasonAnnotation: text.Plain(string(why))})
}

// warnOfManagers says who else has set a field of a pool, and may set it back.
func (s *session) warnOfManagers(pool *v1.DrainPool, field string) {
	// These are people at a terminal, who do not come back.
	byHand := []string{names.Plugin, "kubectl-nodedrain", "kubectl-patch", "kubectl-edit", "kubectl-create"}
	if others := slices.DeleteFunc(actors.Managers(pool, "spec", field), func(each string) bool { return slices.Contains(byHand, each) }); len(others) > 0 {
		s.out.Say(terminal.Caution, "The field manager %s owns spec.%s of pool %s, and may undo this. Change or remove the field in its source.", text.List(others, 3), field, pool.Name)
	}
}

// reason is the value of --reason.
type reason string

const maxReason = 1024

func (r *reason) addFlag(flags *pflag.FlagSet, use string) {
	flags.StringVar((*string)(r), "reason", "", "say why in this `TEXT`, for "+use)
}

func (r *reason) check() error {
	if utf8.RuneCountInString(string(*r)) > maxReason {
		return usage("--reason is at most %d characters", maxReason)
	}
	return nil
}
