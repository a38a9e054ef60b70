package admission

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A request with together is a unit: its nodes pass the limits, and in return go only as one, with no other node out.

// unit is what a pass has found out about such requests.
type unit struct {
	// first names the one that is under way, or else is next.
	first string
	// held has, for each that cannot start, one of the nodes that are the cause.
	held map[string]string
	// unready has those with a node that awaits its report or its gate.
	unready sets.Set[string]
}

// findUnits runs the checks for one node ahead of those that ask about its peers.
func (s *cycle) findUnits(lines []*line) {
	s.unit = unit{held: map[string]string{}, unready: sets.New[string]()}
	lines = slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return !l.is(together) })
	controlPlanes := map[string]int{}
	for _, l := range lines {
		if l.next = 0; l.is(controlPlane) {
			controlPlanes[l.requestName] += len(l.byName)
		}
		if check, _ := s.firstCheck(l.head(), stopped, blocked); check != nil {
			s.unit.held[l.requestName] = cmp.Or(s.unit.held[l.requestName], l.byName[0].node.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Ledger.Slots)) {
		if request := s.requestOfHolder(name); request != nil && request.Spec.Together {
			s.unit.first = request.Name
		}
	}
	slices.SortFunc(lines, headOrder)
	for _, l := range lines {
		if s.unit.held[l.requestName] != "" {
			continue
		}
		s.unit.first = cmp.Or(s.unit.first, l.requestName)
		// Of several control-plane nodes only one can start, and the others have no agent awake to report.
		mayLag := l.is(controlPlane) && controlPlanes[l.requestName] > 1
		if len(l.request.Status.Targets) > 0 || !mayLag && slices.ContainsFunc(l.byName, s.isUnready) {
			s.unit.unready.Insert(l.requestName)
		}
	}
}

func (s *cycle) isUnready(c *candidate) bool {
	check, _ := s.firstCheck(c, preChecking, awaitingGate)
	return check != nil
}

func (s *cycle) requestOfHolder(name string) *v1.DrainRequest {
	if drain := s.snapshot.Drain(name); drain != nil {
		return s.snapshot.RequestOf(drain)
	}
	return nil
}

func (s *cycle) peerHeld(c *candidate) string {
	peer := s.unit.held[c.requestName]
	return messageIf(peer != "", "The request's nodes start together, and node %s cannot start yet.", peer)
}

func (s *cycle) peerNotReady(c *candidate) string {
	return messageIf(s.unit.unready.Has(c.requestName), awaitsPreCheck)
}

func (s *cycle) othersOut(c *candidate) string {
	isOut := s.unit.first != c.requestName || slices.ContainsFunc(s.admitted, func(other *candidate) bool { return other.requestName != c.requestName })
	for name := range s.Ledger.Slots {
		request := s.requestOfHolder(name)
		isOut = isOut || !strings.HasPrefix(name, supposed) && (request == nil || request.Name != c.requestName)
	}
	return messageIf(isOut, "The request's nodes start together, once no other node is out.")
}

func (s *cycle) unitGoesFirst(*candidate) string {
	return messageIf(s.unit.first != "", "Waiting for request %s, whose nodes go together while no other is out.", s.unit.first)
}

// failuresBeside holds a unit for any node of the pool that is down and is not its own.
func (s *cycle) failuresBeside(c *candidate) string {
	isOwn := func(name string) bool {
		entry := s.queue.nodes[name]
		return s.queue.candidates[supposed+name] != nil && c.is(previewed) ||
			entry != nil && slices.ContainsFunc(entry.candidates, func(other *candidate) bool { return other.requestName == c.requestName })
	}
	others := slices.DeleteFunc(sets.List(s.use.pool(c.pool.Name).outside), isOwn)
	return messageIf(len(others) > 0 && *c.pool.Spec.CountOutsideFailures,
		"The request's nodes start together, once no other node is out. In pool %s, these are NotReady, sick or cordoned by others: %s.", c.pool.Name, text.List(others, 3))
}

func ofOtherRequest(c *candidate, other holder) bool { return other.Spec.Request != c.requestName }
