package coordinator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestWhenAnAgentCountsAsPresent(t *testing.T) {
	// A look is one reconcile. The agent's clock is a day wrong, and a beat of 0 means no report.
	type look struct {
		second, beat int
		expected     bool
	}
	for rule, test := range map[string]struct {
		looks []look
		want  bool
	}{
		"it has 15 s to wake up":                  {[]look{{0, 0, true}, {14, 0, true}}, true},
		"and no more":                             {[]look{{0, 0, true}, {15, 0, true}}, false},
		"each heartbeat gives it as long again":   {[]look{{0, 1, true}, {10, 2, true}, {24, 2, true}}, true},
		"an old heartbeat does not":               {[]look{{0, 1, true}, {10, 1, true}, {15, 1, true}}, false},
		"nobody waits for an agent without a pod": {[]look{{0, 0, false}}, false},
		"or for one whose node has gone down":     {[]look{{0, 1, true}, {1, 1, false}}, false},
		"unless it speaks up":                     {[]look{{0, 1, true}, {1, 1, false}, {5, 2, false}}, true},
	} {
		var w agentLiveness
		var present bool
		for _, each := range test.looks {
			var report *v1.Report
			if each.beat > 0 {
				report = &v1.Report{Reporter: v1.ReporterAgent, Heartbeat: testutil.Ago(24*time.Hour - time.Duration(each.beat)*time.Second)}
			}
			present, _ = w.isPresent(report, each.expected, testutil.Now.Add(time.Duration(each.second)*time.Second))
		}
		assert.Equal(t, test.want, present, rule)
	}
}
