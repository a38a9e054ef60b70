//go:build chaos

package chaos

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestMain(m *testing.M) { harness.Main(m) }

var (
	coordinators = proxy.From(sandbox.Coordinator)
	agents       = proxy.From(sandbox.Agent)

	cordons   = coordinators.To("patch", "nodes").Saying(`"unschedulable":true`)
	evictions = coordinators.To("create", "pods/eviction")

	shortLease = map[string][]string{sandbox.Coordinator: {"--lease-duration=5s"}}
)

const cancel = `{"spec": {"cancel": true}}`

func isWatch(r proxy.Request) bool { return r.Verb == "watch" }

// midDrain drains a node until a pod of its own, which has the node's name, lingers on it.
func midDrain(s *harness.Scenario, node string) *v1.DrainRequest {
	s.Given(fixture.Deployment(node, 1, fixture.On(node), fixture.Lingers()))
	request := fixture.Drain("drain-"+node, node)
	s.Create(request)
	s.AwaitShutdown(node)
	return request
}

func awaitReporter(s *harness.Scenario, node string, reporter v1.Reporter) {
	s.Await(fmt.Sprintf("the report on %s to be the %s's", node, reporter), func() bool {
		report := s.Drain(node).Status.Report
		return report != nil && report.Reporter == reporter
	})
}

func ledger(content string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: "nodedrain-slots"},
		Data:       map[string]string{"ledger.json": content},
	}
}

func storedLedger(s *harness.Scenario) string { return harness.Get(s, ledger("")).Data["ledger.json"] }
