package scenarios

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// commandsIn returns every command in a JSON document of the plugin's.
func commandsIn(value any, key string) (commands []string) {
	switch value := value.(type) {
	case string:
		if value != "" && (key == "command" || key == "poolCommands") {
			return []string{value}
		}
	case []any:
		for _, each := range value {
			commands = append(commands, commandsIn(each, key)...)
		}
	case map[string]any:
		for key, each := range value {
			commands = append(commands, commandsIn(each, key)...)
		}
	}
	return commands
}

// onlyReads leaves out kubectl logs, which needs a kubelet.
var onlyReads = regexp.MustCompile(`^kubectl (get|describe|nodedrain explain) `)

// takeFix waits until a command of the plugin prints a fix, and runs that as it is printed. It first runs whatever else is
// printed that only reads.
func takeFix(t *testing.T, s *harness.Scenario, asked, pattern string) {
	var printed []string
	isWanted := regexp.MustCompile(pattern).MatchString
	s.Await(asked+" to print "+pattern, func() bool {
		var document any
		require.NoError(t, json.Unmarshal([]byte(s.Plugin(append(strings.Fields(asked), "-o", "json")...).Stdout), &document))
		printed = commandsIn(document, "")
		return slices.ContainsFunc(printed, isWanted)
	})
	t.Log(s.Plugin(strings.Fields(asked)...).Stdout)
	for _, command := range printed {
		if onlyReads.MatchString(command) {
			assert.NotEmpty(t, s.StartShell(t.TempDir(), command).Wait().Stdout, command)
		}
	}
	fix := printed[slices.IndexFunc(printed, isWanted)]
	if strings.HasPrefix(fix, "kubectl nodedrain") {
		fix += " --yes"
	}
	outcome := s.StartShell(t.TempDir(), fix).Wait()
	require.Zero(t, outcome.Code, "%s\n%s%s", fix, outcome.Stdout, outcome.Stderr)
}

func objects(all ...sandbox.Object) []sandbox.Object { return all }

// Each case has pods that hold up a drain of n1. The fixes for a job that cannot start, for a sidecar and for a spread that
// deadlocks are taken in those features' own scenarios.
func TestEachPrintedFixLetsThePodsGo(t *testing.T) {
	t.Parallel()
	onN1, asks := fixture.On("n1"), fixture.Annotated(v1.ActionAnnotation, "Ask")
	strict := func() []sandbox.Object {
		return objects(fixture.Deployment("web", 2, onN1), fixture.MinAvailable("web", 2))
	}
	withData := func() []sandbox.Object { return objects(fixture.Deployment("web", 1, onN1, fixture.WithEmptyDir())) }
	asking := func() []sandbox.Object { return objects(fixture.Deployment("web", 1, onN1, asks)) }
	for name, test := range map[string]struct {
		given      []sandbox.Object
		asked, fix string
		surgeIsOff bool
	}{
		"a strict PDB, before":    {given: strict(), asked: "check n1", fix: "run n1 --surge", surgeIsOff: true},
		"a strict PDB, surged":    {given: strict(), asked: "explain n1", fix: "resolve n1 --surge", surgeIsOff: true},
		"a strict PDB, loosened":  {given: objects(fixture.StatefulSet("db", 2, onN1), fixture.MinAvailable("db", 2)), asked: "explain n1", fix: "patch pdb"},
		"local data, before":      {given: withData(), asked: "check n1", fix: "run n1 --action"},
		"local data, in the pool": {given: withData(), asked: "check n1", fix: "patch drainpool"},
		"local data":              {given: withData(), asked: "explain n1", fix: "resolve n1 --action"},
		"a pod that asks, before": {given: asking(), asked: "check n1", fix: "run n1 --action"},
		"a pod that asks":         {given: asking(), asked: "explain n1", fix: "resolve n1 --action"},
		"a bare pod":              {given: objects(fixture.Pod("shell", onN1)), asked: "explain n1", fix: "unmanaged=Evict"},
		"a job":                   {given: objects(fixture.Job("train", onN1)), asked: "explain n1", fix: "job=Evict"},
		"a single replica":        {given: objects(fixture.Deployment("web", 1, onN1)), asked: "check n1", fix: "--surge|scale deployment", surgeIsOff: true},
		"a pod that keeps returning": {
			given: objects(fixture.Deployment("web", 1, fixture.Selects(corev1.LabelHostname, "n1"), fixture.ToleratesCordon())),
			asked: "explain n1", fix: "=Skip",
		},
		"pods that skip past their PDB": {
			given: objects(fixture.StatefulSet("db", 1, onN1, fixture.Annotated(v1.ActionAnnotation, "Skip")), fixture.MinAvailable("db", 1)),
			asked: "explain n1", fix: "=Skip",
		},
	} {
		t.Run(name, func(t *testing.T) {
			setup := harness.Setup{Nodes: fixture.Nodes("n1", "n2")}
			setup.Allow.Warnings = []string{v1.EventDrainBlocked}
			if test.surgeIsOff {
				setup.Pool.Surge = v1.SurgeNever
			}
			s := harness.Start(t, setup)
			s.Given(test.given...)
			isBefore := strings.HasPrefix(test.asked, "check")
			if !isBefore {
				s.Desire("drain", "n1")
				s.Await("the drain", func() bool { return len(s.Drains()) > 0 })
			}
			takeFix(t, s, test.asked, test.fix)
			if isBefore && !s.Cordoned("n1") {
				s.Desire("drain", "n1")
			}
			s.AwaitPhase("n1", v1.PhaseDrained)
		})
	}
}

func TestEachPrintedFixMovesADrainOn(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2"), Allow: promises.Allowed{Warnings: []string{v1.EventDrainFailed}}})

	t.Log("A cordon and a taint of someone else's.")
	s.Cordon("n2")
	s.Kubectl("taint", "node", "n2", v1.RetiringTaint+":NoSchedule")
	takeFix(t, s, "explain n2", "taint node")
	takeFix(t, s, "explain n2", "uncordon")
	assert.Empty(t, s.Plugin("explain", "n2").Code)
	assert.False(t, s.Cordoned("n2"))

	t.Log("A halt, and a pause.")
	typo := fixture.Drain("typo", "n9")
	s.Create(typo)
	s.AwaitRequest(typo, v1.RequestFailed)
	s.Desire("drain", "n1")
	s.AwaitQueued("n1", v1.ReasonHalted)
	takeFix(t, s, "status", "resume")
	s.AwaitApplied("n1", "drain")
	s.Succeeds("pause")
	s.Desire("drain", "n2")
	s.AwaitQueued("n2", v1.ReasonPaused)
	takeFix(t, s, "explain n2", "resume")

	t.Log("A node that awaits its release, and an annotation whose drain was cancelled.")
	takeFix(t, s, "explain n1", "--release")
	s.AwaitApplied("n2", "drain")
	s.Desire("drain-2", "n1")
	s.AwaitQueued("n1", v1.ReasonWaitingForSlot)
	s.Succeeds("cancel", "n1", "--yes")
	s.Desire("uncordon", "n2")
	takeFix(t, s, "explain n1", "annotate node")
	s.AwaitPhase("n1", v1.PhaseDrained)
}

func TestAnAcceptanceForOneNodeSparesTheOthers(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: fixture.Nodes("n1", "n2", "n3"), Pool: v1.DrainPoolSpec{Surge: v1.SurgeNever, WaitForRoom: "0s"}})
	s.GivenGated(fixture.Deployment("slow-1", 1, fixture.On("n1")), fixture.Deployment("slow-2", 1, fixture.On("n2")))
	s.Create(fixture.Drain("both", "n1", "n2"))

	takeFix(t, s, "explain n1", "resolve n1 --accept-unrecovered")
	s.AwaitReason("n2", v1.PhaseDrained, v1.ReasonRecovering)
	s.Keeps("n2 waits for its own workloads", func() bool { return s.Drain("n2").Status.Slot != nil })
	assert.Contains(t, s.Succeeds("resolve", "n2", "--wait-for-room", "1m"), "covers all 2 nodes of request both")
	assert.Contains(t, s.Succeeds("resolve", "both", "--accept-unrecovered"), "every node of request both")
	s.Await("n2's slot", func() bool { return s.Drain("n2").Status.Slot == nil })
}

func TestAFailedUpdateShowsItsLogsFirstAndALaterPoolPointsToIt(t *testing.T) {
	nodes := fixture.Nodes("n1", "n2")
	nodes[0].Labels["pool"] = "first"
	allowed := promises.Allowed{Degraded: true, Warnings: []string{v1.EventDrainFailed, v1.EventDrainError}, ErrorLogs: []string{"failed"}}
	s := harness.Start(t, harness.Setup{Nodes: nodes, Allow: allowed})
	s.GrantHookRights()
	const revision = "v1.31.2+k3s1"
	hooks := v1.Hooks{Update: "patch"}
	first := fixture.Pool("first", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "first"), Hooks: hooks, Revision: revision})
	last := fixture.Pool("last", v1.DrainPoolSpec{NodeSelector: fixture.Matching(corev1.LabelHostname, "n2"), After: []string{"first"}, Revision: revision})

	t.Log("The objects of one apply come in any order, and raise no alarm.")
	s.Create(last)
	s.AwaitPool(last, v1.ConditionUpdating, true)
	s.Create(first)
	s.AwaitPool(first, v1.ConditionUpdating, true)
	s.Create(fixture.Hook("patch"))
	s.AwaitHook("n1", v1.HookUpdate)
	for _, pool := range harness.History[*v1.DrainPool](s) {
		assert.False(t, meta.IsStatusConditionTrue(pool.Status.Conditions, v1.ConditionStalled), pool.Status.Message)
	}

	s.LetFail("n1", v1.HookUpdate, "E: no space left on /boot\ndpkg failed\nthe update failed")
	s.AwaitPool(first, v1.ConditionHalted, true)
	for _, asked := range []string{"status", "explain n1", "explain n2", "explain last", "explain pool/first"} {
		printed := s.Plugin(strings.Fields(asked)...).Stdout
		t.Log(printed)
		assert.Regexp(t, "kubectl logs .*other nodes follow.* resume first.*half updated.* uncordon n1", unwrapped(printed), asked)
	}
	expectExit(t, 1, s.Plugin("explain", "n1"), "no space left on /boot")
	takeFix(t, s, "explain n2", "resume first")
	s.LetSucceed("n1", v1.HookUpdate)
	s.MarkUpdated(revision, s.AwaitTurn(revision))
	s.AwaitPool(last, v1.ConditionUpdated, true)
}

func TestAScriptForKubectlDrainWorks(t *testing.T) {
	nodes := fixture.Nodes("n1", "n2")
	nodes[0].Labels["pool"] = "old"
	s := harness.Start(t, harness.Setup{Nodes: nodes})
	stuck := fixture.Pod("stuck", fixture.On("n1"), fixture.Lingers(), fixture.GracePeriod(1))
	s.Given(fixture.Pool("old", v1.DrainPoolSpec{NodeSelector: fixture.Matching("pool", "old")}), stuck)

	assert.Contains(t, s.Succeeds("drain", "--pool", "old", "--force", "--chunk-size=100", "--skip-wait-for-delete-timeout=1", "--yes"), "default/stuck")
	s.AwaitReason("n1", v1.PhaseDrained, v1.ReasonWithExceptions)
	s.LetStop("stuck")

	script := `echo '{apiVersion: nodedrain.dev/v1, kind: DrainPool, metadata: {name: typo}, spec: {nodeSelector: {matchLabels: {pool: odl}}}}' |
		sed '1i---' | kubectl nodedrain check n2 -f -`
	assert.Contains(t, unwrapped(s.StartShell(t.TempDir(), script).Wait().Stdout), "Pool typo reaches no node, because its nodeSelector (pool=odl)")
}
