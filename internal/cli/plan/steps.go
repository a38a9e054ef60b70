package plan

import (
	"fmt"
	"math"
	"time"

	"github.com/nodedrain/nodedrain/internal/cli/steps"
	"github.com/nodedrain/nodedrain/internal/drain/canary"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// stepper plays one pool's steps. The zero stepper has none.
type stepper struct {
	// left are the steps that no node has been drained for yet, as their load. passed counts the others.
	left   []steps.Step
	passed int
	// begun counts the nodes that are updated or have a slot, and out the latter.
	begun, out int
	// bakeEnds is set where the first of left is baking already.
	bakeEnds *time.Duration
	// isLoading is true from when a node is drained onto a step's nodes, until that step is passed at passesAt.
	isLoading bool
	passesAt  time.Duration
	// lastEnd is when the pool's last node is back.
	lastEnd time.Duration
}

// turn is canary.Roll.NextTurn for a roll that is only played. admitted counts the nodes that are about to start.
func (s *stepper) turn(admitted func() int) canary.Turn {
	switch {
	case s.isLoading:
		return canary.NotYet
	case len(s.left) == 0:
		return canary.Any
	}
	switch starting := admitted(); {
	case s.begun+starting == 0:
		return canary.First
	case s.begun+starting < s.left[0].Nodes:
		return canary.Any
	case s.out+starting == 0:
		return canary.Load
	default:
		return canary.NotYet
	}
}

// unhindered is canary.Roll.Unhindered for a roll that is only played.
func (s *stepper) unhindered() int {
	for _, step := range s.left {
		if step.BakeSeconds > 0 || step.Pause {
			return max(0, step.Nodes-(s.begun-s.out))
		}
	}
	return math.MaxInt
}

func (s *stepper) isFull() bool { return len(s.left) > 0 && s.begun >= s.left[0].Nodes }

// takeTurn returns a starting node's role, and when its update may begin. loaded is when its pods run on the updated nodes.
func (p *play) takeTurn(pool string, at, loaded time.Duration) (role string, updatesAt time.Duration) {
	s := p.stepper(pool)
	updatesAt = at
	switch {
	case s.isLoading:
		updatesAt = s.passesAt
	case s.isFull():
		role, updatesAt = RoleLoad, p.pass(pool, loaded)
		s.isLoading, s.passesAt = true, updatesAt
		p.schedule(updatesAt, event{passes: pool})
	case len(s.left) > 0 && s.begun == 0:
		role = RoleCanary
	}
	s.begun, s.out = s.begun+1, s.out+1
	return role, updatesAt
}

// pass bakes each step whose nodes are all updated, and returns when that ends. It allows no time for a pause.
func (p *play) pass(pool string, from time.Duration) time.Duration {
	s, at := p.stepper(pool), max(from, 0)
	for ; s.isFull(); s.left, s.bakeEnds = s.left[1:], nil {
		bake := time.Duration(s.left[0].BakeSeconds) * time.Second
		if at, p.baked = at+bake, p.baked+bake; s.bakeEnds != nil {
			at = max(*s.bakeEnds, 0)
		}
		if s.passed++; s.left[0].Pause {
			p.pauses = append(p.pauses, fmt.Sprintf("pool %s pauses after step %d, until someone resumes it", pool, s.passed))
		}
	}
	return at
}

func (p *play) stepper(pool string) *stepper {
	if p.steppers[pool] == nil {
		p.steppers[pool] = new(p.beginnings[pool])
	}
	return p.steppers[pool]
}

// beginningsOf takes up the steps of rolls that are under way. The nodes that are out are counted when the play starts them.
func beginningsOf(rolls []steps.Roll, drains []*v1.NodeDrain, now time.Time) map[string]stepper {
	all, unfinished := map[string]int{}, map[string]int{}
	for _, drain := range drains {
		if all[drain.Status.Pool]++; !drain.Status.Phase.Finished() {
			unfinished[drain.Status.Pool]++
		}
	}
	beginnings := map[string]stepper{}
	for _, roll := range rolls {
		size := all[roll.Pool.Name]
		if roll.Request == "" {
			size = max(size, int(roll.Pool.Status.Nodes))
		}
		s := stepper{left: steps.Sized(roll.Left(), size), passed: int(roll.Passed), begun: size - unfinished[roll.Pool.Name]}
		if ends := roll.BakeEnds(); !ends.IsZero() {
			s.bakeEnds = new(ends.Sub(now))
		}
		beginnings[roll.Pool.Name] = s
	}
	return beginnings
}
