package cli

import (
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// requestFlags say how a new request takes its place among others.
type requestFlags struct {
	reason     reason
	priority   int64
	urgent     bool
	timeout    duration
	completeBy string
}

func (r *requestFlags) addFlags(flags *pflag.FlagSet) {
	r.reason.addFlag(flags, "Events, list and report")
	flags.Int64Var(&r.priority, "priority", 0, "requests with a higher `NUMBER` start first")
	flags.BoolVar(&r.urgent, "urgent", false, "start at once, past every limit, pause, halt, window and gate, but not past PDBs")
	flags.StringVar(&r.completeBy, "complete-by", "", "the nodes will be lost at this `TIME`, or after this duration: start at once, and delete each pod at its last moment, past its PDB")
	flags.Var(&r.timeout, "drain-timeout", "use this `DURATION` in place of the pool's timeout")
}

func (r *requestFlags) parse(spec *v1.DrainRequestSpec) error {
	if err := r.reason.check(); err != nil {
		return err
	}
	if r.priority < math.MinInt32 || r.priority > math.MaxInt32 {
		return usage("--priority is between %d and %d", math.MinInt32, math.MaxInt32)
	}
	spec.Reason, spec.Priority, spec.Urgent, spec.Timeout = string(r.reason), int32(r.priority), r.urgent, r.timeout.text
	var err error
	spec.CompleteBy, err = parseCompleteBy(r.completeBy, time.Now())
	return err
}

// parseCompleteBy takes an RFC 3339 time, or a duration from now. It returns nil for nothing.
func parseCompleteBy(typed string, now time.Time) (*metav1.Time, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(typed, " ", "T", 1)))
	var from duration
	if from.Set(typed) == nil {
		at, err = now.Add(from.length), nil
	}
	switch {
	case err != nil:
		return nil, usage("--complete-by %q: give a duration such as 110s, or a time with its zone such as %s", typed, now.Add(time.Hour).UTC().Format(time.RFC3339))
	case !at.After(now):
		return nil, usage("--complete-by %q: that time has passed", typed)
	}
	return new(metav1.NewTime(at)), nil
}
