package ledger_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/kube/ledger"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// configMaps holds one object, and records what is sent. Refusing a stale version is the API server's job.
type configMaps struct {
	corev1client.ConfigMapInterface
	stored *corev1.ConfigMap
	sent   []string
}

func (c *configMaps) ConfigMaps(string) corev1client.ConfigMapInterface { return c }

func (c *configMaps) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.ConfigMap, error) {
	if c.stored == nil {
		return nil, apierrors.NewNotFound(corev1.Resource("configmaps"), name)
	}
	return c.stored, nil
}

func (c *configMaps) Create(_ context.Context, object *corev1.ConfigMap, _ metav1.CreateOptions) (*corev1.ConfigMap, error) {
	return c.store("create", object), nil
}

func (c *configMaps) Update(_ context.Context, object *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	return c.store("update of version "+object.ResourceVersion, object), nil
}

func (c *configMaps) store(call string, object *corev1.ConfigMap) *corev1.ConfigMap {
	c.sent, c.stored = append(c.sent, call), object.DeepCopy()
	c.stored.ResourceVersion = strconv.Itoa(len(c.sent))
	return c.stored
}

func TestOnlyChangesAreWrittenAndEachNamesTheVersionItReplaces(t *testing.T) {
	api := &configMaps{}
	store := ledger.NewStore(api, "system")
	one := admission.Ledger{Slots: map[string]admission.Entry{"d": {Node: "n1", Slot: v1.Slot{Pool: "web"}}}}
	for _, next := range []admission.Ledger{{}, one, one, {}, one} {
		current, err := store.Read(t.Context())
		require.NoError(t, err)
		written, err := store.Swap(t.Context(), current, next)
		require.NoError(t, err)
		assert.Equal(t, next, written.Ledger)
	}
	assert.Equal(t, []string{"create", "update of version 1", "update of version 2"}, api.sent)
	assert.JSONEq(t, `{"slots":{"d":{"node":"n1","pool":"web"}}}`, api.stored.Data["ledger.json"], "a stored format")
}

func TestAnUnreadableLedgerIsEmpty(t *testing.T) {
	api := &configMaps{stored: &corev1.ConfigMap{Data: map[string]string{"ledger.json": `{"slots":{"d":{}},"turns":1}`}}}
	current, err := ledger.NewStore(api, "system").Read(t.Context())
	require.NoError(t, err)
	assert.Empty(t, current.Slots)
	assert.True(t, current.Lost)
}

func TestASlotIsDroppedAlsoWhereThereIsNoLedgerToWrite(t *testing.T) {
	remembered := ledger.Version{Ledger: admission.Ledger{Slots: map[string]admission.Entry{"d": {Node: "n1"}}}}
	next, err := ledger.NewStore(&configMaps{}, "system").Swap(t.Context(), remembered, admission.Ledger{})
	require.NoError(t, err)
	assert.Empty(t, next.Slots)
}
