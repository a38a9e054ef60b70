package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/cli/check"
	"github.com/nodedrain/nodedrain/internal/cli/terminal"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/drain/rollout"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// rollTo is the form of roll that sets a revision.
type rollTo struct {
	pool, revision string
	decide         *decisionFlags
	change         *changeFlags
	wait           waitFlags
}

// revisionSyntax is the schema's.
var revisionSyntax = regexp.MustCompile(`^[a-z0-9._][a-z0-9._-]{0,62}$`)

func (r *rollTo) action(ctx context.Context, s *session) error {
	r.revision = strings.TrimSpace(r.revision)
	switch {
	case len(words([]string{r.pool})) != 1 || r.revision == "":
		return usage("give one --pool POOL, and --to REVISION or --exec COMMAND")
	case !revisionSyntax.MatchString(r.revision):
		return usage("--to %q: a revision is at most 63 lower-case letters, digits, dots, underscores and hyphens, and starts with no hyphen", r.revision)
	}
	snapshot, pools, err := s.choosePools(ctx, []string{r.pool})
	if err != nil {
		return err
	}
	if err := s.needLeader(ctx); err != nil {
		return err
	}
	pool := pools[0]
	halts, err := r.review(ctx, s, snapshot, pool)
	if err != nil {
		return err
	}

	// The revision comes first, or an acknowledgement would let the bad one reach another node.
	if pool.Spec.Revision != r.revision {
		change := annotated(setSpec("revision", r.revision), map[string]string{v1.RequestedByAnnotation: s.whoAmI(ctx)})
		if err := patch(ctx, s.client.Pools, pool, change, r.change.dryRun); err != nil {
			return err
		}
		s.warnOfManagers(pool.DrainPool, "revision")
	}
	if err := acknowledge(ctx, s, halts, r.change); err != nil {
		return err
	}
	if err := retrySetAside(ctx, s, snapshot, pools, r.change); err != nil {
		return err
	}
	r.change.done(s, "Pool %s has the revision %s", pool.Name, r.revision)
	if r.change.dryRun != forReal {
		return nil
	}
	return s.followPool(ctx, pool.Name, r.revision, r.wait)
}

// review shows the pre-check and gets the confirmation. It returns the failures to acknowledge.
func (r *rollTo) review(ctx context.Context, s *session, snapshot cluster.Snapshot, pool *cluster.Pool) ([]*v1.DrainRequest, error) {
	outdated, err := s.listNodesOf(ctx, snapshot.Pools(), pool.Name, func(node *cluster.Node) bool { return !nodestate.RunsRevision(node, r.revision) })
	if err != nil {
		return nil, err
	}
	s.out.Item(terminal.Strong, "Cluster: ", "%s", s.connection)
	s.out.Item(terminal.Strong, "Pool:    ", "%s, from revision %s to %s", pool.Name, cmp.Or(pool.Spec.Revision, "(none)"), r.revision)
	s.out.Item(terminal.Strong, "Nodes:   ", "%s", cmp.Or(text.List(namesOfNodes(outdated), 20), "all run it already"))
	s.out.Blank()
	if len(outdated) > 0 {
		facts, err := s.readFacts(ctx, outdated)
		if err != nil {
			return nil, err
		}
		s.printCheck(check.Each(facts, &v1.DrainRequest{Spec: v1.DrainRequestSpec{Mode: v1.ModeMaintain}}, time.Now()))
		s.out.Blank()
	}

	failures := halting(snapshot, []string{pool.Name})
	if pool.Spec.Revision != r.revision {
		// The change itself acknowledges what other revisions did. This one may have failed before it was removed.
		failures = slices.DeleteFunc(failures, func(request *v1.DrainRequest) bool {
			return request.Labels[v1.SourceLabel] == v1.SourceRevision && !slices.ContainsFunc(snapshot.DrainsOf(request), func(drain *v1.NodeDrain) bool {
				return rollout.IsSetAside(drain) && drain.Status.Phase == v1.PhaseFailed && drain.Status.Revision == r.revision
			})
		})
	}
	if failures, err = r.decide.pass(ctx, s, failures); err != nil {
		return nil, err
	}
	if pool.Spec.Revision == r.revision && !slices.ContainsFunc(snapshot.Drains(), func(drain *v1.NodeDrain) bool { return isRetried(drain, pool) }) {
		// It only attaches.
		return failures, nil
	}
	return failures, r.change.confirm(ctx, s, fmt.Sprintf("Roll %s of pool %s to %s, in %s?", text.Count(len(outdated), "node"), pool.Name, r.revision, s.connection))
}

// isRetried is true of a drain that keeps its node out of the pool's roll, and is no failure to acknowledge.
func isRetried(drain *v1.NodeDrain, pool *cluster.Pool) bool {
	return rollout.IsSetAside(drain) && drain.Status.Pool == pool.Name && drain.Status.Reason != v1.ReasonUpdateFailed &&
		(drain.Status.Phase != v1.PhaseFailed || pool.Spec.OnFailure != v1.OnFailureHalt)
}

// retrySetAside deletes those drains, which is all that it takes for their nodes to get new ones.
func retrySetAside(ctx context.Context, s *session, snapshot cluster.Snapshot, pools cluster.Pools, change *changeFlags) error {
	var nodes []string
	for _, drain := range snapshot.Drains() {
		if !slices.ContainsFunc(pools, func(pool *cluster.Pool) bool { return isRetried(drain, pool) }) {
			continue
		}
		nodes = append(nodes, drain.Spec.NodeName)
		if change.dryRun == dryRunOnClient {
			continue
		}
		options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(drain.UID)), DryRun: change.dryRun.option()}
		if err := s.client.Drains.Delete(ctx, drain.Name, options); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	if len(nodes) > 0 {
		change.done(s, "Put %s back in the roll", text.List(nodes, nodesNamed))
	}
	return nil
}
