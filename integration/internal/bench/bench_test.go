package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func lapsOf(seconds ...int) (l laps) {
	for _, s := range seconds {
		l = append(l, lap{took: time.Duration(s) * time.Second})
	}
	return l
}

func TestTheMedianIgnoresAnOutlier(t *testing.T) {
	assert.InDelta(t, 3, lapsOf(90, 2, 3).seconds(), 0)
	assert.InDelta(t, 3.5, lapsOf(90, 2, 3, 4).seconds(), 0)
}

func TestATargetIsJudgedBeforeRounding(t *testing.T) {
	result := Result{title: "Case", figures: []figure{
		measured("just over", "%.1fx", 1.51).beside(5).atMost(1.5),
		measured("on the limit", "%.0f", 6).atLeast(6),
		measured("no target", "%.0f", 7),
	}}
	var out strings.Builder
	result.print(&out)
	printVerdict(&out, []Result{result})
	assert.Regexp(t, `just over +5.0x +1.5x +at most 1.5x +MISSED\n +on the limit +6 +at least 6 +met\n +no target +7\n+Targets: 1 met, 1 missed`, out.String())
}

func TestTheChartsBarsShareOneScale(t *testing.T) {
	svg, err := Chart([]Result{
		{figures: []figure{times("time", lapsOf(40), lapsOf(10)).inChart("a < b")}},
		{figures: []figure{times("time", lapsOf(20), lapsOf(4)).inChart("c"), measured("requests", "%.0f", 500)}},
	})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)a &lt; b.*width="470.0".*width="117.5".*width="235.0".*width="47.0"`, string(svg))

	_, err = Chart(nil)
	assert.ErrorContains(t, err, "nothing to chart")
}

func TestANodeIsIdleOnlyWhileItHasNoJobAndTakesNone(t *testing.T) {
	node := func(cordoned bool, taints ...corev1.Taint) runtime.Object {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1"}, Spec: corev1.NodeSpec{Unschedulable: cordoned, Taints: taints}}
	}
	pod := func(name string, phase corev1.PodPhase) runtime.Object {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{NodeName: "n1"}, Status: corev1.PodStatus{Phase: phase}}
	}
	tally := newIdleTally(time.Now())
	for second, object := range []runtime.Object{
		pod("first", corev1.PodRunning), node(false, corev1.Taint{Key: v1.ClosedTaint}), pod("first", corev1.PodSucceeded), node(true), node(false),
		pod("next", corev1.PodPending), pod("next", corev1.PodSucceeded), node(false),
	} {
		require.True(t, tally.note(watch.Event{Type: watch.Modified, Object: object}, tally.start.Add(time.Duration(second)*time.Second)))
	}
	assert.Equal(t, batch{longest: 2 * time.Second, idle: 2 * time.Second}, tally.batch)
}

func TestBadOptionsStartNothing(t *testing.T) {
	for want, options := range map[string]Options{
		`no case "speed": choose from budget,`: {Cases: []string{"speed"}},
		"median of 0 runs":                     {},
		"5 nodes are too few":                  {Runs: 1, Nodes: 5},
		"a node cannot take -1s":               {Runs: 1, Nodes: 1000, Idle: time.Second, NodeTime: -time.Second},
		"idle daemons for 0s":                  {Runs: 1, Nodes: 1000},
	} {
		_, err := Run(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}
