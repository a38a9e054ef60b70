package policies_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/status/policies"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAStatusSaysWhatIsCoveredAndWhenItMayMove(t *testing.T) {
	soon := metav1.NewTime(testutil.Now.Add(time.Hour).UTC())
	lastSecond := metav1.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	for name, test := range map[string]struct {
		spec    v1.DrainPolicySpec
		pods    int32
		next    *metav1.Time
		changes bool
		says    string
	}{
		"every live pod": {pods: 2, says: "may move now"},
		"a selector":     {spec: v1.DrainPolicySpec{PodSelector: testutil.Selector("app", "db"), WarmUp: "10m"}, pods: 1, says: "Ready for 10m"},
		"no pod":         {spec: v1.DrainPolicySpec{PodSelector: testutil.Selector("app", "bd")}, says: "covers no pod"},
		"a freeze": {
			spec: v1.DrainPolicySpec{Freezes: []v1.Freeze{{Until: soon, Reason: "sale\x1b"}}}, pods: 2, next: &soon, changes: true, says: `for "sale`,
		},
		"a freeze to come": {
			spec: v1.DrainPolicySpec{Freezes: []v1.Freeze{{From: &soon, Until: lastSecond}}}, pods: 2, changes: true, says: "may move now",
		},
		"a time that no status can hold": {
			spec: v1.DrainPolicySpec{Freezes: []v1.Freeze{{Until: lastSecond}}, Windows: []v1.Window{{Start: "02:00", Duration: "1h"}}},
			pods: 2, changes: true, says: "stay for now",
		},
	} {
		snapshot := testutil.Cluster(t, testutil.DrainPolicy("p", test.spec), testutil.Pod("web-0"), testutil.Pod("db-0").Of("StatefulSet", "db"),
			testutil.Pod("done").InPhase(corev1.PodSucceeded), testutil.Pod("going").Terminating(), testutil.Pod("theirs").In("shop-2"))
		statuses := policies.In(snapshot, testutil.Namespace, testutil.Now)
		require.Len(t, statuses, 1, name)
		got := statuses[0]
		assert.Equal(t, test.pods, got.Pods, name)
		assert.Equal(t, test.next, got.NextWindow, name)
		assert.Equal(t, test.changes, !got.ChangesAt.IsZero(), name)
		assert.Contains(t, got.Message, test.says, name)
		assert.NotContains(t, got.Message, "\x1b", name)
	}
}

func TestOnlyTheFirstPoliciesAreInEffect(t *testing.T) {
	objects := testutil.Objects{testutil.Pod("web-0")}
	for i := range v1.MaxPolicies + 1 {
		objects = append(objects, testutil.DrainPolicy(fmt.Sprintf("p%02d", i), v1.DrainPolicySpec{}))
	}
	statuses := policies.In(testutil.Cluster(t, objects...), testutil.Namespace, testutil.Now)
	require.Len(t, statuses, v1.MaxPolicies+1)
	assert.True(t, statuses[v1.MaxPolicies-1].InEffect)
	assert.False(t, statuses[v1.MaxPolicies].InEffect)
	assert.Zero(t, statuses[v1.MaxPolicies].Pods)
	assert.Contains(t, statuses[v1.MaxPolicies].Message, "Not in effect")
}
