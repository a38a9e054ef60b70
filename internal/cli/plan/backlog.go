package plan

import (
	"slices"
	"time"

	"github.com/nodedrain/nodedrain/internal/drain/closing"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// Where jobs wait for a node, one that is open never falls idle. The play then has each job followed by another of the same length,
// until its node is closed or cordoned.

// hasBacklog reports whether some job's pod finds no node.
func hasBacklog(snapshot cluster.Snapshot) bool {
	return slices.ContainsFunc(snapshot.UnschedulablePods(), func(pod *cluster.Pod) bool { return pod.RunsToCompletion })
}

// run is one job. Its end counts from the start of the play.
type run struct{ end, length time.Duration }

// busyNode is a queued node whose jobs are replaced while it is open.
type busyNode struct {
	*work
	runs     []run
	isClosed bool
}

// busyNodeOf returns nil unless each of the node's jobs has a deadline of its own to take its length from.
func (p *play) busyNodeOf(w *work) *busyNode {
	if !p.hasBacklog || !p.waitsForJobs(w) || slices.ContainsFunc(w.jobs, p.hasNoLength) {
		return nil
	}
	n := &busyNode{work: w}
	for _, job := range w.jobs {
		n.runs = append(n.runs, run{job.Until.Sub(p.now), job.Until.Sub(job.Pod.Started)})
	}
	return n
}

func (r *Roll) hasNoLength(job precheck.Plan) bool {
	return job.Pod.Started.IsZero() || !job.Until.After(job.Pod.Started) || !job.Until.Equal(r.facts.Snapshot.DeadlineOf(job.Pod))
}

// close stops the node taking jobs, and returns when the last of those that it has will end.
func (n *busyNode) close(at time.Duration) (last time.Duration) {
	for i := range n.runs {
		r := &n.runs[i]
		if !n.isClosed && r.end <= at {
			r.end = at + r.length - (at-r.end)%r.length
		}
		last = max(last, r.end)
	}
	n.isClosed = true
	return last
}

// followClosings brings the busy nodes in line with what the scheduler has just decided.
func (p *play) followClosings() {
	if len(p.busyNodes) == 0 {
		return
	}
	p.queue.OpenExcess()
	for name, n := range p.busyNodes {
		switch isClosed := p.queue.IsClosed(name); {
		case isClosed && !n.isClosed:
			n.close(p.clock)
			for _, r := range n.runs {
				p.schedule(r.end, event{jobOn: name})
			}
		case !isClosed && n.isClosed:
			p.reopen(n)
		}
	}
}

// reopen fills a node's idle capacity with new jobs.
func (p *play) reopen(n *busyNode) {
	n.isClosed = false
	for i, r := range n.runs {
		if r.end <= p.clock {
			n.runs[i].end = p.clock + r.length
		}
	}
	p.queue.SetIdle(n.Node.Name, n.Demand.Idle)
	// The scheduler has yet to see the node open, and nothing else may be due to make it run.
	p.schedule(p.clock+time.Minute, event{jobOn: n.Node.Name})
}

// countIdle takes a closed node's jobs to be of one size.
func (p *play) countIdle(name string) {
	n := p.busyNodes[name]
	if n == nil || !n.isClosed {
		return
	}
	ended := 0
	for _, r := range n.runs {
		if r.end <= p.clock {
			ended++
		}
	}
	if idle := n.Demand.Idle; ended < len(n.runs) {
		p.queue.SetIdle(name, idle+(closing.Whole-idle)*closing.Share(ended)/closing.Share(len(n.runs)))
	} else {
		p.queue.EndJobs(name)
	}
}

// jobsEnd returns when the jobs end of a node that starts now.
func (p *play) jobsEnd(w *work, at time.Duration) time.Duration {
	if n := p.busyNodes[w.Node.Name]; n != nil {
		delete(p.busyNodes, w.Node.Name)
		return n.close(at)
	}
	return w.jobEndsAt.Sub(p.now)
}
