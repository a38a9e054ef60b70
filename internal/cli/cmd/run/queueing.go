package run

import (
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/flags"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Queueing is the flags that say how a new request takes its place among others.
type Queueing struct {
	Reason                flags.Reason
	Priority              int64
	Urgent                bool
	Timeout               flags.Duration
	together              bool
	notBefore, completeBy string
}

func (q *Queueing) addFlags(f *pflag.FlagSet, mode v1.Mode) {
	q.Reason.AddFlag(f, "Events, list and report")
	f.Int64Var(&q.Priority, "priority", 0, "requests with a higher `NUMBER` start first")
	f.BoolVar(&q.Urgent, "urgent", false, "start at once, past every limit, pause, halt, window and gate, but not past PDBs")
	f.StringVar(&q.notBefore, "not-before", "", "keep the nodes queued until this `TIME`, or for this duration, and tell their pods' owners now")
	if mode != v1.ModeRetire {
		f.BoolVar(&q.together, "together", false, "start all of the nodes at once, past maxUnavailable, when no other node is out")
	}
	f.StringVar(&q.completeBy, "complete-by", "",
		"the nodes will be lost at this `TIME`, or after this duration: pass the limits once time runs short, and delete each pod at its last moment, past its PDB")
	f.Var(&q.Timeout, "drain-timeout", "use this `DURATION` in place of the pool's timeout")
}

func (q *Queueing) parse(spec *v1.DrainRequestSpec) error {
	if err := q.Reason.Validate(); err != nil {
		return err
	}
	if q.Priority < math.MinInt32 || q.Priority > math.MaxInt32 {
		return exit.Usage("--priority is between %d and %d", math.MinInt32, math.MaxInt32)
	}
	spec.Reason, spec.Priority, spec.Urgent, spec.Timeout = string(q.Reason), int32(q.Priority), q.Urgent, q.Timeout.Text
	spec.Together = q.together
	var err error
	if spec.NotBefore, err = parseTime("--not-before", q.notBefore, time.Now()); err != nil {
		return err
	}
	if spec.CompleteBy, err = parseTime("--complete-by", q.completeBy, time.Now()); err != nil {
		return err
	}
	if spec.NotBefore != nil && spec.CompleteBy != nil && !spec.NotBefore.Before(spec.CompleteBy) {
		return exit.Usage("--not-before must be before --complete-by; a duration counts from now in both")
	}
	return nil
}

// parseTime takes an RFC 3339 time, or a duration from now. It returns nil for nothing.
func parseTime(flag, typed string, now time.Time) (*metav1.Time, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(typed, " ", "T", 1)))
	var from flags.Duration
	if from.Set(typed) == nil {
		at, err = now.Add(from.Length), nil
	}
	switch {
	case err != nil:
		return nil, exit.Usage("%s %q: give a duration such as 110s, or a time with its zone such as %s", flag, typed,
			now.Add(time.Hour).UTC().Format(time.RFC3339))
	case !at.After(now):
		return nil, exit.Usage("%s %q: that time has passed", flag, typed)
	}
	return new(metav1.NewTime(at)), nil
}
