package scenarios

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAPoolIsPatchedEveryThirtyDaysWithProof(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Deployment("web", 2, fixture.On("n1")))
	pool := fixture.Workers(v1.DrainPoolSpec{RepeatEvery: "30d"})
	s.Create(pool)
	expectExit(t, 0, s.Plugin("report", "--by-node"), "none is overdue")
	awaitRound := func(last string) (round string) {
		s.Await("another round", func() bool {
			round = s.Kubectl("get", "drainpool", pool.Name, "-o", "jsonpath={.status.repeat.round.revision}")
			return round != last
		})
		return round
	}
	backdate := func(days int) {
		at := time.Now().AddDate(0, 0, -days).UTC().Format(time.RFC3339)
		s.Succeeds("pause", pool.Name)
		s.Kubectl("annotate", "--overwrite", "node", "n1", "n2", v1.UpdatedAtAnnotation+"="+at)
		s.Succeeds("resume", pool.Name, "--yes")
	}

	t.Log("A round begins before any node is late.")
	backdate(28)
	first := awaitRound("")
	expectExit(t, 0, s.Plugin("report", "--by-node"), "none is overdue")
	for range 2 {
		s.MarkUpdated(first, s.AwaitTurn(first))
	}
	s.Await("the round to end", func() bool { return s.Pool(pool.Name).Status.Repeat.Round.FinishedAt != nil })

	t.Log("The record outlives the requests.")
	s.Kubectl("delete", "drainrequests", "--all")
	today := time.Now().UTC().Format("2006-")
	assert.Regexp(t, "(?m)^n1,workers,"+first+","+today+`\S+,,false$`, s.Plugin("report", "--by-node", "-o", "csv").Stdout)
	t.Log(s.Succeeds("report", "--by-node"), s.Succeeds("status"))
	assert.Contains(t, unwrapped(s.Succeeds("report", "--since", "90d")), "The record is complete only for")

	t.Log("A node whose drain is cancelled stays overdue, and resume keeps that drain on record.")
	s.Kubectl("annotate", "--overwrite", "node", "n2", v1.UpdatedAtAnnotation+"="+time.Now().AddDate(0, 0, -31).UTC().Format(time.RFC3339))
	second := awaitRound(first)
	require.Equal(t, "n2", s.AwaitTurn(second))
	s.Succeeds("cancel", "n2", "--yes")
	s.AwaitPhase("n2", v1.PhaseCancelled)
	expectExit(t, 1, s.Plugin("report", "--by-node"), "1 is overdue (n2)")
	s.Succeeds("resume", pool.Name, "--yes")
	s.MarkUpdated(second, s.AwaitTurn(second))
	s.Await("no node to be overdue", func() bool { return s.Plugin("report", "--by-node").Code == 0 })
	assert.Len(t, s.Drains(), 2)
	assert.Len(t, s.Cordons(), 4, "n1 was updated too recently for the second round")
}
