package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var aFailedCommand = promises.Allowed{Warnings: []string{v1.EventDrainFailed}, Degraded: true}

// A script is a command for roll --exec that runs on each node until the test gives it an exit code.
type script struct {
	t   *testing.T
	s   *harness.Scenario
	dir string
}

func newScript(t *testing.T, s *harness.Scenario) script {
	t.Helper()
	c := script{t: t, s: s, dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(c.dir, "log"), nil, 0o600))
	return c
}

// named returns the command. It ends with the test's directory at the latest, and like ssh it closes the files
// that it inherits.
func (c script) named(name string) string {
	return fmt.Sprintf(`exec 3>&-; cd %s; echo %s+$NODE >>log; until test -s $NODE || ! test -e log; do sleep 0.1; done; echo %[2]s-$NODE >>log; exit $(cat $NODE)`, c.dir, name)
}

func (c script) exit(code string, nodes ...string) {
	for _, node := range nodes {
		require.NoError(c.t, os.WriteFile(filepath.Join(c.dir, node), []byte(code), 0o600))
	}
}

// interrupt is Ctrl-C, which reaches both the plugin and its command.
func (c script) interrupt(plugin *harness.Run, node string) harness.Outcome {
	plugin.Interrupt()
	c.exit("130", node)
	return plugin.Wait()
}

// log has "A+n1" where command A began for n1, and "A-n1" where it ended.
func (c script) log() string { return strings.Join(wordsIn(c.t, filepath.Join(c.dir, "log")), " ") }

func (c script) await(log string) {
	c.t.Helper()
	c.s.Await("the commands' log to be "+log, func() bool { return c.log() == log })
}

// paste runs the last command that the plugin suggested.
func paste(t *testing.T, s *harness.Scenario, printed harness.Outcome) string {
	t.Helper()
	command := strings.Replace(printed.Stdout[strings.LastIndex(printed.Stdout, "kubectl nodedrain "):], "kubectl nodedrain", s.PluginPath(), 1)
	output, err := s.Cluster.Command(t.Context(), "bash", "-c", command).CombinedOutput()
	require.NoError(t, err, "%s printed:\n%s", command, output)
	return harness.Unwrapped(string(output))
}

func TestCancelUncordonAndCleanupWaitForACommandAndItsFailureCounts(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: aFailedCommand})
	script := newScript(t, s)
	roll := s.StartPlugin("roll", "-l", allWorkers, "--yes", "--exec", script.named("A"))
	script.await("A+n1")

	expectExit(t, 1, s.Plugin("uncordon", "n1", "--yes"), "under way on n1", "Nothing was changed")
	expectExit(t, 1, s.Plugin("cleanup", "--yes"), "under way on n1", "Nothing was changed")
	cancel := s.StartPlugin("cancel", "n1")
	awaitPrinted(s, cancel, "takes effect once that has an outcome")
	s.AwaitMessage("n1", " runs. The drain is cancelled once that has an outcome")

	script.exit("1", "n1")
	expectExit(t, 1, cancel.Wait(), "the update of n1 failed")
	failed := roll.Wait()
	expectExit(t, 1, failed, "exit status 1", "Not done: n1, n2.", "kubectl nodedrain roll n1 n2 --exec")
	s.AwaitQueued("n2", v1.ReasonHalted)
	assert.True(t, s.Cordoned("n1"))

	t.Log("No node starts while nobody is there to run the command.")
	s.Succeeds("uncordon", "n1")
	s.Succeeds("resume")
	assert.NotNil(t, s.AwaitQueued("n2", v1.ReasonUnattended).Status.Wait, "it times out")
	s.Await("the request to be Stalled", func() bool { return meta.IsStatusConditionTrue(s.Requests()[0].Status.Conditions, v1.ConditionStalled) })
	expectExit(t, 1, s.Plugin("explain", "n2"), "nobody would run its command", "Run the same roll again")
	expectExit(t, 1, s.Plugin("watch"), "cannot go on by itself")
	assert.Equal(t, []string{"n1"}, s.Cordons())
}

func TestARollsLastCommandDoesJustTheNodesThatAreLeft(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Allow: aFailedCommand})
	script := newScript(t, s)
	s.Given(fixture.Pool("web", v1.DrainPoolSpec{NodeSelector: fixture.Matching(allWorkers, "")}))
	s.AddNodes(fixture.Node("parked", fixture.Labelled(v1.ParkedLabel, "true")))
	expectExit(t, 0, s.Plugin("roll", "--all", "--exec", "true", "--dry-run"), "Nodes: n1, n2, n3, system")
	expectExit(t, 2, s.Plugin("roll", "--pool", "wbe", "--exec", "true"), "the nearest is web")

	script.exit("0", "n1", "n3")
	script.exit("1", "n2")
	failed := s.Plugin("roll", "--pool", "web", "--yes", "--exec", "# it's  two lines\n"+script.named("A"))
	expectExit(t, 1, failed, "Not done: n2, n3.")

	script.exit("0", "n2")
	assert.Contains(t, paste(t, s, failed), "2 nodes are back in service")
	assert.Equal(t, "A+n1 A-n1 A+n2 A-n2 A+n2 A-n2 A+n3 A-n3", script.log())
	for _, request := range s.Requests() {
		assert.True(t, request.Status.Phase.Finished(), "%s is left waiting", request.Name)
	}
}

func TestACommandThatFailsAfterAnUncordonHaltsThePool(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: aFailedCommand})
	script := newScript(t, s)
	roll := s.StartPlugin("roll", "n1", "n2", "--yes", "--exec", script.named("A"))
	script.await("A+n1")
	s.Uncordon("n1")
	s.AwaitReason("n1", v1.PhaseReturning, v1.ReasonUpdating)

	script.exit("1", "n1")
	expectExit(t, 1, roll.Wait(), "Someone has uncordoned the node", "Not done: n1, n2.")
	s.AwaitQueued("n2", v1.ReasonHalted)
	assert.Equal(t, []string{"n1"}, s.Cordons())
}

func TestACommandThatDeletesItsNodeIsWaitedFor(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: aFailedCommand})
	script := newScript(t, s)
	roll := s.StartPlugin("roll", "n1", "n2", "--yes", "--wait-for-reboot", "--accept-unrecovered", "--exec", `kubectl delete node "$NODE"; `+script.named("A"))
	awaitPrinted(s, roll, "n1: The node has been deleted. The drain keeps its slot until its command has an outcome")

	script.exit("1", "n1")
	failed := roll.Wait()
	expectExit(t, 1, failed, "The update of node n1 failed", "Not done: n1, n2.", "kubectl nodedrain roll n2 --exec")
	s.AwaitQueued("n2", v1.ReasonHalted)
	assert.NotNil(t, s.Drain("n1").Status.Slot)
	assert.Equal(t, "A+n1 A-n1", script.log())

	script.exit("0", "n2")
	printed := paste(t, s, failed)
	assert.Contains(t, printed, "is done: 1 node was deleted.")
	assert.NotContains(t, printed, "back in service")
}

func TestEnterNeverLeavesAPodUnderACommand(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2")})
	s.Given(fixture.DaemonSet("logs"), fixture.StatefulSet("scratch", 1, fixture.On("n1"), fixture.WithEmptyDir()))
	args := []string{"roll", "n1", "--exec", "true"}
	expectExit(t, 1, s.Plugin(args...), "kubectl nodedrain roll n1 --exec true --action localStorage=Evict")

	term := s.StartInTerminal(nil, args...)
	term.Answer("of DaemonSets?", harness.Enter)
	term.Answer("with local storage?", harness.Enter)
	term.Answer("waiting for 1 of them to end.", "y")
	term.Answer("default/scratch-0 is left to finish", harness.CtrlC)
	term.Answer("or cancel it?", harness.Down, harness.Enter)
	assert.Equal(t, 4, term.Wait().Code)
	assert.NotContains(t, term.Screen(), "running the command")

	term = s.StartInTerminal(nil, args...)
	term.Answer("of DaemonSets?", harness.Enter)
	term.Answer("with local storage?", harness.Down, harness.Down, harness.Down, harness.Enter)
	term.Answer("1 to stay while it runs: default/scratch-0.", "y")
	assert.Zero(t, term.Wait().Code)
	term.Await("1 pod stayed on n1 while the command ran: default/scratch-0")
}
