package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/drain/recovery"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/version"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// leader also settles which namespace the later checks look in.
func (e *diagnosis) leader(ctx context.Context) (Check, error) {
	leader, err := installation.FindLeader(ctx, e.client, e.namespace)
	absent := errors.Is(err, installation.ErrNoLeader)
	if err != nil && !absent {
		return Check{}, err
	}
	if !absent {
		e.namespace = leader.Namespace
	}
	snapshot, err := e.podsOf(ctx, names.Coordinator)
	if err != nil {
		return Check{}, err
	}
	pods := snapshot.PodsIn(e.namespace)
	ready, trouble := 0, ""
	for _, pod := range pods {
		if pod.Serving() {
			ready++
		} else if pod.Live() {
			trouble = "; " + recovery.NotReadyMessage(pod)
		}
	}
	describe := fmt.Sprintf("kubectl describe pods -n %s -l %s=%s", e.namespace, names.AppLabel, names.Coordinator)
	switch {
	case absent && len(pods) == 0:
		return reinstall("no coordinator runs in namespace %s, so no drain starts or goes on", e.namespace), nil
	case absent:
		return Check{Verdict: Failed, Message: "no coordinator leads, so no drain starts or goes on" + trouble,
			Fix: "look at its pods and their logs", Command: describe}, nil
	case ready < 2:
		return Check{
			Verdict: Warning, Message: leader.Pod + " leads, with no standby, so it stays on its node when that is drained" + trouble,
			Fix: "run two coordinators, on different nodes", Command: describe,
		}, nil
	default:
		return ok("%s leads, with %s", leader.Pod, text.Count(ready-1, "standby")), nil
	}
}

func (e *diagnosis) versions(ctx context.Context) (Check, error) {
	selector := fmt.Sprintf("%s in (%s,%s)", names.AppLabel, names.Coordinator, names.Agent)
	pods, err := e.client.CoreV1().Pods(e.namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return Check{}, err
	}
	images := sets.New[string]()
	for _, pod := range pods.Items {
		images.Insert(pod.Spec.Containers[0].Image)
	}
	switch running := strings.Join(sets.List(images), " and "); images.Len() {
	case 0:
		return reinstall("neither daemon has a pod in namespace %s", e.namespace), nil
	case 1:
		return ok("the plugin is %s; the daemons run %s", version.String(), running), nil
	default:
		return Check{
			Verdict: Warning, Message: "the daemons run different images: " + running,
			Fix: "let the rollout finish, or give both the same image", Command: "kubectl get deployment,daemonset -o wide -n " + e.namespace,
		}, nil
	}
}

func (e *diagnosis) agents(ctx context.Context) (Check, error) {
	agent, err := e.client.AppsV1().DaemonSets(e.namespace).Get(ctx, names.Agent, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return reinstall("the DaemonSet %s is missing, so nothing reports a timeout while the coordinator is down", names.Agent), nil
	} else if err != nil {
		return Check{}, err
	}
	snapshot, err := e.podsOf(ctx, names.Agent, watch.Nodes(e.client))
	if err != nil {
		return Check{}, err
	}
	selects := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: agent.Spec.Template.Spec})
	var covered int
	var bare []string
	for _, node := range snapshot.Nodes() {
		// The API server has validated the affinity, so matching it cannot fail.
		isSelected, _ := selects.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}})
		switch {
		case !isSelected || !node.Ready:
		case slices.ContainsFunc(snapshot.PodsOn(node.Name), (*cluster.Pod).Serving):
			covered++
		default:
			bare = append(bare, node.Name)
		}
	}
	if len(bare) > 0 {
		return Check{
			Verdict: Warning, Message: "no agent is Ready on " + text.List(bare, 5) + "; the coordinator reports in its place",
			Fix: "look at the agent's pods", Command: fmt.Sprintf("kubectl get pods -o wide -n %s -l %s=%s", e.namespace, names.AppLabel, names.Agent),
		}, nil
	}
	return ok("an agent is Ready on each Ready node that its DaemonSet selects (%d)", covered), nil
}

func (e *diagnosis) podsOf(ctx context.Context, app string, more ...watch.Source) (cluster.Snapshot, error) {
	return watch.Read(ctx, append(more, watch.Pods(e.client, e.namespace).Matching(labels.SelectorFromSet(labels.Set{names.AppLabel: app})))...)
}

// oldest is the first release with ValidatingAdmissionPolicy, and with the node in a pod's token.
var oldest = utilversion.MajorMinor(1, 30)

func (e *diagnosis) kubernetes(context.Context) (Check, error) {
	info, err := e.client.Discovery().ServerVersion()
	if err != nil {
		return Check{}, err
	}
	running, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil {
		return Check{}, err
	}
	if running.LessThan(oldest) {
		return Check{Verdict: Failed, Message: "Kubernetes " + info.GitVersion + " is too old", Fix: "upgrade to " + oldest.String() + " or later"}, nil
	}
	return ok("Kubernetes %s", info.GitVersion), nil
}

func (e *diagnosis) resources(ctx context.Context) (Check, error) {
	served, err := installation.Resources(ctx, e.client)
	if err != nil {
		return Check{}, err
	}
	wanted := []string{"drainpolicies", "drainpools", "drainrequests", "nodedrains"}
	if missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(served, name) }); len(missing) > 0 {
		return reinstall("no CRD serves %s", strings.Join(missing, " or ")), nil
	}
	return ok("the CRDs serve %s", strings.Join(wanted, ", ")), nil
}
