package harness

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// describeIfFailed prints what someone would otherwise run the test again to see.
func (s *Scenario) describeIfFailed() {
	if !s.t.Failed() {
		return
	}
	out := s.t.Output()
	for _, args := range [][]string{
		{"get", "nodes,drainpools,drainrequests,nodedrains,poddisruptionbudgets,drainpolicies"},
		{"get", "pods", "--all-namespaces", "--output=wide"},
	} {
		table, _ := s.Cluster.Kubectl(s.ctx, args...) // on an error, that is what it printed
		fmt.Fprintln(out, table)
	}

	fmt.Fprintln(out, "The story, newest last:")
	story := s.story()
	fmt.Fprintln(out, strings.Join(story[max(0, len(story)-60):], "\n"))

	if s.Runner != nil {
		for _, daemon := range s.Runner.Daemons(runner.Selector{}) {
			fmt.Fprintf(out, "\nThe log of %s on %s:\n%s\n", daemon.Pod, daemon.Node, process.Tail(daemon.Log, 8))
		}
	}
}

// story has a line for each change in a drain's state, and for each new kind of Event on a Node.
func (s *Scenario) story() (lines []string) {
	last := map[string]string{}
	for _, change := range must(s.recorder.Record(s.ctx))(s).Changes {
		var subject, state, message string
		switch object := change.Object.(type) {
		case *v1.NodeDrain:
			subject, message = "drain "+object.Name, object.Status.Message
			state = fmt.Sprintf("%s/%s slot=%t", object.Status.Phase, object.Status.Reason, object.Status.Slot != nil)
		case *corev1.Node:
			subject = "node " + object.Name
			state = fmt.Sprintf("cordoned=%t desired=%q applied=%q", object.Spec.Unschedulable,
				object.Annotations[v1.DesiredAnnotation], object.Annotations[v1.AppliedAnnotation])
		case *corev1.Event:
			if object.InvolvedObject.Kind == "Node" {
				subject, state, message = "event "+object.InvolvedObject.Name, object.Type+" "+object.Reason, object.Message
			}
		}
		if last[subject] != state {
			last[subject] = state
			lines = append(lines, fmt.Sprintf("%s %s: %s %s", change.At.Format("15:04:05.000"), subject, state, message))
		}
	}
	return lines
}
