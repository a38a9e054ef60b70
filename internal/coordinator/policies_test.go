package coordinator

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

type policyWriter struct {
	Resource[*v1.DrainPolicy]
	written chan *v1.DrainPolicy
}

func (w policyWriter) UpdateStatus(_ context.Context, policy *v1.DrainPolicy, _ metav1.UpdateOptions) (*v1.DrainPolicy, error) {
	w.written <- policy
	policy.ResourceVersion = fmt.Sprint(1000 + len(w.written))
	return policy, nil
}

func TestPodChurnIsPacedAndQuietCostsNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer := policyWriter{written: make(chan *v1.DrainPolicy, 1000)}
		term := NewTerm(Config{}, API{Policies: func(string) Resource[*v1.DrainPolicy] { return writer }}, clock.RealClock{}, newQueue)
		for _, idle := range []*controller{term.nodes, term.requests, term.scheduling, term.pools, term.gates} {
			idle.queue.ShutDown()
		}
		go term.policies.run(t.Context(), 1)
		term.Begin()
		policy := testutil.DrainPolicy("p", v1.DrainPolicySpec{})
		policy.ResourceVersion = "1"
		require.NoError(t, term.store.Put(policy))
		for i := range 600 {
			require.NoError(t, term.store.Put(testutil.Pod(fmt.Sprint("web-", i)).Pod))
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(2 * recountDelay)
		writes := len(writer.written)
		assert.LessOrEqual(t, writes, 8, "600 pods came in a minute")
		assert.EqualValues(t, 600, term.store.Snapshot().Policies()[0].Status.Pods)

		require.NoError(t, term.store.Put(testutil.Pod("web-0").Unready().Pod))
		time.Sleep(time.Hour)
		assert.Len(t, writer.written, writes)
	})
}
