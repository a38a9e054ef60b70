package scenarios

import (
	"cmp"
	"encoding/json"
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/stored"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var record = flag.String("record", "", "save what today's code stores as testdata/stored/`NAME`.yaml")

// One of the saved drains has failed, and one node's desired annotation is misspelt.
var savedTrouble = promises.Allowed{Warnings: []string{v1.EventDrainFailed, v1.EventInvalidDrainRequest}, Degraded: true}

func TestDrainsCarryOnFromWhatEachReleaseStored(t *testing.T) {
	t.Parallel()
	forEachStoredState(t, "testdata/stored", recordStoredState, carryOnFrom)
}

// forEachStoredState carries on from each file in a folder. With -record, it saves a new one instead.
func forEachStoredState(t *testing.T, folder string, save func(*testing.T), carryOn func(t *testing.T, file string)) {
	if *record != "" {
		t.Run("record", save)
		return
	}
	files, err := filepath.Glob(folder + "/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { carryOn(t, file) })
	}
}

func carryOnFrom(t *testing.T, file string) {
	s := harness.StartWithHosts(t, harness.Setup{Allow: savedTrouble})
	s.Runner.Hold(runner.Selector{})
	s.Delete(s.Pool(v1.DefaultPool))
	require.NoError(t, stored.Restore(t.Context(), s.Cluster, file))
	before, surged := s.Drains(), surgedPod(s, "solo")
	rollouts, notices := s.Pool("rolled").Status.Rollouts, noticeMarks(t, s)
	s.Runner.Release()
	s.AwaitDaemons()

	s.Keeps("every drain is where it was", func() bool {
		return slices.EqualFunc(before, s.Drains(), func(a, b v1.NodeDrain) bool {
			return a.Status.Phase == b.Status.Phase && a.Status.Deadline.Equal(b.Status.Deadline) && (a.Status.Slot == nil) == (b.Status.Slot == nil)
		})
	})
	assert.Equal(t, notices, noticeMarks(t, s), "no notice's clock starts again")
	// The releases before steps stored none.
	for i, saved := range rollouts {
		require.Len(t, s.Pool("rolled").Status.Rollouts, len(rollouts))
		now := s.Pool("rolled").Status.Rollouts[i]
		saved.Message = now.Message
		assert.Equal(t, saved, now, "the roll is in the step that it was in")
	}
	assert.NotEmpty(t, s.Pool("broken").Status.HaltedBy)
	assert.Empty(t, s.Events("misspelt", v1.EventInvalidDrainRequest), "it was refused already")

	t.Log("The surge ends with an eviction, and the node returns with its autoscaler's marker.")
	s.Await("the surging node to be drained", func() bool {
		s.LetStart("solo")
		return s.Node("surging").Annotations[v1.AppliedAnnotation] == "drain"
	})
	assert.Equal(t, []string{surged.Name}, s.Evicted())
	s.Desire("uncordon", "surging")
	s.AwaitReason("surging", v1.PhaseCompleted, v1.ReasonReturned)
	assert.Equal(t, "false", s.Node("surging").Annotations[scaleDownDisabled])

	t.Log("The reboot is not repeated, and the roll goes on.")
	s.Host("rolled-1").Install("v2")
	s.Host("rolled-1").Reboot()
	s.AwaitReason("rolled-1", v1.PhaseCompleted, v1.ReasonReturned)
	assert.Empty(t, s.Host("rolled-1").Actions())
	finishRolling(s)
	s.AwaitPool(s.Pool("rolled"), v1.ConditionUpdated, true)

	t.Log("The retiring node ends with its job.")
	s.Delete(fixture.Pod("job"))
	s.AwaitPhase("retiring", v1.PhaseDrained)
	assert.True(t, s.Cordoned("drained") && s.Cordoned("broken"))
}

// finishRolling sees the roll's last node through. The surged pod's replacement may have landed there, and then moves again.
func finishRolling(s *harness.Scenario) {
	s.Await("the last node's update", func() bool {
		s.LetStart("solo")
		return len(s.Host("rolled-2").Actions()) > 0
	})
	s.Host("rolled-2").AwaitActions("apply v2", "reboot")
	s.Host("rolled-2").Reboot()
}

// noticeMarks returns since when each drain's node has had each of its notices.
func noticeMarks(t *testing.T, s *harness.Scenario) map[string]string {
	since := map[string]string{}
	for _, drain := range s.Drains() {
		var marks struct {
			Notices map[string]struct{ Since string }
		}
		require.NoError(t, json.Unmarshal([]byte(cmp.Or(s.Node(drain.Spec.NodeName).Annotations["nodedrain.dev/marks"], "{}")), &marks))
		for signal, notice := range marks.Notices {
			since[drain.Spec.NodeName+" "+signal] = notice.Since
		}
	}
	return since
}

// recordStoredState stops in the middle of a drain of each kind.
func recordStoredState(t *testing.T) {
	s := harness.StartWithHosts(t, harness.Setup{
		Nodes: append(fixture.Nodes("surging", "drained", "retiring", "misspelt"),
			fixture.Node("rolled-1", fixture.Labelled("pool", "rolled")), fixture.Node("rolled-2", fixture.Labelled("pool", "rolled")),
			fixture.Node("broken", fixture.Labelled("pool", "broken")), fixture.Node("noticed", fixture.Labelled("pool", "noticed"))),
		Pool:  v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(3)), Surge: v1.SurgeWhenNeeded, LoadBalancerDelay: "1s"},
		Allow: savedTrouble,
	})
	s.Given(fixture.Pod("job", fixture.On("retiring")))
	s.GivenGated(fixture.Deployment("solo", 1, fixture.On("surging")))
	s.Given(fixture.MaxUnavailable("solo", 0))

	s.Desire("drian", "misspelt")
	s.Create(fixture.Drain("drained", "drained"), fixture.Request("retiring", v1.DrainRequestSpec{Nodes: []string{"retiring"}, Mode: v1.ModeRetire}))
	s.AwaitReason("drained", v1.PhaseDrained, v1.ReasonEmpty)
	s.AwaitReason("retiring", v1.PhaseDraining, v1.ReasonWaitingForJobs)

	notice := v1.Trigger{Name: "kernel", Condition: &v1.TriggerCondition{Type: fixture.KernelDeadlock}, CompleteWithin: "1h"}
	s.Given(fixture.Pool("noticed", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "noticed"), Triggers: []v1.Trigger{notice}}))
	fallSick(s, "noticed")
	s.AwaitReason("noticed", v1.PhaseDrained, v1.ReasonEmpty)

	s.Given(fixture.Pool("broken", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "broken")}))
	assert.Equal(t, 1, s.Plugin("roll", "broken", "--exec", "false", "--yes").Code)
	s.Create(fixture.Pool("rolled", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "rolled"), Revision: "v2"}))
	s.Host("rolled-1").AwaitActions("apply v2", "reboot")

	s.Kubectl("annotate", "node", "surging", scaleDownDisabled+"=false")
	s.Desire("drain", "surging")
	s.AwaitMessage("surging", "for its replacement")
	s.Await("the replacement to be placed", func() bool {
		pods := s.Pods("solo")
		return len(pods) == 2 && pods[0].Spec.NodeName != "" && pods[1].Spec.NodeName != ""
	})

	s.Runner.Hold(runner.Selector{})
	require.NoError(t, stored.Save(t.Context(), s.Cluster, "testdata/stored/"+*record+".yaml"))
	s.Runner.Release()
	s.Host("rolled-1").Reboot()
	finishRolling(s)
}
