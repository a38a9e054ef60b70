package harness

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/integration/internal/runner"
)

// podMonitor is what we take from the shipped PodMonitor, in the Prometheus Operator's place.
type podMonitor struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Selector            metav1.LabelSelector
		PodMetricsEndpoints []struct {
			Port              string
			HonorLabels       bool
			MetricRelabelings json.RawMessage
		}
	}
}

func (s *Scenario) podMonitor() (monitor podMonitor) {
	s.t.Helper()
	require.NoError(s.t, yaml.Unmarshal(must(os.ReadFile(filepath.Join(MonitoringComponent, "podmonitor.yaml")))(s), &monitor))
	require.Len(s.t, monitor.Spec.PodMetricsEndpoints, 1)
	return monitor
}

// discover lists the running daemons whose pods the PodMonitor selects. Besides the operator's target
// labels it gives each a "node", as many installations do.
func (s *Scenario) discover(monitor podMonitor) http.HandlerFunc {
	type group struct {
		Targets []string          `json:"targets"`
		Labels  map[string]string `json:"labels"`
	}
	isScraped := func(port corev1.ContainerPort) bool { return port.Name == monitor.Spec.PodMetricsEndpoints[0].Port }
	return func(w http.ResponseWriter, r *http.Request) {
		pods, err := s.Cluster.Client.CoreV1().Pods(monitor.Metadata.Namespace).List(r.Context(),
			metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&monitor.Spec.Selector)})
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		groups := []group{}
		for _, pod := range pods.Items {
			for _, daemon := range s.Runner.Daemons(runner.Selector{Pod: pod.Name}) {
				if container := pod.Spec.Containers[0]; daemon.Running && slices.ContainsFunc(container.Ports, isScraped) {
					groups = append(groups, group{[]string{daemon.Address}, map[string]string{
						"namespace": pod.Namespace, "pod": pod.Name, "container": container.Name, "node": daemon.Node,
					}})
				}
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(groups) // Prometheus asks again
	}
}
