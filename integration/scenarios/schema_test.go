package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestTheSchemaRefusesBadObjects(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	n1, web := []string{"n1"}, fixture.Matching("pool", "web")
	request := func(spec v1.DrainRequestSpec) sandbox.Object { return fixture.Request("bad", spec) }
	pool := func(spec v1.DrainPoolSpec) sandbox.Object { return fixture.Pool(v1.DefaultPool, spec) }
	window := func(w v1.Window) sandbox.Object { return pool(v1.DrainPoolSpec{Windows: []v1.Window{w}}) }
	trigger := func(each v1.Trigger) sandbox.Object {
		each.Name = cmp.Or(each.Name, "t")
		return pool(v1.DrainPoolSpec{Triggers: []v1.Trigger{each}})
	}
	sooner, later := metav1.Unix(2e9, 0), metav1.Unix(3e9, 0)
	var tooManyNodes []string
	for i := range 5001 {
		tooManyNodes = append(tooManyNodes, fmt.Sprint("n", i))
	}

	for name, test := range map[string]struct {
		object sandbox.Object
		names  string
	}{
		"no nodes":                 {request(v1.DrainRequestSpec{}), "nodeSelector"},
		"names and a selector":     {request(v1.DrainRequestSpec{Nodes: n1, NodeSelector: web}), "nodeSelector"},
		"an empty selector":        {request(v1.DrainRequestSpec{NodeSelector: &v1.Selector{}}), "nodeSelector"},
		"an empty name":            {request(v1.DrainRequestSpec{Nodes: []string{""}}), "nodes"},
		"an unknown mode":          {request(v1.DrainRequestSpec{Nodes: n1, Mode: "Reboot"}), "mode"},
		"some pods for Retire":     {request(v1.DrainRequestSpec{Nodes: n1, Mode: v1.ModeRetire, PodSelector: web}), "podSelector"},
		"a resource for Retire":    {request(v1.DrainRequestSpec{Nodes: n1, Mode: v1.ModeRetire, PodResource: fixture.GPU}), "podResource"},
		"a resource's amount":      {request(v1.DrainRequestSpec{Nodes: n1, PodResource: fixture.GPU + "=1"}), "one resource"},
		"a timeout with no unit":   {request(v1.DrainRequestSpec{Nodes: n1, Timeout: "90"}), "timeout"},
		"a negative grace period":  {request(v1.DrainRequestSpec{Nodes: n1, GracePeriodSeconds: new(int64(-1))}), "gracePeriodSeconds"},
		"an unknown kind of pod":   {request(v1.DrainRequestSpec{Nodes: n1, Actions: v1.Actions{"emptyDir": v1.ActionEvict}}), "localStorage"},
		"an unknown action":        {request(v1.DrainRequestSpec{Nodes: n1, Actions: v1.Actions{v1.KindJob: "Kill"}}), "Evict"},
		"a pod's name for its UID": {request(v1.DrainRequestSpec{Nodes: n1, PodActions: map[types.UID]v1.Action{"web-0": v1.ActionSkip}}), "UID"},
		"a pool with no selector":  {fixture.Pool("web", v1.DrainPoolSpec{}), "nodeSelector"},
		"a selector for default":   {pool(v1.DrainPoolSpec{NodeSelector: web}), "nodeSelector"},
		"no node at a time":        {pool(v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromInt32(0))}), "maxUnavailable"},
		"more than every node":     {pool(v1.DrainPoolSpec{MaxUnavailable: new(intstr.FromString("101%"))}), "maxUnavailable"},
		"a negative timeout":       {pool(v1.DrainPoolSpec{Timeout: "-1h"}), "timeout"},
		"a rule that says nothing": {pool(v1.DrainPoolSpec{Rules: []v1.Rule{{PodSelector: web}}}), "rules"},
		"an unknown day":           {window(v1.Window{Days: []string{"Sonntag"}, Start: "02:00", Duration: "1h"}), "days"},
		"a time past midnight":     {window(v1.Window{Start: "24:00", Duration: "1h"}), "start"},
		"a window of no length":    {window(v1.Window{Start: "02:00", Duration: "0s"}), "duration"},
		"an unknown time zone":     {window(v1.Window{Start: "02:00", Duration: "1h", TimeZone: "Europe/Atlantis"}), "timeZone"},
		"a flag for a revision":    {pool(v1.DrainPoolSpec{Revision: "--force"}), "revision"},
		"a trigger with no signal": {trigger(v1.Trigger{}), "condition and taint"},
		"a whole taint":            {trigger(v1.Trigger{Taint: "spot=true:NoSchedule"}), "taint"},
		"our own cordon":           {trigger(v1.Trigger{Taint: corev1.TaintNodeUnschedulable}), "never return"},
		"our own condition":        {trigger(v1.Trigger{Condition: &v1.TriggerCondition{Type: "drained"}}), "sets this condition itself"},
		"draino's syntax":          {trigger(v1.Trigger{Condition: &v1.TriggerCondition{Type: "Ready=Unknown,10m"}}), "type alone"},
		"an unknown status":        {trigger(v1.Trigger{Condition: &v1.TriggerCondition{Type: "Ready", Status: "Down"}}), "Unknown"},
		"a trigger that retires":   {trigger(v1.Trigger{Taint: "a", Mode: v1.ModeRetire}), "Drain or Maintain"},
		"a notice of no time":      {trigger(v1.Trigger{Taint: "a", CompleteWithin: "0s"}), "above 0"},
		"too many nodes":           {request(v1.DrainRequestSpec{Nodes: tooManyNodes}), "at most 5000"},
		"too long a reason":        {request(v1.DrainRequestSpec{Nodes: n1, Reason: strings.Repeat("x", 1025)}), "1024"},
		"an owner with a version":  {pool(v1.DrainPoolSpec{Rules: []v1.Rule{{Owner: &v1.OwnerKind{APIGroup: new("batch/v1")}, Action: v1.ActionEvict}}}), "without a version"},
		"an owner that is empty":   {pool(v1.DrainPoolSpec{Rules: []v1.Rule{{Owner: &v1.OwnerKind{}, Action: v1.ActionEvict}}}), "an apiGroup, a kind or both"},
		"a maxWait in words":       {pool(v1.DrainPoolSpec{Rules: []v1.Rule{{MaxWait: "2 hours"}}}), "must be a duration"},
		"too many rules":           {pool(v1.DrainPoolSpec{Rules: slices.Repeat([]v1.Rule{{PodSelector: web, Action: v1.ActionSkip}}, 129)}), "at most 128"},
		"too many windows":         {pool(v1.DrainPoolSpec{Windows: slices.Repeat([]v1.Window{{Start: "02:00", Duration: "1h"}}, 33)}), "at most 32"},
		"a freeze that ends first": {pool(v1.DrainPoolSpec{Freezes: []v1.Freeze{{From: &later, Until: sooner}}}), "before its until"},
		"a freeze with no end":     {pool(v1.DrainPoolSpec{Freezes: []v1.Freeze{{From: &later}}}), "until"},
		"too many freezes":         {pool(v1.DrainPoolSpec{Freezes: slices.Repeat([]v1.Freeze{{Until: later}}, 33)}), "at most 32"},
		"a maxTeamDelay in weeks":  {pool(v1.DrainPoolSpec{MaxTeamDelay: "1w"}), "must be a duration"},
		"a start after the end":    {request(v1.DrainRequestSpec{Nodes: n1, NotBefore: &later, CompleteBy: &sooner}), "before completeBy"},
		"together for Retire":      {request(v1.DrainRequestSpec{Nodes: n1, Mode: v1.ModeRetire, Together: true}), "together is for"},
		"too long a timeout":       {pool(v1.DrainPoolSpec{Timeout: "10000d"}), "under 10000d"},
	} {
		err := s.Cluster.Create(t.Context(), test.object)
		assert.True(t, apierrors.IsInvalid(err), "%s: got %v", name, err)
		assert.ErrorContains(t, err, test.names, name)
	}
}

func TestARequestsTargetsAreImmutable(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	request := fixture.Drain("patch", "n1")
	s.Create(request)

	for _, spec := range []string{
		`{"nodes": ["n2"]}`,
		`{"nodes": null, "nodeSelector": {"matchLabels": {"pool": "web"}}}`,
		`{"mode": "Maintain"}`,
		`{"together": true}`,
		`{"podSelector": {"matchLabels": {"app": "web"}}}`,
		`{"podResource": "nvidia.com/gpu"}`,
	} {
		assert.ErrorContains(t, s.Cluster.Patch(t.Context(), request, `{"spec": `+spec+`}`), "immutable", spec)
	}
	partial := fixture.Request("driver", v1.DrainRequestSpec{
		Nodes: []string{"n1"}, Mode: v1.ModeMaintain, PodResource: fixture.GPU, PodSelector: fixture.Matching("team", "ml"),
	})
	s.Create(partial)
	for _, spec := range []string{`{"podResource": null}`, `{"podResource": "amd.com/gpu"}`, `{"podSelector": null}`} {
		assert.ErrorContains(t, s.Cluster.Patch(t.Context(), partial, `{"spec": `+spec+`}`), "immutable", spec)
	}
	s.Patch(request, `{"spec": {"timeout": "17d", "priority": 5, "urgent": true, "cancel": true}}`)
}

func TestAPoolGetsTheDocumentedDefaults(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	s.Create(fixture.Pool(v1.DefaultPool, v1.DrainPoolSpec{}))

	assert.Equal(t, v1.DrainPoolSpec{
		Timeout:              "1h",
		OnTimeout:            v1.OnTimeoutAlert,
		OnFailure:            v1.OnFailureHalt,
		MaxWait:              "0s",
		CloseAhead:           new(intstr.FromString("100%")),
		OutsideDrains:        v1.OutsideProtect,
		MaxHold:              "10m",
		MaxTeamDelay:         "7d",
		MaxGracePeriod:       "0s",
		MaxUnavailable:       new(intstr.FromInt32(1)),
		CountOutsideFailures: new(true),
		KeepOneReady:         "2m",
		WaitForRoom:          "5m",
		MaxTriggered:         new(intstr.FromString("20%")),
		LoadBalancerDelay:    "0s",
		Surge:                v1.SurgeWhenNeeded,
		Soak:                 "0s",
		Rollout:              v1.Rollout{Steps: []v1.RolloutStep{{Nodes: intstr.FromInt32(1)}}, OnRegression: v1.OnRegressionHalt},
		FailureDomain:        v1.FailureDomain{Label: corev1.LabelTopologyZone, Policy: v1.OneDomain, Scope: v1.ScopeCluster},
	}, s.Pool(v1.DefaultPool).Spec)
}
