package precheck_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

func TestWhatHoldsADrain(t *testing.T) {
	for rule, test := range map[string]struct {
		cluster               testutil.Objects
		state                 v1.PodState
		remaining, exceptions int
		outlook               v1.Outlook
	}{
		"an ordinary pod has to leave": {testutil.Objects{pod()}, v1.PodNext, 1, 0, v1.OutlookClear},
		"a static pod is no exception": {testutil.Objects{scratch().Static()}, v1.PodResident, 0, 0, v1.OutlookClear},
		"nor is a DaemonSet's":         {testutil.Objects{pod().Of("DaemonSet", "logs")}, v1.PodResident, 0, 0, v1.OutlookClear},
		"nor a finished one":           {testutil.Objects{scratch().Bare().InPhase(corev1.PodFailed)}, v1.PodFinished, 0, 0, v1.OutlookClear},
		"a skipped pod is":             {testutil.Objects{pod().Label(clusterAPI, "skip")}, v1.PodSkipped, 0, 1, v1.OutlookClear},
		"a job makes it slow":          {testutil.Objects{pod().OfJob("j")}, v1.PodFinishing, 1, 0, v1.OutlookSlow},
		"a question holds it":          {testutil.Objects{scratch()}, v1.PodNeedsDecision, 1, 0, v1.OutlookHeld},
		"a leaving pod is no question": {testutil.Objects{scratch().Terminating()}, v1.PodShuttingDown, 1, 0, v1.OutlookClear},
		"on an unreachable node it may still run": {
			testutil.Objects{pod().Terminating(), testutil.Node("n1").Unreachable()}, v1.PodUnconfirmed, 1, 0, v1.OutlookClear,
		},
	} {
		t.Run(rule, func(t *testing.T) {
			result := check(t, test.cluster...)
			assert.Equal(t, test.state, result.Pods[0].State)
			assert.Len(t, result.Remaining(), test.remaining)
			assert.Len(t, result.Exceptions(), test.exceptions)
			assert.Equal(t, test.outlook, result.Outlook())
		})
	}
}

func TestWaves(t *testing.T) {
	late := func() testutil.PodBuilder { return testutil.Pod("late").Of("StatefulSet", "dns") }
	inWave := func(app string, wave int32) testutil.PoolBuilder {
		return testutil.Pool(v1.DefaultPool).With(func(spec *v1.DrainPoolSpec) {
			spec.Rules = []v1.Rule{{PodSelector: testutil.Selector("app", app), Wave: &wave}}
		})
	}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: testutil.Namespace, Name: "hook"}}
	service.Spec.Selector = map[string]string{"app": "dns"}
	webhook := &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "policy"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: testutil.Namespace, Name: "hook"}},
		}},
	}
	for rule, test := range map[string]struct {
		cluster testutil.Objects
		waits   bool
	}{
		"pods of one wave go together":           {testutil.Objects{late(), pod()}, false},
		"a rule's later wave waits":              {testutil.Objects{late(), pod(), inWave("dns", 10)}, true},
		"a system-critical pod goes late":        {testutil.Objects{late().Critical(), pod()}, true},
		"so does a webhook's backend":            {testutil.Objects{late(), pod(), service, webhook}, true},
		"unless a rule says otherwise":           {testutil.Objects{late().Critical(), pod(), inWave("dns", 0)}, false},
		"a wave has to be gone, not just going":  {testutil.Objects{late().Critical(), pod().Terminating()}, true},
		"a PDB holds its wave":                   {testutil.Objects{late().Critical(), pod(), minAvailable("2").Counting(2, 3)}, true},
		"a Wait pod holds no wave":               {testutil.Objects{late().Critical(), pod().OfJob("j")}, false},
		"nor does one that stays":                {testutil.Objects{late().Critical(), pod().Of("DaemonSet", "logs")}, false},
		"nor one that nothing will confirm gone": {testutil.Objects{late().Critical(), pod().Terminating(), testutil.Node("n1").Unreachable()}, false},
	} {
		assert.Equal(t, test.waits, check(t, test.cluster...).Pods[0].State == v1.PodWaitsForWave, rule)
	}
}

func TestAPodThatKeepsReturningIsABlockerUntilItIsSkipped(t *testing.T) {
	noted := precheck.Policy{Notes: []v1.PodNote{{UID: testutil.UID("p"), State: v1.PodKeepsReturning, Message: "Database shop/db"}}}
	obstacles := checkWith(t, noted, pod(), testutil.Request("r")).Obstacles()
	require.Len(t, obstacles, 1)
	assert.Contains(t, obstacles[0].Message, "Database shop/db")
	assert.Contains(t, obstacles[0].Command, `"podActions":{"uid-p":"Skip"}`)
	assert.Empty(t, checkWith(t, noted, pod().Label(clusterAPI, "skip")).Remaining())
}

func TestAReportIsCappedAndCounted(t *testing.T) {
	var objects testutil.Objects
	for i := range 70 {
		app := fmt.Sprint("app", i)
		objects = append(objects, testutil.Pod("bare-"+app).Bare(), testutil.Pod(app+"-0").Of("StatefulSet", app))
	}
	report := check(t, objects...).Report(v1.ReporterAgent)
	assert.EqualValues(t, 140, report.Remaining.Count)
	assert.Len(t, report.Remaining.Pods, 128)
	assert.EqualValues(t, 70, report.Findings[0].PodCount)
	assert.Len(t, report.Findings[0].Pods, 10)

	for i := range 30 {
		app := fmt.Sprint("app", i)
		objects = append(objects, testutil.Budget(app).Over(app).MaxUnavailable("0"))
	}
	report = check(t, objects...).Report(v1.ReporterAgent)
	assert.EqualValues(t, 31, report.FindingCount)
	require.Len(t, report.Findings, 20)
	assert.Equal(t, v1.SeverityBlocker, report.Findings[19].Severity, "blockers come first")
}
