package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

const (
	// patience is spent only on a failure, so it allows for a very busy machine.
	patience = time.Minute
	// aWhile is many times what nodedrain needs to react.
	aWhile       = 2 * time.Second
	pollInterval = 100 * time.Millisecond
)

// Await waits until a condition holds. what completes "waiting for".
func (s *Scenario) Await(what string, condition func() bool) {
	s.t.Helper()
	s.AwaitAfter(0, what, condition)
}

// AwaitAfter is Await for something that nodedrain itself delays by this long.
func (s *Scenario) AwaitAfter(delay time.Duration, what string, condition func() bool) {
	s.t.Helper()
	if !s.poll(delay+patience, condition) {
		s.t.Fatalf("gave up waiting for %s", what)
	}
}

// Keeps shows that a condition holds, and goes on holding for a while.
func (s *Scenario) Keeps(what string, condition func() bool) {
	s.t.Helper()
	s.KeepsUntil(time.Now().Add(aWhile), what, condition)
}

// KeepsUntil shows that a condition holds from now until then.
func (s *Scenario) KeepsUntil(end time.Time, what string, condition func() bool) {
	s.t.Helper()
	if s.poll(time.Until(end), func() bool { return !condition() }) {
		s.t.Fatalf("it did not stay true that %s", what)
	}
}

// poll calls the condition on the test's own goroutine, so that it may fail the test.
func (s *Scenario) poll(limit time.Duration, condition func() bool) bool {
	s.t.Helper()
	for end := time.Now().Add(limit); !condition(); time.Sleep(pollInterval) {
		require.NoError(s.t, s.Cluster.Err())
		if s.Runner != nil {
			require.NoError(s.t, s.Runner.Faults())
		}
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

// AwaitPhase waits until a node's drain is in a phase, and returns it.
func (s *Scenario) AwaitPhase(node string, phase v1.Phase) (drain *v1.NodeDrain) {
	s.t.Helper()
	s.Await(fmt.Sprintf("%s to be %s", node, phase), func() bool {
		drain = s.Drain(node)
		return drain.Status.Phase == phase
	})
	return drain
}

// AwaitReason waits until a node's drain is in a phase for a reason, and returns it.
func (s *Scenario) AwaitReason(node string, phase v1.Phase, reason v1.Reason) (drain *v1.NodeDrain) {
	s.t.Helper()
	s.Await(fmt.Sprintf("%s to be %s, reason %s", node, phase, reason), func() bool {
		drain = s.Drain(node)
		return drain.Status.Phase == phase && drain.Status.Reason == reason
	})
	return drain
}

// AwaitMessage waits until the message of a node's drain has a text in it, and returns the drain.
func (s *Scenario) AwaitMessage(node, text string) (drain *v1.NodeDrain) {
	s.t.Helper()
	s.Await(fmt.Sprintf("the drain of %s to say %q", node, text), func() bool {
		drain = s.Drain(node)
		return strings.Contains(drain.Status.Message, text)
	})
	return drain
}

// AwaitFinding waits until the report on a node has a finding about a workload's pod, and returns it.
func (s *Scenario) AwaitFinding(node string, reason v1.FindingReason, app string) (found v1.Finding) {
	s.t.Helper()
	isOfApp := func(pod string) bool { return strings.HasPrefix(pod, fixture.Namespace+"/"+app) }
	s.Await(fmt.Sprintf("a finding %s about %s on %s", reason, app, node), func() bool {
		report := s.Drain(node).Status.Report
		return report != nil && slices.ContainsFunc(report.Findings, func(finding v1.Finding) bool {
			found = finding
			return finding.Reason == reason && slices.ContainsFunc(finding.Pods, isOfApp)
		})
	})
	return found
}

// AwaitQueued shows that a node waits in the queue for a reason, and stays there uncordoned.
func (s *Scenario) AwaitQueued(node string, reason v1.Reason) *v1.NodeDrain {
	s.t.Helper()
	drain := s.AwaitReason(node, v1.PhaseQueued, reason)
	s.Keeps(node+" is queued", func() bool { return s.Drain(node).Status.Phase == v1.PhaseQueued && !s.Cordoned(node) })
	return drain
}

// AwaitRequest waits until a request is in a phase, and returns it.
func (s *Scenario) AwaitRequest(request *v1.DrainRequest, phase v1.RequestPhase) *v1.DrainRequest {
	s.t.Helper()
	s.Await(fmt.Sprintf("request %s to be %s", request.Name, phase), func() bool {
		request = Get(s, request)
		return request.Status.Phase == phase
	})
	return request
}

// AwaitApplied waits until a node's applied annotation has a value. For a drain, it also waits for the
// NodeDrain's status, which is written after the Node.
func (s *Scenario) AwaitApplied(node, value string) {
	s.t.Helper()
	s.Await(fmt.Sprintf("%s to have applied %q", node, value), func() bool {
		isDrained := func(drain v1.NodeDrain) bool {
			return drain.Spec.NodeName == node && drain.Status.Phase == v1.PhaseDrained
		}
		return s.Node(node).Annotations[v1.AppliedAnnotation] == value && (!strings.HasPrefix(value, "drain") || slices.ContainsFunc(s.Drains(), isDrained))
	})
}

// AwaitEvent waits for a node's first Event with one of these reasons, and returns it.
func (s *Scenario) AwaitEvent(node string, reasons ...string) corev1.Event {
	s.t.Helper()
	s.Await(fmt.Sprintf("an Event %v on %s", reasons, node), func() bool { return len(s.Events(node, reasons...)) > 0 })
	return s.Events(node, reasons...)[0]
}

// AwaitShutdown waits until one of a workload's pods is shutting down.
func (s *Scenario) AwaitShutdown(app string) {
	s.t.Helper()
	s.Await("a pod of "+app+" to be shutting down", func() bool {
		return slices.ContainsFunc(s.Pods(app), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	})
}

// AwaitCRDs waits until every CustomResourceDefinition is established.
func (s *Scenario) AwaitCRDs() {
	s.t.Helper()
	var err error
	// kubectl does not wait for one whose conditions are still null: it fails.
	s.poll(patience, func() bool {
		_, err = s.Cluster.Kubectl(s.ctx, "wait", "--for=condition=Established", "crds", "--all")
		return err == nil
	})
	require.NoError(s.t, err, "waiting for the CRDs")
}

// AwaitDaemons waits until every daemon is ready, and one coordinator leads.
func (s *Scenario) AwaitDaemons() {
	s.t.Helper()
	var err error
	s.poll(patience, func() bool { err = s.Runner.Ready(s.ctx); return err == nil })
	require.NoError(s.t, err, "waiting for the daemons")
}

// Leader waits until a running coordinator holds the Lease, and returns it.
func (s *Scenario) Leader() (leader runner.Daemon) {
	s.t.Helper()
	var err error
	s.poll(patience, func() bool { leader, err = s.Runner.Leader(s.ctx); return err == nil })
	require.NoError(s.t, err, "waiting for a leader")
	return leader
}
