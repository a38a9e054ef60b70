package events_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/internal/text/wording"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func tell(drain *v1.NodeDrain, result precheck.Result, after time.Duration) []events.Event {
	due, _ := (&events.Pacer{Interval: time.Minute}).Due(drain, result, testutil.Now.Add(after))
	return due
}

func TestProgressReadsAsDocumented(t *testing.T) {
	result := check(t,
		testutil.Pod("cart-0"), testutil.Pod("cart-1"), testutil.Pod("cart-2"), testutil.Budget("cart").MinAvailable("2").Counting(2, 4),
		testutil.Pod("pg-1").In("db").Terminating(), testutil.Pod("build-7").In("ci").Terminating())
	assert.Equal(t, "Draining node n1: 5 pods remaining after 12m (timeout 1h). 3 wait for PDB shop/cart (2 healthy, needs 2): "+
		"shop/cart-0, shop/cart-1, shop/cart-2. 2 are shutting down: ci/build-7, db/pg-1.",
		tell(waiting(v1.PhaseDraining), result, 12*time.Minute)[0].Message)
}

func TestOnlyTroubleIsAWarning(t *testing.T) {
	got := map[string][]string{}
	for _, reason := range []string{
		"DrainQueued", "DrainStarted", "Drained", "NodeReturned", "DrainCancelled", "DrainFailed", "DrainError", "PodForceDeleted", "InvalidDrainRequest",
	} {
		event := events.New(reason, "")
		got[event.Type] = append(got[event.Type], event.Reason)
	}
	assert.Equal(t, map[string][]string{
		"Normal":  {"DrainQueued", "DrainStarted", "Drained", "NodeReturned", "DrainCancelled"},
		"Warning": {"DrainFailed", "DrainError", "PodForceDeleted", "InvalidDrainRequest"},
	}, got)
}

func TestAnInvalidValueIsAnsweredWithTheValidOnes(t *testing.T) {
	message := wording.InvalidDesired(v1.DesiredAnnotation, "\x1b[2J"+strings.Repeat("x", 5000))
	assert.Contains(t, message, "drain, drain-<id>, uncordon and uncordon-<id>")
	assert.NotContains(t, message, "\x1b")
}

func TestTheLongestNamesFitWithARemedy(t *testing.T) {
	longest := func(i int) string { return fmt.Sprintf("%0253d", i) }
	namespace := strings.Repeat("n", 63)
	var objects testutil.Objects
	for i := range 110 {
		budget := testutil.Budget(longest(i)).Over(strconv.Itoa(i)).MinAvailable("1").Counting(1, 1)
		budget.Namespace = namespace
		objects = append(objects, budget, testutil.Pod(longest(i)).In(namespace).Label("app", strconv.Itoa(i)))
	}
	result := check(t, objects...)
	draining, held := waiting(v1.PhaseDraining), waiting(v1.PhaseQueued)
	draining.Spec.NodeName = longest(0)
	held.Spec.NodeName, held.Spec.Request, held.Status.Outlook = longest(0), longest(0), v1.OutlookHeld
	due := slices.Concat(tell(draining, result, time.Hour), tell(held, result, 0))
	require.Len(t, due, 3)
	for _, event := range due {
		assert.LessOrEqual(t, len(event.Message), 1024)
	}
	for _, event := range due[:2] {
		assert.Contains(t, event.Message, "Fix: add a replica, or lower minAvailable to 0. And 109 more causes.")
	}
}

func TestCausesThatDoNotFitAreCounted(t *testing.T) {
	var objects testutil.Objects
	for i := range 40 {
		app := fmt.Sprint("app", i)
		objects = append(objects, testutil.Pod(app).Label("app", app), testutil.Budget(app).Over(app).MaxUnavailable("1").Counting(1, 2))
	}
	message := wording.Waiting(check(t, objects...))
	assert.True(t, strings.HasSuffix(message, fmt.Sprintf(". And %d more causes.", 40-strings.Count(message, "waits for PDB"))), message)
	assert.Empty(t, wording.Waiting(check(t)))
}
