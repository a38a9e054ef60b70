package agent

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/drain/hostwork"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestASentinelAsksOnceABootAndNeverOverSomeoneElse(t *testing.T) {
	var asked askedIn
	look := func(boot, desired string, wantsReboot bool) string {
		node := &cluster.Node{BootID: boot, Annotations: map[string]string{v1.DesiredAnnotation: desired}}
		next, value := asked.look(node, wantsReboot)
		asked = next
		return value(node)
	}
	assert.Empty(t, look("first", "drain-by-hand", true))
	assert.Empty(t, look("first", "drain-by-hand", false))
	request := look("first", "uncordon", true)
	assert.Contains(t, request, hostwork.SentinelDrain)
	assert.Empty(t, look("first", "uncordon", true), "a person has said no, even before the next look")
	assert.Contains(t, look("second", "uncordon", true), hostwork.SentinelDrain)
	assert.Equal(t, "uncordon"+request[len("drain"):], look("second", request, false))
}

func TestARebootThatWasCancelledIsAskedForAgainAfterARestart(t *testing.T) {
	node := &cluster.Node{BootID: "first", Annotations: map[string]string{}}
	asked, value := askedIn("").look(node, true)
	node.Annotations = map[string]string{v1.DesiredAnnotation: value(node), nodestate.Annotation: `{"refused": "x"}`, v1.StateAnnotation: string(v1.PhaseCancelled)}
	_, value = asked.look(node, true)
	assert.Empty(t, value(node))

	_, value = askedIn("").look(node, true)
	assert.Contains(t, value(node), hostwork.SentinelDrain)
	assert.NotEqual(t, node.Annotations[v1.DesiredAnnotation], value(node))
	node.Annotations[v1.StateAnnotation] = string(v1.PhaseFailed)
	assert.Empty(t, value(node))
}

func TestASentinelsFailureIsLoggedOnceAndLastsUntilALookSucceeds(t *testing.T) {
	var health sentinelHealth
	assert.ErrorContains(t, health.err(), "not been looked at")
	assert.True(t, health.record(errors.New("no directory")))
	assert.False(t, health.record(errors.New("no directory")))
	assert.True(t, health.record(errors.New("no program")))
	assert.EqualError(t, health.err(), "no program")
	assert.False(t, health.record(nil))
	assert.NoError(t, health.err())
	assert.True(t, health.record(errors.New("no program")))
}
