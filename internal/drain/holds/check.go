package holds

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/drain/policies"
	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/drain/surge"
	"github.com/nodedrain/nodedrain/internal/drain/warmup"
	"github.com/nodedrain/nodedrain/internal/when"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// passes lists every hold, in order. Within a pass, a hold leaves alone the pods that an earlier one has taken. The pre-check
// is made again between passes, because a hold can free the pods of a later wave, or keep a pod that another is tied to.
var passes = [][]func(*checker) []v1.PodNote{
	{(*checker).teams, (*checker).leader},
	{(*checker).order},
	{(*checker).surgeOrAwaitRoom, (*checker).irreplaceable, (*checker).spareForExposed, (*checker).keepOneReady, (*checker).awaitWarmUps},
	{(*checker).order},
}

// Stage is how far a drain has come, which decides the holds that are worth knowing.
type Stage int

const (
	// Preview has the holds that a drain which began now would meet at once.
	Preview Stage = iota
	// Waiting is for a drain that removes no pod now. It has only surges, blockers and the leader: the other holds come and
	// go, and each change would be a write.
	Waiting
	// Evicting has all of them.
	Evicting
)

// Options are what Check needs beyond the Input of single holds.
type Options struct {
	Stage Stage
	// Surge plans the surges.
	Surge func([]precheck.Plan) surge.Outcome
	// Room plans the waits for room. It is called only at the stage Evicting.
	Room func([]precheck.Plan, surge.Outcome) room.Outcome
	// Speed adds the surges that only save time. It is called last, and only at the stage Evicting.
	Speed func([]precheck.Plan, surge.Outcome) surge.Outcome
	// Leader is the pod of the leading coordinator, or zero. LeaderStays is a pod that has been left on the node for being that.
	Leader      types.NamespacedName
	LeaderStays types.UID
	// Teams is zero unless the node is emptied in parts.
	Teams policies.Drain
	// Throttled is how long the drain has waited for the eviction rate limit.
	Throttled time.Duration
	// WarmUps means that the drain waits for the warmUp of DrainPolicies.
	WarmUps bool
	// Incomplete means that some kinds could not be read, so that an object's absence proves nothing.
	Incomplete bool
}

// Result is a pre-check with its holds.
type Result struct {
	precheck.Result
	// Notes are the Policy's and the holds'. With them, precheck.Check comes to the same result.
	Notes  []v1.PodNote
	Surges surge.Outcome
	Room   room.Outcome
	// WarmUps are those that pods are held for.
	WarmUps warmup.Waits
	// RequeueAt is when to check again even if nothing on the node changes, or zero.
	RequeueAt time.Time
}

// Check is precheck.Check with all that only a reader of the whole cluster can know.
func Check(in Input, options Options) Result {
	c := &checker{Input: in, Options: options}
	c.precheck()
	for _, pass := range passes {
		c.noted = nil
		for _, hold := range pass {
			c.noted = Merge(c.noted, hold(c))
		}
		if notes := Merge(c.Policy.Notes, c.noted); !slices.Equal(notes, c.Policy.Notes) {
			c.Policy.Notes = notes
			c.precheck()
		}
	}
	c.speedUp()
	c.requeueAt(c.result.ChangesAt)
	return c.result
}

type checker struct {
	Input
	Options
	result Result
	// noted is what the present pass has found so far.
	noted []v1.PodNote
}

func (c *checker) precheck() {
	c.result.Result, c.result.Notes = precheck.Check(c.Snapshot, c.Node, c.Policy, c.Now), c.Policy.Notes
	c.Pods, c.Findings = c.result.Pods, c.result.Findings
}

func (c *checker) requeueAt(at time.Time) { c.result.RequeueAt = when.Earliest(c.result.RequeueAt, at) }

// free returns the plans of the pods that the present pass has not held.
func (c *checker) free() []precheck.Plan {
	return slices.DeleteFunc(slices.Clone(c.Pods), func(plan precheck.Plan) bool {
		return slices.ContainsFunc(c.noted, func(note v1.PodNote) bool { return note.UID == plan.Pod.UID && note.State != "" })
	})
}

// going returns those of them that would be removed now.
func (c *checker) going() []precheck.Plan {
	return slices.DeleteFunc(c.free(), func(plan precheck.Plan) bool { return !plan.IsImminent() })
}

// blockerRecheck is how often a queued drain looks whether a blocker has gone. What such a blocker depends on may be anywhere
// in the cluster, and to wake thousands of queued nodes for each change there would cost more.
const blockerRecheck = time.Minute

// atStage leaves out the notes that the stage has no use for.
func (c *checker) atStage(notes []v1.PodNote) []v1.PodNote {
	if c.Stage != Waiting {
		return notes
	}
	if notes = slices.DeleteFunc(notes, func(note v1.PodNote) bool { return note.Finding == "" }); len(notes) > 0 {
		c.requeueAt(c.Now.Add(blockerRecheck))
	}
	return notes
}

func (c *checker) teams() []v1.PodNote {
	notes, changesAt := policies.Staying(c.Snapshot, c.Pods, c.Teams, c.Now)
	c.requeueAt(changesAt)
	return c.atStage(notes)
}

// order holds the pods that have to let others go first, or with them.
func (c *checker) order() []v1.PodNote {
	return c.atStage(append(Together(c.Input), Drivers(c.Input)...))
}

// surgeOrAwaitRoom plans surges for a queued drain too, so that no PDB which a surge will open is called a blocker. A wait for
// room comes ahead of a pod's surge, whose replacement would have nowhere to go either.
func (c *checker) surgeOrAwaitRoom() []v1.PodNote {
	surges := c.withoutHopeless(c.Surge(c.Pods))
	if c.Stage == Evicting {
		c.result.Room = c.Room(c.Pods, surges)
		surges.Start = slices.DeleteFunc(surges.Start, func(start surge.Start) bool { return c.result.Room.Holds(start.Pod.UID) })
		surges = room.ForService(c.Snapshot, surges)
	}
	c.result.Surges = surges
	c.requeueAt(when.Earliest(surges.RequeueAt, c.result.Room.RequeueAt))
	return Merge(surges.Notes, c.result.Room.Notes)
}

// withoutHopeless leaves to the hold irreplaceable the pods whose replacements could not come even while they run.
func (c *checker) withoutHopeless(surges surge.Outcome) surge.Outcome {
	if c.Incomplete || len(surges.Notes) == 0 {
		return surges
	}
	r := &replacer{Input: c.Input, webhooks: c.Snapshot.PodWebhooks(), staysMeanwhile: true}
	for _, plan := range c.Pods {
		if surges.Holds(plan) && !surge.IsSurged(plan.Pod) && r.obstacleTo(plan) != nil {
			surges = surges.Without(plan.Pod.UID, "")
		}
	}
	return surges
}

// speedUp takes no room while a pod waits for some.
func (c *checker) speedUp() {
	if c.Stage != Evicting || len(c.result.Room.Notes) > 0 {
		return
	}
	c.result.Surges = c.Speed(c.Pods, c.result.Surges)
	c.requeueAt(c.result.Surges.RequeueAt)
}

func (c *checker) irreplaceable() []v1.PodNote {
	if c.Incomplete {
		return nil
	}
	in := c.Input
	in.Pods = c.free()
	return c.atStage(Irreplaceable(in))
}

// exposedRecheck is for the end of another node's maintenance, which does not always wake this node.
const exposedRecheck = 10 * time.Second

func (c *checker) spareForExposed() (notes []v1.PodNote) {
	if c.Stage != Evicting {
		return nil
	}
	if notes = SpareForExposed(c.Input, c.going()); len(notes) > 0 {
		c.requeueAt(c.Now.Add(exposedRecheck))
	}
	return notes
}
