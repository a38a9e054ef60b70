package cli

import (
	"math"

	"github.com/spf13/pflag"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// requestFlags say how a new request takes its place among others.
type requestFlags struct {
	reason   string
	priority int64
	urgent   bool
	timeout  duration
}

func (r *requestFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.reason, "reason", "", "say why in this `TEXT`, for Events and list")
	flags.Int64Var(&r.priority, "priority", 0, "requests with a higher `NUMBER` start first")
	flags.BoolVar(&r.urgent, "urgent", false, "start at once, past every limit, pause, halt, window and gate, but not past PDBs")
	flags.Var(&r.timeout, "drain-timeout", "use this `DURATION` in place of the pool's timeout")
}

const maxReason = 1024

func (r *requestFlags) parse(spec *v1.DrainRequestSpec) error {
	if len([]rune(r.reason)) > maxReason {
		return usage("--reason is at most %d characters", maxReason)
	}
	if r.priority < math.MinInt32 || r.priority > math.MaxInt32 {
		return usage("--priority is between %d and %d", math.MinInt32, math.MaxInt32)
	}
	spec.Reason, spec.Priority, spec.Urgent, spec.Timeout = r.reason, int32(r.priority), r.urgent, r.timeout.text
	return nil
}
