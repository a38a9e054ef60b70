package scenarios

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestEachRoleDoesItsJobAndNoOther(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.Deployment("web", 1, fixture.On("n1"), fixture.Lingers()), fixture.MaxUnavailable("web", 1), fixture.Job("batch", fixture.On("n2")))
	const viewer, requester, editor, builtIn = "nodedrain-viewer", "nodedrain-requester", "nodedrain-pool-editor", "edit"
	// Service accounts stand for people. The audit log would leave out what an impersonating administrator reads.
	tokens := map[string]string{}
	for _, role := range []string{viewer, requester, editor, builtIn} {
		s.Kubectl("create", "serviceaccount", role)
		s.Kubectl("create", "clusterrolebinding", "test-"+role, "--clusterrole="+role, "--serviceaccount=default:"+role)
		tokens[role] = "--token=" + strings.TrimSpace(s.Kubectl("create", "token", role))
		s.Await("the binding of "+role, func() bool {
			_, err := s.Cluster.Kubectl(t.Context(), "auth", "can-i", "list", "pods", tokens[role])
			return err == nil
		})
	}
	as := func(role, command string) harness.Outcome {
		return s.Plugin(append(strings.Fields(command), tokens[role])...)
	}
	refuses := func(command string, roles ...string) {
		t.Helper()
		for _, role := range roles {
			outcome := as(role, command)
			assert.NotZero(t, outcome.Code, "%s as %s", command, role)
			assert.Contains(t, outcome.Stderr, "forbidden", "%s as %s", command, role)
		}
	}

	refuses("run n1 --yes", viewer, editor, builtIn)
	refuses("pause", viewer, requester, builtIn)
	assert.Empty(t, s.Requests())
	assert.False(t, s.Pool(v1.DefaultPool).Spec.Paused)

	expectExit(t, 0, as(editor, "pause"), "Paused pool default")
	expectExit(t, 0, as(requester, "run n1 --yes --no-wait"))
	s.AwaitQueued("n1", v1.ReasonPaused)
	expectExit(t, 0, as(editor, "resume"), "Resumed pool default")
	s.AwaitShutdown("web")

	for _, role := range []string{viewer, requester, editor} {
		expectExit(t, 0, as(role, "list"), s.Requests()[0].Name)
		assert.Contains(t, as(role, "explain n1").Stdout, "web")
		expectExit(t, 0, as(role, "check n2"), "1 to wait for")
	}
	refuses("cancel n1", viewer)
	for command, role := range map[string]string{
		"cancel n1":                         requester,
		"resolve n1 --accept-unrecovered":   requester,
		"retire n2 --yes":                   requester,
		"roll --pool default --to v2 --yes": editor,
	} {
		expectExit(t, 0, as(role, command+" --dry-run=server"))
	}

	s.LetStop("web")
	expectExit(t, 0, as(viewer, "watch "+s.Requests()[0].Name))
	refuses("uncordon n1", viewer)
	expectExit(t, 0, as(requester, "uncordon n1"), "Uncordoned n1")
	expectExit(t, 0, as(requester, "roll n1 --yes --exec true"), "1 node is back in service")

	// check and explain carry on without a right, and only know less.
	calls, err := s.Cluster.Calls()
	require.NoError(t, err)
	reads := slices.DeleteFunc(calls, func(call sandbox.Call) bool {
		return !strings.HasPrefix(call.User, "system:serviceaccount:default:nodedrain-") || !slices.Contains([]string{"get", "list", "watch"}, call.Verb)
	})
	require.NotEmpty(t, reads)
	assert.Empty(t, slices.DeleteFunc(reads, func(read sandbox.Call) bool { return read.Code != http.StatusForbidden }))
}
