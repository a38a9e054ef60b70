package holds_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/holds"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAServiceKeepsOneWholeGangIfAnotherCanTakeOver(t *testing.T) {
	// The first letter of a pod's name is its gang.
	here := func(name string) testutil.PodBuilder { return testutil.Pod(name).InLeaderWorkerSet("llm", name[:1]) }
	there := func(name string) testutil.PodBuilder { return here(name).On("n2") }
	hadFour := func(in *holds.Input) {
		in.Policy.Moved = []v1.MovedWorkload{{UID: in.Snapshot.WorkloadOf(in.Pods[0].Pod).UID, Ready: 4}}
	}
	for name, test := range map[string]struct {
		pods testutil.Objects
		edit func(*holds.Input)
		want string
	}{
		"the only gang":                     {pods: with(here("a0"), here("a1"))},
		"its last Ready pod":                {pods: with(here("a0"), there("a1").Unready())},
		"two gangs on the node":             {pods: with(here("a0"), here("a1"), here("b0"), here("b1")), want: "a0 a1"},
		"each has a pod on the node":        {pods: with(here("a0"), there("a1"), here("b0"), there("b1")), want: "a0"},
		"the other is whole elsewhere":      {pods: with(here("a0"), here("a1"), there("b0"), there("b1"))},
		"the other is starting":             {pods: with(here("a0"), here("a1"), there("b0"), there("b1").Unready()), want: "a0 a1"},
		"the other has only its leader yet": {pods: with(here("a0"), here("a1"), there("b0")), want: "a0 a1"},
		"the other has no pod yet":          {pods: with(here("a0"), here("a1")), edit: hadFour, want: "a0 a1"},
		"the first is broken already":       {pods: with(here("a0"), there("a1").Unready(), here("b0"), there("b1")), want: "b0"},
		"both are broken":                   {pods: with(here("a0"), there("a1").Unready(), here("b0"), there("b1").Unready())},
		"another drain is stopping the first": {
			pods: with(here("a0"), there("a1"), here("b0"), there("b1")), want: "b0",
			edit: func(in *holds.Input) { in.Leaving = map[types.UID]string{testutil.UID("a1"): "n2"} },
		},
	} {
		in := input(t, test.pods...)
		if test.edit != nil {
			test.edit(&in)
		}
		var kept []string
		for _, pod := range holds.LastReady(in, in.Pods) {
			kept = append(kept, pod.Name)
		}
		assert.Equal(t, test.want, strings.Join(kept, " "), name)
	}
}
