package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// quiet is longer than the coordinator puts off a write that changes only words.
const quiet = 2500 * time.Millisecond

// calls are part of the audit log, in the order that they were made.
type calls []sandbox.Call

func (c calls) where(keep func(sandbox.Call) bool) calls {
	return slices.DeleteFunc(slices.Clone(c), func(call sandbox.Call) bool { return !keep(call) })
}

func (c calls) count(match func(sandbox.Call) bool) float64 { return float64(len(c.where(match))) }

func byAgent(c sandbox.Call) bool       { return c.User == sandbox.AgentUser }
func byCoordinator(c sandbox.Call) bool { return c.User == sandbox.CoordinatorUser }
func byDaemon(c sandbox.Call) bool      { return byAgent(c) || byCoordinator(c) }
func byOperator(c sandbox.Call) bool    { return c.User == sandbox.OperatorUser }
func isElection(c sandbox.Call) bool    { return byCoordinator(c) && c.Resource == "leases" }
func isEviction(c sandbox.Call) bool    { return c.Resource == "pods/eviction" && c.Succeeded() }
func isRefusal(c sandbox.Call) bool     { return c.Resource == "pods/eviction" && !c.Succeeded() }

// isPacedEvent goes by who sends it, since an agent has no other Events.
func isPacedEvent(c sandbox.Call) bool { return byAgent(c) && c.Resource == "events" }

// isRollsLease counts only the write of each renewal. The audit log does not tell its read from the plugin's others.
func isRollsLease(c sandbox.Call) bool {
	return byOperator(c) && c.Verb == "patch" && c.Resource == "drainrequests"
}

// callsSince returns what the daemons and the operator have asked for.
func (r *rig) callsSince(start time.Time) (calls, error) {
	all, err := r.Calls()
	made := calls(all).where(func(c sandbox.Call) bool { return !c.At.Before(start) && (byDaemon(c) || byOperator(c)) })
	slices.SortStableFunc(made, func(a, b sandbox.Call) int { return a.At.Compare(b.At) })
	return made, err
}

// callsUntilQuiet is callsSince, up to the last call that is not for the Lease. So what a daemon
// writes in the wake of a step counts towards that step.
func (r *rig) callsUntilQuiet(ctx context.Context, start time.Time) (made calls, err error) {
	err = wait.PollUntilContextTimeout(ctx, quiet/5, patience, false, func(context.Context) (bool, error) {
		if made, err = r.callsSince(start); err != nil {
			return false, err
		}
		last := start
		for _, call := range made {
			if !isElection(call) {
				last = call.At
			}
		}
		made = made.where(func(c sandbox.Call) bool { return !c.At.After(last) })
		return time.Since(last) > quiet, nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for the daemons to fall quiet: %w", err)
	}
	return made, nil
}

// detail tells as much about some calls as the options ask for.
func (r *rig) detail(start time.Time, made calls) {
	counts := map[string]int{}
	for _, call := range made {
		user := call.User[strings.LastIndex(call.User, ":")+1:]
		kind := fmt.Sprintf("%-21s %-6s %-31s %d", user, call.Verb, cmp.Or(call.Resource, "(discovery)"), call.Code)
		counts[kind]++
		if r.options.Trace {
			fmt.Fprintf(r.options.Progress, "  %7.3f s  %s  %s\n", call.At.Sub(start).Seconds(), kind, call.Name)
		}
	}
	if r.options.Verbose {
		for _, kind := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(r.options.Progress, "  %9d  %s\n", counts[kind], kind)
		}
	}
}
