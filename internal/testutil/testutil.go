// Package testutil builds the API objects and snapshots that unit tests start from.
//
// Each builder embeds its API object, so a test can set any field that has no method, and each method
// changes the object in place. Names stand in for UIDs: see UID.
package testutil

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Namespace holds every namespaced object, unless a test moves it.
const Namespace = "shop"

// Now is the time at which tests take place.
var Now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// Ago returns a time before Now.
func Ago(d time.Duration) metav1.Time { return metav1.NewTime(Now.Add(-d)) }

// UID returns the UID of the object with this name. Objects of different kinds need different names.
func UID(name string) types.UID { return types.UID("uid-" + name) }

// Objects is a list of builders, plain API objects or both.
type Objects = []runtime.Object

// Plain returns copies of the API objects inside builders.
func Plain(objects ...runtime.Object) Objects {
	plain := make(Objects, len(objects))
	for i, object := range objects {
		plain[i] = object.DeepCopyObject()
	}
	return plain
}

// Cluster returns a snapshot of copies of the objects. Of two with one kind and name, the later counts.
func Cluster(t testing.TB, objects ...runtime.Object) cluster.Snapshot {
	t.Helper()
	snapshot, err := cluster.NewSnapshot(Plain(objects...)...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: UID(name), Generation: 1, CreationTimestamp: Ago(time.Hour)}
}

func controlledBy(apiVersion, kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: UID(name), Controller: new(true)}}
}
