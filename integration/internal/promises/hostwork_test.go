package promises

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestUpdatesAreAwaited(t *testing.T) {
	edit := func(change func(*v1.NodeDrain)) func(*story) {
		return func(s *story) { change(s.drains["a1"]); s.store(s.drains["a1"]) }
	}
	agent := func(state v1.UpdateState) func(*story) {
		return edit(func(drain *v1.NodeDrain) { drain.Status.Report = &v1.Report{Update: &v1.Update{State: state}} })
	}
	ends := func(phase v1.Phase) func(*story) {
		return edit(func(drain *v1.NodeDrain) { drain.Status.Phase, drain.Status.Slot = phase, nil })
	}
	begin := edit(func(drain *v1.NodeDrain) { drain.Annotations = map[string]string{commandBegan: ""} })
	succeed := edit(func(drain *v1.NodeDrain) { drain.Annotations[commandSucceeded] = "true" })
	release := edit(func(drain *v1.NodeDrain) { drain.Spec.Release = true })
	fail := edit(func(drain *v1.NodeDrain) { drain.Spec.Fail = "it broke" })
	cancel := edit(func(drain *v1.NodeDrain) { drain.Spec.Cancel = true })
	restore := func(s *story) { s.cordon(us, "a1", false) }
	uncordon := func(s *story) { s.cordon(them, "a1", false) }
	deleteNode := func(s *story) { s.remove(s.nodes["a1"]) }
	second := func(s *story) {
		other := s.drains["a1"].DeepCopy()
		other.Name, other.Annotations, other.Status.Report = "other", map[string]string{commandBegan: ""}, nil
		s.store(other)
	}

	type steps = []func(*story)
	for name, test := range map[string]struct {
		steps  steps
		breaks bool
	}{
		"a command by the book":                     {steps: steps{begin, succeed, release, restore, ends(v1.PhaseCompleted)}},
		"a cancel that waits for a failure":         {steps: steps{begin, cancel, fail, ends(v1.PhaseFailed)}},
		"a command that stands down":                {steps: steps{cancel, begin, restore, ends(v1.PhaseCancelled)}},
		"a hook that loses its node to an uncordon": {steps: steps{agent(v1.UpdateApplying), uncordon, ends(v1.PhaseCompleted)}},

		"a cancel that does not wait for a command": {breaks: true, steps: steps{begin, cancel, restore}},
		"or for a hook":                       {breaks: true, steps: steps{agent(v1.UpdateApplying), cancel, restore}},
		"or for a reboot":                     {breaks: true, steps: steps{begin, succeed, cancel, restore}},
		"someone's release taken for success": {breaks: true, steps: steps{begin, release, restore}},
		"a slot freed by an uncordon":         {breaks: true, steps: steps{begin, uncordon, ends(v1.PhaseCompleted)}},
		"a slot freed by the node's deletion": {breaks: true, steps: steps{begin, deleteNode, ends(v1.PhaseCompleted)}},
		"a command's failure lost":            {breaks: true, steps: steps{begin, fail, ends(v1.PhaseCancelled)}},
		"a hook's failure lost":               {breaks: true, steps: steps{agent(v1.UpdateApplying), agent(v1.UpdateFailed), ends(v1.PhaseCompleted)}},
		"two commands at once":                {breaks: true, steps: steps{begin, second}},
		"a command beside a hook":             {breaks: true, steps: steps{agent(v1.UpdateApplying), second}},
	} {
		s := newStory()
		s.start("a1")
		s.editDrain("a1", func(status *v1.NodeDrainStatus) { status.Phase = v1.PhaseDrained })
		for _, step := range test.steps {
			step(s)
		}
		r := newReplay(s.Record, Allowed{})
		r.run(r.checkHostWork())
		assert.Equal(t, test.breaks, len(r.breaches) > 0, "%s: %v", name, r.breaches)
	}
}
