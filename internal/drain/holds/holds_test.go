package holds_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// input is the pre-check of node n1, beside n2, under the request r if there is one.
func input(t *testing.T, objects ...runtime.Object) holds.Input {
	snapshot := testutil.Cluster(t, append(testutil.Objects{testutil.Worker("n1"), testutil.Worker("n2")}, objects...)...)
	node := snapshot.Node("n1")
	policy := precheck.Policy{Pool: snapshot.Pools().Of(node), Request: snapshot.Request("r")}
	return checked(holds.Input{Snapshot: snapshot, Node: node, Policy: policy, Now: testutil.Now})
}

func checked(in holds.Input) holds.Input {
	result := precheck.Check(in.Snapshot, in.Node, in.Policy, in.Now)
	in.Pods, in.Findings = result.Pods, result.Findings
	return in
}

// told has "pod: waits" or "pod: blocked" for each note, followed by its words.
func told(notes []v1.PodNote) string {
	var lines []string
	for _, note := range notes {
		how := "waits"
		if note.Finding != "" && note.Remedy != "" {
			how = "blocked"
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s", strings.TrimPrefix(string(note.UID), "uid-"), how, note.Message))
	}
	return strings.Join(lines, "\n")
}

// cases maps a situation to its objects, and to a pattern for all that is told. An empty one means that no pod is held.
type cases map[string]struct {
	objects testutil.Objects
	want    string
}

func (c cases) hold(t *testing.T, find func(holds.Input) []v1.PodNote) {
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			if got := told(find(input(t, test.objects...))); test.want == "" {
				assert.Empty(t, got)
			} else {
				assert.Regexp(t, "^"+test.want+".*$", got)
			}
		})
	}
}

func with(objects ...runtime.Object) testutil.Objects { return objects }

func inShop(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: testutil.Namespace, Name: name}
}

func answering(pod string, action v1.Action) testutil.RequestBuilder {
	return testutil.Request("r", "n1").With(func(spec *v1.DrainRequestSpec) { spec.PodActions = map[types.UID]v1.Action{testutil.UID(pod): action} })
}

func TestOnlyANoteThatHoldsReplacesOneThatDoes(t *testing.T) {
	held, remark, kept := v1.PodNote{UID: "a", State: v1.PodMovesTogether}, v1.PodNote{UID: "a", Finding: v1.FindingCannotSurge}, v1.PodNote{UID: "a", State: v1.PodKeptReady}
	assert.Equal(t, []v1.PodNote{held}, holds.Merge([]v1.PodNote{held}, []v1.PodNote{remark}))
	assert.Equal(t, []v1.PodNote{kept}, holds.Merge([]v1.PodNote{remark}, []v1.PodNote{kept}))
}
