package requests

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodedrain/nodedrain/internal/drain/model"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/text/findings"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// resolve fixes the request's nodes, by UID, or ends it before anything is touched.
func (p *Plan) resolve(snapshot cluster.Snapshot, request *v1.DrainRequest) {
	end := func(phase v1.RequestPhase, reason v1.Reason, format string, args ...any) {
		p.Status.Phase, p.Status.Reason = phase, reason
		p.Status.Message = text.Line(fmt.Sprintf(format, args...), v1.MaxMessageLength) + " No node was touched."
	}
	if isCancelled(request) {
		end(v1.RequestCancelled, v1.ReasonCancelled, "Cancelled before it began.")
		return
	}

	// Where nobody typed the names, a missing node is no mistake to halt a pool for.
	isAutomatic := model.SourceOf(request).IsAutomatic()
	targets, missing := Targets(snapshot, request.Spec)
	switch unknown := findings.UnknownResource(snapshot, namesOf(targets), request.Spec.PodResource); {
	case request.Spec.CompleteBy != nil && request.Spec.CompleteBy.Add(precheck.Outlived).Before(request.CreationTimestamp.Time):
		// An old manifest, or a wrong time zone, would otherwise delete every pod at once.
		end(v1.RequestFailed, v1.ReasonDeadlinePassed, "Its completeBy, %s, had passed when it was made.", request.Spec.CompleteBy.UTC().Format(time.RFC3339))
	case isAutomatic && len(targets) == 0:
		end(v1.RequestCancelled, v1.ReasonNodeDeleted, "Its nodes were deleted before it began.")
	case !isAutomatic && len(missing) > 0:
		end(v1.RequestFailed, v1.ReasonNodeNotFound, "No such %s: %s.", text.Plural(len(missing), "node", "nodes"), text.List(missing, 3))
	case len(targets) == 0:
		end(v1.RequestFailed, v1.ReasonNoNodesMatched, "No node matches %s.", cluster.Compile(request.Spec.NodeSelector))
	case len(targets) > v1.MaxNodes:
		end(v1.RequestFailed, v1.ReasonTooManyNodes, "The selector matches %d nodes, and a request covers at most %d.", len(targets), v1.MaxNodes)
	case unknown != "":
		end(v1.RequestFailed, v1.ReasonNoNodesMatched, "Its podResource would move no pod: %s.", unknown)
	default:
		// Control-plane nodes go first, so their NodeDrains are created first.
		isControlPlane := func(target v1.Target) bool { return snapshot.Node(target.Name).ControlPlane }
		isWorker := func(target v1.Target) bool { return !isControlPlane(target) }
		targets = append(slices.DeleteFunc(slices.Clone(targets), isWorker), slices.DeleteFunc(slices.Clone(targets), isControlPlane)...)
		p.Status.Targets, p.Status.Nodes = targets, int32(len(targets))
	}
}

func namesOf(targets []v1.Target) []string {
	nodes := make([]string, len(targets))
	for i, target := range targets {
		nodes[i] = target.Name
	}
	return nodes
}

// Targets returns a request's nodes in order of name, each once, and the names that no node has.
func Targets(snapshot cluster.Snapshot, spec v1.DrainRequestSpec) (targets []v1.Target, missing []string) {
	if spec.NodeSelector != nil {
		selector := cluster.Compile(spec.NodeSelector)
		for _, node := range snapshot.Nodes() {
			if selector.Matches(labels.Set(node.Labels)) {
				targets = append(targets, v1.Target{Name: node.Name, UID: node.UID})
			}
		}
		return targets, nil
	}
	wanted := sets.New[string]()
	for _, name := range spec.Nodes {
		wanted.Insert(NodeName(name))
	}
	for _, name := range sets.List(wanted) {
		if node := snapshot.Node(name); node != nil {
			targets = append(targets, v1.Target{Name: node.Name, UID: node.UID})
		} else {
			missing = append(missing, name)
		}
	}
	return targets, missing
}

// NodeName reads a node's name as people paste it. A real one has no space, slash or capital.
func NodeName(typed string) string {
	name := strings.ToLower(strings.TrimSpace(typed))
	if resource, rest, found := strings.Cut(name, "/"); found && (resource == "node" || resource == "nodes" || resource == "no") {
		return rest
	}
	return name
}
