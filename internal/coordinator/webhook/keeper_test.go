package webhook

import (
	"crypto/x509"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/names"
)

// call returns why an API server with this configuration would get no answer from a replica.
func call(client *registrationv1.WebhookClientConfig, replica *keeper) error {
	certificate, err := replica.certificate(nil)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(client.CABundle)
	if _, err := certificate.Leaf.Verify(x509.VerifyOptions{DNSName: names.WebhookHost(namespace), Roots: roots}); err != nil {
		return err
	}
	if !replica.accepts(*client.Service.Path) {
		return errors.New("wrong path")
	}
	return nil
}

// converge reconciles until nothing is written, with a check after each reconcile. It returns the first timer.
func converge(t *testing.T, c *cluster, check func(), replicas ...*keeper) (first time.Time) {
	t.Helper()
	for round, before := 0, -1; before != c.writes(); round++ {
		require.Less(t, round, 5, "the replicas undo each other's writes")
		before, first = c.writes(), time.Time{}
		for _, replica := range replicas {
			next, err := replica.reconcile(t.Context(), time.Now())
			require.NoError(t, err)
			require.True(t, next.After(time.Now()), "the timer would spin")
			if first.IsZero() || next.Before(first) {
				first = next
			}
			check()
		}
	}
	return first
}

func noCheck() {}

func TestReplicasThatRaceAgreeOnOneCertificate(t *testing.T) {
	c := newCluster()
	winner, loser := c.replica(), c.replica()
	c.secret.beforeWrite = func() { converge(t, c, noCheck, winner) }
	_, err := loser.reconcile(t.Context(), time.Now())
	require.True(t, apierrors.IsConflict(err), "%v", err)

	next := converge(t, c, noCheck, loser, winner)
	assert.NoError(t, errors.Join(call(c.client(), winner), call(c.client(), loser)))
	assert.Equal(t, 2, c.writes())
	assert.Greater(t, time.Until(next), lifetime/2, "nothing is due before the renewal")
	assert.False(t, winner.accepts(""))
}

func TestARotationLeavesNoGap(t *testing.T) {
	other, err := newIdentityData("another.example.com")
	require.NoError(t, err)
	for name, cause := range map[string]func(secret *corev1.Secret, renewal time.Time){
		"age":     func(_ *corev1.Secret, renewal time.Time) { time.Sleep(time.Until(renewal)) },
		"emptied": func(secret *corev1.Secret, _ time.Time) { secret.Data = nil },
		"garbled": func(secret *corev1.Secret, _ time.Time) { secret.Data[corev1.TLSCertKey] = []byte("garbage") },
		"another key": func(secret *corev1.Secret, _ time.Time) {
			secret.Data[corev1.TLSPrivateKeyKey] = other[corev1.TLSPrivateKeyKey]
		},
		"another host": func(secret *corev1.Secret, _ time.Time) { secret.Data = other },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newCluster()
				a, b := c.replica(), c.replica()
				renewal := converge(t, c, noCheck, a, b)
				old := c.client().DeepCopy()
				cause(c.secret.object, renewal)

				// Each step has to suit an API server that has yet to see it, too.
				for step := range 3 {
					lagging := c.client().DeepCopy()
					next := converge(t, c, func() {
						require.NoError(t, errors.Join(call(c.client(), a), call(c.client(), b), call(lagging, a), call(lagging, b)), "step %d", step)
					}, a, b)
					if step < 2 {
						require.LessOrEqual(t, time.Until(next), overlap)
						time.Sleep(time.Until(next))
					}
				}
				assert.Len(t, readBundle(c.client().CABundle), 1)
				assert.NotEqual(t, old.CABundle, c.client().CABundle)
				assert.False(t, a.accepts(*old.Service.Path) || b.accepts(*old.Service.Path))
			})
		})
	}
}

func TestReplicasThatAreOutOfStepDoNotFight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster()
		steady, frozen, young := c.replica(), c.replica(), c.replica()
		converge(t, c, noCheck, steady, frozen)
		c.secret.object.Data = nil
		converge(t, c, noCheck, steady)
		converge(t, c, noCheck, young, steady)
		assert.NoError(t, errors.Join(call(c.client(), steady), call(c.client(), young)))

		time.Sleep(overlap)
		converge(t, c, noCheck, steady, young)
		before := c.writes()
		converge(t, c, noCheck, frozen, steady, young)
		assert.NoError(t, call(c.client(), frozen))
		assert.Equal(t, before, c.writes())
	})
}

func TestAWipedRegistrationIsMendedWithTheSameCertificate(t *testing.T) {
	c := newCluster()
	replica := c.replica()
	converge(t, c, noCheck, replica)
	want := c.client().DeepCopy()
	for name, wipe := range map[string]func(){
		"no bundle":      func() { c.client().CABundle = nil },
		"garbled bundle": func() { c.client().CABundle = []byte("garbage") },
		"no path":        func() { c.client().Service.Path = nil },
		"a known path":   func() { c.client().Service.Path = new("/") },
	} {
		wipe()
		converge(t, c, noCheck, replica)
		assert.Equal(t, want, c.client(), name)
	}
}

func TestAReplicaOutlastsItsSecret(t *testing.T) {
	c := newCluster()
	replica := c.replica()
	converge(t, c, noCheck, replica)
	c.secret.object = nil
	_, err := replica.reconcile(t.Context(), time.Now())
	assert.ErrorIs(t, err, errUninstalled)
	assert.NoError(t, call(c.client(), replica))

	c.secret.object = &corev1.Secret{}
	converge(t, c, func() { assert.NoError(t, call(c.client(), replica)) }, replica)
	assert.NotEmpty(t, c.secret.object.Data)
}

func TestAnotherInstallationsConfigurationIsLeftAlone(t *testing.T) {
	c := newCluster()
	c.client().Service.Namespace = "theirs"
	_, err := c.replica().reconcile(t.Context(), time.Now())
	assert.ErrorIs(t, err, errUninstalled)
	assert.Zero(t, c.configuration.version)
}
