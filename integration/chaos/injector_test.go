//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/integration/internal/proxy"
	"github.com/nodedrain/nodedrain/integration/internal/runner"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A fault is one way for a write to go wrong.
type fault string

const (
	crashBefore fault = "a crash before"
	crashAfter  fault = "a crash after"
	lostReply   fault = "a lost reply to"
)

var phase = regexp.MustCompile(`"phase":"(\w+)"`)

// kindOf names a write by what it means. It leaves out what depends on timing, such as a reason.
func kindOf(r proxy.Request) string {
	kind := fmt.Sprintf("%s: %s %s", strings.TrimPrefix(r.Client.Name, "nodedrain-"), r.Verb, r.Resource)
	either := func(text, with, without string) string {
		if strings.Contains(r.Body, text) {
			return with
		}
		return without
	}
	switch r.Resource {
	case "leases":
		return "coordinator: write leases"
	case "configmaps":
		return "coordinator: write the ledger" + either(`\"slots\"`, " (grant)", " (free)")
	case "nodes":
		return kind + either(`"unschedulable":true`, " (cordon)", either(`"unschedulable":null`, " (uncordon)", either(`"taints"`, " (taints)", " (annotations)")))
	case "nodes/status":
		return kind + either(`"$patch":"delete"`, " (remove conditions)", " (set conditions)")
	case "pods":
		if r.Verb == "delete" {
			return kind
		}
		return kind + either(`"nodedrain.dev/surge":null`, " (undo a surge)", " (surge)")
	case "drainrequests", "nodedrains":
		return kind + either(`"finalizers":[]`, " (remove the finalizer)", "")
	case "drainrequests/status", "nodedrains/status":
		if withdrawal.MatchString(r.Body) {
			return kind + " (withdraw Drained)"
		}
		detail := phase
		if r.Client.Name == sandbox.Agent {
			detail = updateState
		}
		if found := detail.FindStringSubmatch(r.Body); found != nil {
			return kind + " (" + found[1] + hookIn(r.Body) + ")"
		}
	}
	return kind
}

var withdrawal = regexp.MustCompile(`"status":\{("observedGeneration":\d+,)?"phase":"Drained".*"type":"Drained","status":"False"`)

var updateState = regexp.MustCompile(`"update":\{[^}]*"state":"(\w+)"`)

var unsettledHook = regexp.MustCompile(`"hook":"(\w+)","state":"(Starting|Running|Failed)"`)

func hookIn(body string) string {
	if found := unsettledHook.FindStringSubmatch(body); found != nil {
		return ", " + found[1] + " " + found[2]
	}
	return ""
}

// A faultInjector learns the kinds of write that a story has, and then deals one blow to each.
type faultInjector struct {
	s *harness.Scenario

	mu    sync.Mutex
	kinds map[string]bool
	// due has the blows still to be dealt, by kind of write.
	due   map[string][]fault
	dealt []string
}

func (b *faultInjector) learn(x *proxy.Exchange) {
	reply := x.Deliver()
	if reply.Code/100 == 2 {
		b.mu.Lock()
		b.kinds[kindOf(x.Request)] = true
		b.mu.Unlock()
	}
	x.Answer(reply)
}

func (b *faultInjector) plan(blows ...fault) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for kind := range b.kinds {
		b.due[kind] = blows
	}
}

// strike takes one write at a time, so that a crash counts only for the write that it was meant for.
func (b *faultInjector) strike(x *proxy.Exchange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := kindOf(x.Request)
	if len(b.due[kind]) == 0 {
		return
	}
	next := b.due[kind][0]
	if next != crashBefore {
		if reply := x.Deliver(); reply.Code/100 != 2 {
			x.Answer(reply)
			return
		}
	}
	if next == lostReply || b.crash(x.Client) {
		b.dealt = append(b.dealt, string(next)+" "+kind)
		if b.due[kind] = b.due[kind][1:]; len(b.due[kind]) == 0 {
			delete(b.due, kind)
		}
	}
	x.Break()
}

// crash is false if the client was dead already.
func (b *faultInjector) crash(client proxy.Client) bool {
	killed := b.s.Runner.Kill(runner.Selector{Pod: client.Pod})
	if killed && client.Name == sandbox.Coordinator {
		_ = b.s.DeleteLease() // it only saves time
	}
	return killed
}

func (b *faultInjector) left() map[string][]fault {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.due)
}

func (b *faultInjector) hasDealt(what string) (times int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, dealt := range b.dealt {
		if strings.Contains(dealt, what) {
			times++
		}
	}
	return times
}

// A crash can make a later write needless, so one round of a story may not reach them all.
const maxRounds = 8

// injectFaults plays a story undisturbed, and then again until each of its kinds of write has had each blow.
// The story must have the writes in expected, which guards against one that has gone hollow.
func injectFaults(t *testing.T, s *harness.Scenario, expected []string, story func(round string, b *faultInjector)) {
	t.Helper()
	b := &faultInjector{s: s, kinds: map[string]bool{}, due: map[string][]fault{}}
	lift := s.Proxy.Inject(proxy.Request.IsWrite, b.learn)
	story("r0", b)
	lift()
	b.plan(lostReply, crashBefore, crashAfter)
	kinds := slices.Sorted(maps.Keys(b.left()))
	t.Logf("%d kinds of write:\n%s", len(kinds), strings.Join(kinds, "\n"))
	require.Subset(t, kinds, expected)

	defer s.Proxy.Inject(proxy.Request.IsWrite, b.strike)()
	rounds := 0
	for ; rounds < maxRounds && len(b.left()) > 0; rounds++ {
		story(fmt.Sprint("r", rounds+1), b)
	}
	assert.Empty(t, b.left(), "blows that were never dealt")
	t.Logf("%d crashes and %d lost replies in %d rounds", b.hasDealt("a crash"), b.hasDealt(string(lostReply)), rounds)
}
