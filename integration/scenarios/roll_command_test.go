package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const allWorkers = "node-role.kubernetes.io/worker"

func wordsIn(t *testing.T, file string) []string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return strings.Fields(string(content))
}

func TestRollRunsACommandStopsAtABadNodeAndCarriesOn(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned("a1", "a2", "b1"),
		Pool:  withoutSteps(v1.DrainPoolSpec{}),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed}, Degraded: true},
	})
	s.Given(fixture.Deployment("web", 3), fixture.MaxUnavailable("web", 1))
	log := filepath.Join(t.TempDir(), "log")
	note := `echo "$NODE" >>` + log
	patch := note + `; echo "patching $NODE"; test "$NODE" != a2`

	broken := s.Plugin("roll", "-l", allWorkers, "--yes", "--exec", patch)
	expectExit(t, 1, broken, "a1: | patching a1", "The update of node a2 failed", "exit status 1", "kubectl nodedrain roll a2 b1 --exec")
	assert.True(t, s.Cordoned("a2"))
	s.AwaitQueued("b1", v1.ReasonHalted)
	assert.NotContains(t, s.Kubectl("get", "drainrequests,nodedrains", "-o", "yaml"), log, "no resource carries the command")

	expectExit(t, 1, s.Plugin("roll", "a2", "--yes", "--exec", note), "give --acknowledge")
	expectExit(t, 0, s.Plugin("roll", "a2", "--yes", "--exec", note, "--acknowledge"), "1 node is back in service")
	s.AddNodes(fixture.Zoned("c1")...)
	expectExit(t, 1, s.Plugin("roll", "-l", allWorkers, "--yes", "--exec", note), "another --exec")
	expectExit(t, 0, s.Plugin("roll", "-l", allWorkers, "--yes", "--exec", patch), "drains them already", "began without c1", "1 other failed earlier")
	assert.Equal(t, []string{"a1", "a2", "a2", "b1"}, wordsIn(t, log))
	assert.False(t, s.Cordoned("a2"))
}

func TestARollNeverCountsANodeThatItDidNotDo(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Allow: aFailedCommand})
	log := filepath.Join(t.TempDir(), "log")
	args := []string{"roll", "-l", allWorkers, "--yes", "--exec", `echo "$NODE" >>` + log + `; test "$NODE" != n1 || exit 129`}
	expectExit(t, 1, s.Plugin(args...), "The update of node n1 failed", "exit status 129")
	s.Succeeds("uncordon", "n1")
	s.Succeeds("resume")

	s.Kubectl("label", "node", "n3", allWorkers+"-")
	expectExit(t, 1, s.Plugin(args...), "has yet to do n3, which this roll no longer selects", "kubectl nodedrain cancel n3")
	s.Succeeds("cancel", "n3")
	expectExit(t, 1, s.Plugin(args...), "Not done: n1.", "kubectl nodedrain roll n1 --exec")
	assert.Equal(t, []string{"n1", "n2"}, wordsIn(t, log))
}

func TestARebootDoesNotStandInForACommandThatWasCutShort(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1")})
	script := newScript(t, s)
	args := []string{"roll", "n1", "--yes", "--wait-for-reboot", "--accept-unrecovered", "--exec", script.named("A")}
	cut := s.StartPlugin(args...)
	script.await("A+n1")
	expectExit(t, 3, script.interrupt(cut, "n1"))

	setNewBootID(t, s, "n1")
	script.exit("0", "n1")
	repeat := s.StartPlugin(args...)
	awaitPrinted(s, repeat, "n1: waiting for it to reboot")
	assert.Equal(t, "A+n1 A-n1 A+n1 A-n1", script.log())
	s.Kubectl("delete", "node", "n1")
	expectExit(t, 0, repeat.Wait())
}

func TestTheWaitForARebootAsksNothingWhileNothingChanges(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1")})
	const user = "system:serviceaccount:default:oncall"
	s.Kubectl("create", "serviceaccount", "oncall")
	mayOperate(s, user)
	token := "--token=" + strings.TrimSpace(s.Kubectl("create", "token", "oncall"))
	roll := s.StartPlugin("roll", "n1", "--yes", "--wait-for-reboot", "--exec", "true", token)
	awaitPrinted(s, roll, "n1: waiting for it to reboot")
	reads := func() int { return len(s.Calls(user, "get", "nodes")) + len(s.Calls(user, "list", "nodes")) }
	s.Await("the watch", func() bool { return len(s.Calls(user, "watch", "nodes")) > 0 })
	before := reads()
	s.KeepsUntil(time.Now().Add(3*time.Second), "the Node is not read again", func() bool { return reads() == before })
	setNewBootID(t, s, "n1")
	expectExit(t, 0, roll.Wait())
}

func setNewBootID(t *testing.T, s *harness.Scenario, node string) {
	_, err := s.Cluster.Client.CoreV1().Nodes().Patch(t.Context(), node, types.MergePatchType,
		[]byte(`{"status": {"nodeInfo": {"bootID": "second"}}}`), metav1.PatchOptions{}, "status")
	require.NoError(t, err)
}

func TestRollWaitsForTheRebootAcrossALostTerminal(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Zoned("a1", "b1")})
	log := filepath.Join(t.TempDir(), "log")
	args := []string{"roll", "a1", "b1", "--yes", "--wait-for-reboot", "--exec", `echo "$NODE" >>` + log}

	script := newScript(t, s)
	cut := s.StartPlugin("roll", "a1", "b1", "--yes", "--exec", script.named("A"))
	script.await("A+a1")
	expectExit(t, 3, script.interrupt(cut, "a1"), "a1: cannot go on, and stays drained", "run this roll again")

	first := s.StartPlugin(args...)
	awaitPrinted(s, first, "a1: waiting for it to reboot")
	s.Keeps("a1 is held", func() bool { return s.Drain("a1").Status.Phase == v1.PhaseDrained })
	first.Interrupt()
	expectExit(t, 3, first.Wait(), "run this roll again")

	setNewBootID(t, s, "a1")
	term := s.StartInTerminal(nil, args...)
	term.Await("b1: waiting for it to reboot")
	term.Await("ZONE DONE NOW a 1/1 b 0/1 b1")
	term.Await("left.")
	setNewBootID(t, s, "b1")
	assert.Zero(t, term.Wait().Code)
	assert.Equal(t, []string{"a1", "b1"}, wordsIn(t, log), "no node is done twice")
}

func TestRollSetsARevisionAndFollowsIt(t *testing.T) {
	s := harness.Start(t, harness.Setup{
		Nodes: fixture.Zoned("a1", "b1"),
		Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed}, Degraded: true},
	})
	s.Given(fixture.Pool("web", v1.DrainPoolSpec{NodeSelector: fixture.Matching(allWorkers, "")}))
	awaitTurn := func(node, revision string) {
		s.Await(node+" to be drained for "+revision, func() bool { return s.Node(node).Annotations[v1.DesiredRevisionAnnotation] == revision })
	}
	update := func(node, revision string) {
		awaitTurn(node, revision)
		s.Patch(fixture.Node(node), fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, v1.RevisionAnnotation, revision))
	}

	expectExit(t, 2, s.Plugin("roll", "--pool", "wbe", "--to", "v2"), "the nearest is web")
	expectExit(t, 1, s.Plugin("roll", "--pool", "web", "--to", "v2"), "Roll 2 nodes of pool web to v2", "--yes")
	expectExit(t, 0, s.Plugin("roll", "--pool", "web", "--to", "v2", "--dry-run"), "dry run")
	assert.Empty(t, s.Pool("web").Spec.Revision)

	rolling := s.StartPlugin("roll", "--pool", "web", "--to", "bad", "--yes")
	awaitTurn("a1", "bad")
	s.Patch(s.Drain("a1"), `{"spec": {"fail": "the disk is full"}}`)
	expectExit(t, 1, rolling.Wait(), "the disk is full", "kubectl nodedrain resume web")
	expectExit(t, 1, s.Plugin("explain", "a1"), "the disk is full")

	rolling = s.StartPlugin("roll", "--pool", "web", "--to", "v2", "--yes")
	update("a1", "v2")
	awaitTurn("b1", "v2")
	s.Succeeds("cancel", "b1")
	expectExit(t, 4, rolling.Wait(), "has stopped", "resume web")

	expectExit(t, 0, s.Plugin("resume", "web"), "Put b1 back in the roll")
	rolling = s.StartPlugin("roll", "--pool", "web", "--to", "v2")
	update("b1", "v2")
	expectExit(t, 0, rolling.Wait(), "every node runs it")
	assert.Regexp(t, `web +v2 +admin +3 +2`, s.Plugin("report", "--since=1h").Stdout)
	s.Patch(s.Pool("web"), `{"spec": {"revision": null}}`)
}
