package cluster_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/testutil"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func TestAnAutoscalersStatusOutlivesItsConfigMap(t *testing.T) {
	written := func(version, status string) runtime.Object {
		return &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: names.AutoscalerStatus, ResourceVersion: version},
			Data:       map[string]string{"status": status},
		}
	}
	store, later := cluster.NewStore(nil), testutil.Now.Add(time.Hour)
	holds := func(status string, deleted time.Time) {
		t.Helper()
		statuses := store.Snapshot().AutoscalerStatuses()
		require.Len(t, statuses, 1)
		assert.Equal(t, status, statuses[0].Status)
		assert.Equal(t, deleted, statuses[0].Deleted)
	}
	require.NoError(t, store.Replace(&corev1.ConfigMap{}, []runtime.Object{written("1", "first")}, testutil.Now))
	holds("first", time.Time{})
	require.NoError(t, store.Delete(written("2", "first"), testutil.Now))
	holds("first", testutil.Now)

	t.Log("Another list does not make the deletion any more recent.")
	require.NoError(t, store.Replace(&corev1.ConfigMap{}, nil, later))
	holds("first", testutil.Now)

	require.NoError(t, store.Put(written("3", "second")))
	holds("second", time.Time{})

	t.Log("A deletion that the watch has missed shows in the next list.")
	require.NoError(t, store.Replace(&corev1.ConfigMap{}, nil, later))
	holds("second", later)
}
