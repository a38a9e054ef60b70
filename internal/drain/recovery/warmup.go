package recovery

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// WarmUps returns the replacements whose warm-ups the slot waits for. A workload that is whole without them, because it has
// grown meanwhile, has none.
func (p Progress) WarmUps() (waits warmup.Waits) {
	if !p.hasLosses() {
		return nil
	}
	for _, moved := range p.Status.Baseline.Moved() {
		if len(p.Snapshot.PoliciesIn(moved.Namespace)) == 0 {
			continue
		}
		pods := p.Snapshot.PodsOf(moved.UID)
		if warming := warmup.Replacements(p.Snapshot, pods, p.Now); cluster.CountServing(pods)-int32(len(warming)) < moved.Ready {
			waits = append(waits, warming...)
		}
	}
	if len(waits) == 0 || !warmup.Applies(p.Snapshot, p.Drain, p.Now) {
		return nil
	}
	slices.SortFunc(waits, warmup.Compare)
	return waits
}
