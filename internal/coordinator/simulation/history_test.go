package simulation

import (
	"flag"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var histories = flag.Int("histories", 160, "how many histories to play")

const (
	steps = 32
	// shards are played in parallel. Their number is fixed, so that a seed means the same on every machine.
	shards = 16
	// longRun is enough histories to reach the rare states.
	longRun = 5000
)

// A run that misses one of these states has not tested what it is meant to.
var (
	commonStates = []string{
		"Queued WaitingForSlot", "Queued WaitingForDomain", "Queued NodeBusy", "Queued ControlPlaneBusy", "Queued Paused", "Queued GateClosed",
		"Draining Blocked", "Draining Detaching", "Draining WaitingForLoadBalancers",
		"Drained Empty", "Drained Recovering", "Drained AwaitingRelease", "Drained Updating", "Returning Soaking",
		"Completed Returned", "Completed NodeDeleted", "Cancelled Cancelled", "Degraded TimedOut", "Warning DrainTimedOut", "Draining Error",
		"two nodes are out", "two drains of one node are out", "a pod is surged", "a pool is halted",
		"a drain starts under someone else's cordon", "a leader dies in the middle of a reconcile", "a write's reply is lost",
		"a snapshot is found to be stale", "the ledger's compare-and-swap fails", "an agent reports",
		"a trigger cordons a node", "a pod goes at its last moment", "beforeDrain starts", "afterReturn starts",
		"a drain outlives its pool", "a podSelector leaves a pod", "a Node is written that has someone else's condition",
	}
	rareStates = []string{
		"Queued Halted", "Queued NeedsDecision", "Queued OutsideFailures", "Queued ControlPlaneUnhealthy", "Queued OutsideWindow",
		"Draining NeedsDecision", "Draining Unconfirmed", "Draining WaitingForJobs", "Returning WaitingForNode",
		"Completed UpToDate", "Completed RequestDeleted", "Cancelled Uncordoned", "Failed TimedOut", "Failed UpdateFailed",
		"Drained is withdrawn", "an eviction is refused", "a pod is deleted at the deadline", "a surge is ended early",
		"a request is pruned", "a ledger with slots is lost", "a slot is gone before its cordon", "a deleted node keeps its slot",
		"an agent warns", "keepOneReady runs out", "Queued TooManyTriggered",
		"update starts", "beforeReturn starts", "a hook is retried", "a hook's Job is stopped", "a node is updated by its hook",
		"a pool is renamed in mid-drain, created first", "a pool is renamed in mid-drain, deleted first", "a deleted pool's hook starts",
		"a drain keeps its slot after beforeDrain, Paused", "a drain keeps its slot after beforeDrain, Halted",
		"a broken node keeps its slot", "a broken node is an error", "a replacement is broken", "a node is replaced", "Degraded Error",
		"a repair starts", "a skipped pod stays for a maintenance", "a trigger matches someone else's MaintenancePlanned",
		"a pod is KeptReady", "a pod is MovesTogether", "a drain starts under a far deadline", "a pod is surged for speed",
	}
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// Next to nothing outlives a history or a fleet, so the collector would run all the time.
	debug.SetGCPercent(1000)
	m.Run()
}

func TestThePromisesHoldInRandomHistories(t *testing.T) {
	each := (*histories + shards - 1) / shards
	require.NoError(t, flag.Set("rapid.checks", strconv.Itoa(each)))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}

	var mu sync.Mutex
	started, played, reached := 0, 0, map[string]int{}
	passed := t.Run("shard", func(t *testing.T) {
		for shard := range shards {
			t.Run(strconv.Itoa(shard), func(t *testing.T) {
				started++
				t.Parallel()
				rapid.Check(t, func(t *rapid.T) {
					w := mustHold(t, draw(t, shard))
					mu.Lock()
					defer mu.Unlock()
					played++
					for state := range w.reached {
						reached[state]++
					}
				})
			})
		}
	})
	// One shard is run alone to see a failure again.
	if !passed || started < shards {
		return
	}

	// rapid stops early, and passes, when the test's time limit comes near.
	require.Equal(t, each*shards, played)
	t.Logf("Of %d histories, this many reached each state:", played)
	for _, state := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%7d  %s", reached[state], state)
	}
	wanted := slices.Concat(commonStates, commonOutsideStates, closingStates)
	if played >= longRun {
		wanted = slices.Concat(wanted, stepStates, rareStates, rareOutsideStates, rareClosingStates)
	}
	for _, state := range wanted {
		assert.NotZero(t, reached[state], "no history reached: %s", state)
	}
}

func draw(t *rapid.T, shard int) history {
	h := history{Seed: uint64(shard), Steps: rapid.SliceOfN(rapid.Uint16(), steps, steps).Draw(t, "steps")}
	// rapid favours small numbers, so a single draw would often repeat.
	for _, part := range rapid.SliceOfN(rapid.Uint32(), 3, 3).Draw(t, "seed") {
		h.Seed = h.Seed*scatter + uint64(part)
	}
	return h
}

func mustHold(t *rapid.T, h history) *world {
	w := play(h, nil)
	if w.broken != nil {
		t.Logf("%v", retold(h))
		// rapid shrinks a history only for as long as the message stays the same.
		t.Fatalf("promise %s", w.broken.rule)
	}
	return w
}

// retold is a history's story. rapid asks for the words only of the shortest one that it finds.
type retold history

func (h retold) String() string {
	var story strings.Builder
	play(history(h), &story)
	return story.String()
}

func TestAHistoryIsAlwaysTheSame(t *testing.T) {
	for seed := range uint64(4) {
		h := retold{Seed: seed, Steps: slices.Repeat([]uint16{1}, steps)}
		first, second := h.String(), h.String()
		assert.Equal(t, first, second)
	}
}
