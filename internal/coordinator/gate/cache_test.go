package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/drain/admission"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

func gated(t *testing.T, query string) cluster.Pools {
	return testutil.Cluster(t, testutil.Pool("web").With(func(spec *v1.DrainPoolSpec) { spec.Gate = query }), testutil.Pool("zz")).Pools()
}

func second(n int) time.Time { return testutil.Now.Add(time.Duration(n) * time.Second) }

func awaiting(drains ...string) map[string][]string { return map[string][]string{"web": drains} }

var closed = gate.Answer{Reason: v1.ReasonGateClosed, Why: "it returns up"}

func TestAnOpenAnswerStartsOnlyTheDrainsThatWereWaitingForIt(t *testing.T) {
	var cache gate.Cache
	pools := gated(t, "up")
	openFor := func(now int) []string { return sets.List(cache.Gates(pools, second(now))["web"].OpenFor) }
	assert.Equal(t, map[string]admission.Gate{"web": {}}, cache.Gates(pools, second(0)))

	assert.Equal(t, []string{"web"}, cache.Await(pools, awaiting("a"), second(0)))
	cache.Await(pools, awaiting("a", "b"), second(2))
	cache.Put(pools[0], gate.Answer{}, second(1), second(3))
	assert.Equal(t, []string{"a"}, openFor(3), "b's slot came free while the question was on its way")

	assert.Equal(t, []string{"web"}, cache.Await(pools, awaiting("b"), second(3)))
	cache.Put(pools[0], gate.Answer{}, second(4), second(4))
	assert.Equal(t, []string{"b"}, openFor(4))
	assert.Empty(t, openFor(9), "an answer that was not used in time")

	cache.Await(pools, nil, second(5))
	cache.Await(pools, awaiting("b"), second(6))
	assert.Empty(t, openFor(6), "another drain had its slot in between")
}

func TestAnAnswerIsForOneQuery(t *testing.T) {
	var cache gate.Cache
	before, after := gated(t, "up"), gated(t, "down")
	cache.Await(before, awaiting("a"), second(0))
	assert.True(t, cache.Put(before[0], closed, second(1), second(1)))
	assert.False(t, cache.Put(before[0], closed, second(2), second(2)), "the same again is no change")
	assert.Equal(t, closed.Why, cache.Gates(before, second(600))["web"].Why, "a closed answer holds until the next")
	assert.Zero(t, cache.Gates(after, second(2))["web"])

	cache.Await(after, awaiting("a"), second(2))
	cache.Put(before[0], gate.Answer{}, second(3), second(3))
	assert.Zero(t, cache.Gates(after, second(3))["web"])
}

func TestWhenAGateIsAskedAgain(t *testing.T) {
	for rule, test := range map[string]struct {
		answer   gate.Answer
		awaiting []string
		queued   int32
		// after is in seconds, and 0 for never.
		after int
	}{
		"a closed one, soon":                                 {answer: closed, queued: 1, after: 5},
		"an open one, for the pool's status":                 {after: 60},
		"but not while drains queue behind a running one":    {queued: 1},
		"and before it expires, while a grant is not stored": {awaiting: []string{"a"}, queued: 1, after: 3},
	} {
		var cache gate.Cache
		pools := gated(t, "up")
		pools[0].Status.Queued = test.queued
		cache.Await(pools, awaiting(test.awaiting...), second(-1))
		cache.Put(pools[0], test.answer, second(0), second(0))
		after := 0
		for now := 600; now > 0; now-- {
			if due, _ := cache.Due(pools[0], second(now)); due {
				after = now
			}
		}
		assert.Equal(t, test.after, after, rule)
	}
}
