package check_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestEvictingOnePodOfAGangIsARiskToTheOthers(t *testing.T) {
	member := func(name, node string) testutil.PodBuilder {
		return testutil.Pod(name).On(node).OfJob("train").Label("jobset.sigs.k8s.io/jobset-name", "train")
	}
	spread := testutil.Objects{member("a", "n1"), member("b", "n2"), member("c", "n2")}
	const risk = "JobSet shop/train is a gang, so evicting one pod stops the others. It has 3 pods, on n1, n2"
	for name, test := range map[string]struct {
		pods   testutil.Objects
		action v1.Action
		want   string
	}{
		"evicted":                  {spread, v1.ActionEvict, risk},
		"deleted":                  {spread, v1.ActionDelete, risk},
		"left to finish":           {spread, v1.ActionWait, ""},
		"skipped":                  {spread, v1.ActionSkip, ""},
		"all on the node":          {testutil.Objects{member("a", "n1"), member("b", "n1")}, v1.ActionEvict, ""},
		"the others have finished": {testutil.Objects{member("a", "n1"), member("b", "n2").InPhase(corev1.PodSucceeded)}, v1.ActionEvict, ""},
	} {
		facts := factsOf(t, 1, append(testutil.Objects{testutil.Worker("n1"), testutil.Worker("n2")}, test.pods...)...)
		var messages []string
		for _, finding := range check.Check(facts, &v1.DrainRequest{Spec: v1.DrainRequestSpec{Actions: v1.Actions{v1.KindJob: test.action}}}, testutil.Now).Findings {
			if finding.Reason == v1.FindingStopsGang {
				messages = append(messages, finding.Message)
				assert.Equal(t, v1.SeverityRisk, finding.Severity, name)
			}
		}
		assert.Equal(t, test.want, strings.Join(messages, "\n"), name)
	}
}
