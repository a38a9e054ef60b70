package adoption_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/adoption"
	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// scene is an earlier roll of the nodes a, b and c, and a new run.
type scene struct {
	earlier testutil.RequestBuilder
	drains  []testutil.DrainBuilder
	gone    string
	roll    adoption.Roll
}

type edit func(*scene)

// newScene takes the state of each node in the earlier roll, and the nodes that the new run asks for.
func newScene(t *testing.T, states, asked string, edits ...edit) *scene {
	t.Helper()
	s := &scene{
		earlier: testutil.Request("earlier", "a", "b", "c").Maintain().From(v1.SourceCLI).InPhase(v1.RequestInProgress),
		roll:    adoption.Roll{Nodes: strings.Fields(asked), Digest: "patch", BeganHere: func(types.UID) bool { return false }},
	}
	s.earlier.Annotations = s.roll.Annotations()
	for i, state := range strings.Fields(states) {
		s.drains = append(s.drains, drainIn(state, s.earlier.Drain(s.earlier.Spec.Nodes[i])))
	}
	for _, apply := range edits {
		apply(s)
	}
	s.roll.Snapshot = testutil.Cluster(t, s.objects()...)
	return s
}

func (s *scene) objects() testutil.Objects {
	objects := testutil.Objects{s.earlier}
	for _, drain := range s.drains {
		if objects = append(objects, drain); drain.Spec.NodeName != s.gone {
			objects = append(objects, testutil.Node(drain.Spec.NodeName))
		}
	}
	return objects
}

func drainIn(state string, drain testutil.DrainBuilder) testutil.DrainBuilder {
	begun := map[string]string{hostwork.BootIDAnnotation: "1"}
	succeeded := map[string]string{hostwork.BootIDAnnotation: "1", hostwork.DoneAnnotation: "true"}
	switch state {
	case "done":
		drain.InPhase(v1.PhaseCompleted).Annotations = succeeded
	case "running":
		drain.InPhase(v1.PhaseDrained).Holding(v1.Slot{}).Annotations = begun
	case "rebooting":
		drain.InPhase(v1.PhaseDrained).Holding(v1.Slot{}).Annotations = succeeded
	case "failed":
		drain.InPhase(v1.PhaseFailed).Annotations = begun
		drain.Status.Reason, drain.Status.Acknowledged, drain.Status.FinishedAt = v1.ReasonUpdateFailed, true, new(testutil.Ago(time.Hour))
	case "cancelled":
		drain.InPhase(v1.PhaseCancelled).Spec.Cancel = true
	default:
		drain.InPhase(v1.PhaseQueued)
	}
	return drain
}

func leased(id string, ago time.Duration) edit {
	encoded, _ := json.Marshal(hostwork.Lease{ID: id, RenewTime: testutil.Ago(ago)})
	return func(s *scene) { s.earlier.Annotations[hostwork.LeaseAnnotation] = string(encoded) }
}

func sameRule(s *scene) {
	s.roll.Rule = "--all"
	s.earlier.Annotations = s.roll.Annotations()
}

func otherCommand(s *scene) { s.roll.Digest = "upgrade" }
func noDigest(s *scene)     { delete(s.earlier.Annotations, hostwork.DigestAnnotation) }
func cGone(s *scene)        { s.gone = "c" }

func TestWhichEarlierRollIsRepeatedReplacedOrInTheWay(t *testing.T) {
	wasForGPUs := func(s *scene) { s.earlier.Spec.PodResource = "nvidia.com/gpu" }
	isForGPUs := func(s *scene) { s.roll.Pods.Resource = "nvidia.com/gpu" }
	isForOneApp := func(s *scene) { s.roll.Pods.Selector = testutil.Selector("app", "web") }
	for rule, c := range map[string]struct {
		states, asked string
		edits         []edit
		want          string
	}{
		"the same nodes":                    {"done queued queued", "a b c", nil, "same"},
		"the nodes that are left":           {"done queued queued", "b c", nil, "same"},
		"the same rule, with other nodes":   {"done queued queued", "c d", []edit{sameRule}, "same"},
		"the same resource":                 {"done queued queued", "a b c", []edit{wasForGPUs, isForGPUs}, "same"},
		"all pods, after only some":         {"done queued queued", "a b c", []edit{wasForGPUs, sameRule}, "replaces b c"},
		"the same while a node is out":      {"done running queued", "a b c", []edit{wasForGPUs}, "blocked by b"},
		"some pods, after all":              {"done queued queued", "a b c", []edit{isForOneApp}, "replaces b c"},
		"a cancelled request":               {"done queued queued", "a b c", []edit{func(s *scene) { s.earlier.Spec.Cancel = true }}, ""},
		"a manifest's request":              {"done queued queued", "a b c", []edit{func(s *scene) { s.earlier.Labels = nil }}, ""},
		"some of the nodes that are left":   {"done queued queued", "c d", nil, ""},
		"all that are left, and more":       {"done queued queued", "b c d", nil, "replaces b c"},
		"the same with another command":     {"done queued queued", "b c d", []edit{otherCommand}, ""},
		"another command, to redo a node":   {"done cancelled queued", "b c", []edit{otherCommand}, "replaces c"},
		"a node that a stopped roll holds":  {"done running queued", "b d", []edit{leased("x", time.Hour)}, "blocked by b"},
		"a node that a running roll holds":  {"done running queued", "b d", []edit{leased("x", time.Second)}, ""},
		"a running roll is never cancelled": {"done queued queued", "b c d", []edit{leased("x", time.Second)}, ""},
	} {
		roll, got := newScene(t, c.states, c.asked, c.edits...).roll, ""
		switch superseded, blocker := roll.Overlaps(testutil.Now); {
		case roll.Same() != nil:
			got = "same"
		case blocker != nil:
			got = "blocked by " + strings.Join(blocker.Nodes, " ")
		case len(superseded) > 0:
			got = "replaces " + strings.Join(superseded[0].Nodes, " ")
		}
		assert.Equal(t, c.want, got, rule)
	}
}

func TestWhenAStoppedRollIsCarriedOn(t *testing.T) {
	type verdict = adoption.Verdict
	a, b, c := []string{"a"}, []string{"b"}, []string{"c"}
	vanished := leased("x", time.Hour)
	here := func(s *scene) { s.roll.BeganHere = func(types.UID) bool { return true } }
	for rule, each := range map[string]struct {
		states, asked string
		edits         []edit
		want          verdict
	}{
		"a node that is done is not repeated": {"done queued queued", "a b c", nil, verdict{NotRepeated: a}},
		"a node has joined":                   {"done queued queued", "b c d", nil, verdict{Joined: []string{"d"}}},
		"a node is no longer selected":        {"done queued queued", "b", nil, verdict{Refusal: adoption.Deselected, Nodes: c}},
		"that node is gone":                   {"done queued queued", "b", []edit{cGone}, verdict{}},
		"that node is being cancelled":        {"done queued queued", "b", []edit{func(s *scene) { s.drains[2].Spec.Cancel = true }}, verdict{}},
		"no command was recorded":             {"done queued queued", "b c", []edit{noDigest}, verdict{Command: adoption.UnknownCommand}},
		"another command for what is left":    {"done queued queued", "b c", []edit{otherCommand}, verdict{Command: adoption.OtherCommand}},
		"another command for all": {
			"done queued queued", "a b c", []edit{otherCommand}, verdict{Refusal: adoption.WouldMiss, Nodes: a, CanNarrow: true},
		},
		"another command, during a reboot":  {"done rebooting queued", "b c", []edit{otherCommand}, verdict{Refusal: adoption.WouldMiss, Nodes: b}},
		"a command was lost elsewhere":      {"done running queued", "b c", []edit{vanished}, verdict{Refusal: adoption.MayStillRun, Nodes: b}},
		"the user knows that it has ended":  {"done running queued", "b c", []edit{vanished, func(s *scene) { s.roll.TakeOver = true }}, verdict{}},
		"it was lost on this machine":       {"done running queued", "b c", []edit{vanished, here}, verdict{}},
		"its plugin gave the lease up":      {"done running queued", "b c", nil, verdict{}},
		"only the wait for a boot was lost": {"done rebooting queued", "b c", []edit{vanished}, verdict{}},
	} {
		s := newScene(t, each.states, each.asked, each.edits...)
		got := s.roll.Adopt(s.earlier.DrainRequest, s.roll.Snapshot)
		got.Result = adoption.Result{}
		for _, list := range []*[]string{&got.Joined, &got.NotRepeated} {
			*list = slices.Concat(*list) // Empty becomes nil.
		}
		assert.Equal(t, each.want, got, rule)
	}
}

func TestARequestThatHasMovedOnSinceItWasReadIsNotAdopted(t *testing.T) {
	for rule, c := range map[string]struct {
		since edit
		want  adoption.Refusal
	}{
		"its lease is as it was":   {func(*scene) {}, ""},
		"its lease was given up":   {func(s *scene) { delete(s.earlier.Annotations, hostwork.LeaseAnnotation) }, ""},
		"its lease was renewed":    {leased("x", time.Second), adoption.MovedOn},
		"another run took it":      {leased("y", time.Hour), adoption.MovedOn},
		"it has finished":          {func(s *scene) { s.earlier.InPhase(v1.RequestSucceeded) }, adoption.MovedOn},
		"another one has its name": {func(s *scene) { s.earlier.UID = "new" }, adoption.MovedOn},
		"it is gone":               {func(s *scene) { s.earlier.Name = "other" }, adoption.MovedOn},
	} {
		s := newScene(t, "done queued queued", "b c", leased("x", time.Hour))
		seen := s.roll.Same()
		c.since(s)
		assert.Equal(t, c.want, s.roll.Adopt(seen, testutil.Cluster(t, s.objects()...)).Refusal, rule)
	}
}

func TestWhichNodesAnAdoptedRollStillOwes(t *testing.T) {
	for rule, c := range map[string]struct {
		states, asked string
		edits         []edit
		want          string
	}{
		"a failure that was only acknowledged": {"done queued failed", "a b c", nil, "b c"},
		"that node is gone":                    {"done queued failed", "a b c", []edit{cGone}, "b"},
		"just the nodes that were left":        {"done queued failed", "b", nil, "b"},
		"a cancelled node that is selected":    {"done queued cancelled", "a b c", []edit{sameRule}, "b c"},
		"one that is no longer selected":       {"done queued cancelled", "a b", []edit{sameRule}, "b"},
	} {
		s := newScene(t, c.states, c.asked, c.edits...)
		earlier := s.roll.Same()
		owed := s.roll.Scope(earlier).ResultOf(earlier, s.roll.Snapshot.DrainsOf(earlier)).NotDone()
		assert.Equal(t, c.want, strings.Join(owed, " "), rule)
	}
}
