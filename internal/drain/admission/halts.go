package admission

import (
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Halts maps each halted pool to the oldest request whose failure halts it.
func Halts(snapshot cluster.Snapshot) map[string]*v1.DrainRequest {
	halts := map[string]*v1.DrainRequest{}
	for _, request := range snapshot.Requests() {
		for _, pool := range HaltedBy(snapshot, request) {
			if earlier := halts[pool]; earlier == nil || request.CreationTimestamp.Before(&earlier.CreationTimestamp) {
				halts[pool] = request
			}
		}
	}
	return halts
}

// HaltedBy names the pool of each failure of a request that halts one.
func HaltedBy(snapshot cluster.Snapshot, request *v1.DrainRequest) []string {
	if request.Spec.Acknowledged || request.DeletionTimestamp != nil {
		return nil
	}
	var halted []string
	halt := func(name string, reason v1.Reason) {
		// An update that broke one node would break the next.
		if pool := snapshot.Pools().NamedOrDefault(name); pool.Spec.OnFailure == v1.OnFailureHalt || reason == v1.ReasonUpdateFailed {
			halted = append(halted, pool.Name)
		}
	}
	// It failed before it had a node, and so has no pool of its own.
	if request.Status.Phase == v1.RequestFailed && request.Status.Nodes == 0 && request.Status.Reason != v1.ReasonDeadlinePassed {
		halt(v1.DefaultPool, request.Status.Reason)
	}
	for _, drain := range snapshot.DrainsOf(request) {
		if drain.Status.Phase == v1.PhaseFailed && !drain.Status.Acknowledged {
			halt(drain.Status.Pool, drain.Status.Reason)
		}
	}
	return halted
}
