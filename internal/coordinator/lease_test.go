package coordinator

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

type storedLease struct {
	resourcelock.Interface
	record resourcelock.LeaderElectionRecord
}

func (s *storedLease) Identity() string { return "us" }

func (s *storedLease) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	return &s.record, nil, nil
}

func (s *storedLease) Update(_ context.Context, record resourcelock.LeaderElectionRecord) error {
	s.record = record
	return nil
}

func TestATermEndsOnceAnotherMayLead(t *testing.T) {
	ours := resourcelock.LeaderElectionRecord{HolderIdentity: "us", LeaseDurationSeconds: 15}
	for rule, test := range map[string]struct {
		silence    time.Duration
		holder     string
		ends       bool
		afterwards string
	}{
		"a renewal in time keeps it":                       {silence: 14 * time.Second, holder: "us"},
		"a gap ends it":                                    {silence: 15 * time.Second, holder: "us", ends: true},
		"a successor ends it, and keeps the Lease it took": {holder: "them", ends: true, afterwards: "them"},
	} {
		synctest.Test(t, func(t *testing.T) {
			stored, ended := &storedLease{}, false
			l := &lease{Interface: stored, endTerm: func() { ended = true }}
			_, _, _ = l.Get(t.Context())
			require.NoError(t, l.Update(t.Context(), ours))

			time.Sleep(test.silence)
			stored.record.HolderIdentity = test.holder
			_, _, _ = l.Get(t.Context())
			assert.Equal(t, test.ends, ended, rule)
			assert.Equal(t, test.ends, l.check() != nil, rule)

			require.NoError(t, l.Update(t.Context(), resourcelock.LeaderElectionRecord{}))
			assert.Equal(t, test.afterwards, stored.record.HolderIdentity, rule)
		})
	}
}
