package harness

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/promises"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// windDown does what a user would to be rid of every drain, wherever the
// scenario left it, and then expects nothing of nodedrain's to remain.
func (s *Scenario) windDown() {
	if s.t.Failed() || s.finished {
		return // keep the evidence
	}
	if s.Proxy != nil {
		s.Proxy.LiftAll()
	}
	s.Runner.Release()
	s.quietPools()
	for _, node := range must(s.Cluster.Client.CoreV1().Nodes().List(s.ctx, metav1.ListOptions{}))(s).Items {
		if node.Labels[sandbox.Fault] != "" {
			require.NoError(s.t, s.Cluster.Revive(s.ctx, node.Name))
		}
		if _, set := node.Annotations[v1.DesiredAnnotation]; set {
			s.Patch(&node, fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1.DesiredAnnotation))
		}
	}

	var leftovers []promises.Breach
	s.poll(patience, func() bool {
		s.withdrawRequests()
		leftovers = promises.Leftovers(must(s.recorder.Record(s.ctx))(s))
		return len(leftovers) == 0
	})
	for _, leftover := range leftovers {
		s.t.Error(leftover)
	}
}

func (s *Scenario) withdrawRequests() {
	for _, request := range s.Requests() {
		s.unlessGone(s.Cluster.Delete(s.ctx, &request))
	}
	// A cordon that mode Drain or Retire has delivered, or a failed update has left, is the user's to lift. Any other must go by itself.
	var delivered []string
	for _, drain := range History[*v1.NodeDrain](s) {
		lasts := drain.Spec.Mode != v1.ModeMaintain && drain.Status.DrainedAt != nil || drain.Status.Reason == v1.ReasonUpdateFailed
		if node := drain.Spec.NodeName; lasts && !slices.Contains(delivered, node) {
			delivered = append(delivered, node)
			s.unlessGone(s.Cluster.Patch(s.ctx, fixture.Node(node), uncordon))
		}
	}
}

func (s *Scenario) unlessGone(err error) {
	s.t.Helper()
	if !apierrors.IsNotFound(err) {
		require.NoError(s.t, err)
	}
}

func (s *Scenario) checkPromises(allowed promises.Allowed) {
	if s.finished {
		return
	}
	s.finished = true
	record, err := s.recorder.Record(s.ctx)
	s.Runner.Stop() // before the logs are read, so that they include the stop
	require.NoError(s.t, err)
	assert.NoError(s.t, s.Runner.Faults())

	for _, daemon := range s.Runner.Daemons(runner.Selector{}) {
		record.Logs = append(record.Logs, must(daemon.Lines())(s)...)
	}
	for _, breach := range promises.Check(record, allowed) {
		s.t.Error(breach)
	}
}
