package pkg_test

import (
	"fmt"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/events"
	"github.com/nodedrain/nodedrain/pkg/evict"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// One round of a drain: check a node, choose the pods to evict, and report on the one that has to wait.
func Example() {
	now := time.Now()

	// 1. Take a snapshot. A long-running program fills a cluster.Store with Put instead.
	snapshot, err := cluster.NewSnapshot(readyNode("n1"), runningPod("web"), runningPod("db"), closedPDB("db"))
	if err != nil {
		log.Fatal(err)
	}

	// 2. Decide what happens to each pod.
	node := snapshot.Node("n1")
	result := precheck.Check(snapshot, node, precheck.Policy{Pool: snapshot.Pools().Of(node)}, now)

	// 3. Choose the pods that can go now. To evict them, pass the removals to an evict.Remover, and its
	// outcomes to history.Record.
	var history evict.History
	history.Observe(result.Pods, now)
	for _, removal := range evict.Select(result.Pods, &history, false, now).Removals {
		fmt.Println("evict", removal.Pod)
	}

	// 4. Get the Events that are due. An events.Recorder puts them on the Node.
	drain := &v1.NodeDrain{
		Spec:   v1.NodeDrainSpec{NodeName: "n1"},
		Status: v1.NodeDrainStatus{Phase: v1.PhaseDraining, Wait: &v1.Wait{Since: metav1.NewTime(now.Add(-time.Minute))}},
	}
	pacer := events.Pacer{Interval: 5 * time.Minute}
	due, _ := pacer.Due(drain, result, now)
	for _, event := range due {
		fmt.Println(event.Type, event.Reason, event.Message)
	}

	// Output:
	// evict shop/web-0
	// Normal DrainProgressing Draining node n1: 2 pods remaining after 1m (no timeout). 1 waits for PDB shop/db (2 healthy, needs 2): shop/db-0. 1 is next to go: shop/web-0.
}

func readyNode(name string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
}

func runningPod(app string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: app + "-0", UID: types.UID(app + "-0"), Labels: map[string]string{"app": app},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: app, UID: types.UID(app), Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: "n1"},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

// closedPDB has one of its three pods down already.
func closedPDB(app string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: app},
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}, MaxUnavailable: new(intstr.FromInt32(1)),
		},
		Status: policyv1.PodDisruptionBudgetStatus{ExpectedPods: 3, CurrentHealthy: 2, DesiredHealthy: 2},
	}
}
