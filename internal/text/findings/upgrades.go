package findings

import (
	"fmt"
	"time"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// Upgrade words what may outlast a provider's limit for draining one node. Its fields are those of provider.DrainLimit.
type Upgrade struct {
	Provider string
	Limit    time.Duration
	Then     string
}

func (u Upgrade) risk(subject, cause, remedy, command string) v1.Finding {
	return v1.Finding{
		Reason: v1.FindingOutlastsUpgrade, Severity: v1.SeverityRisk, Subject: u.Provider + ": " + subject, Remedy: remedy, Command: command,
		Message: fmt.Sprintf("%s. In an upgrade, %s gives a node's drain %s by default, and then %s", cause, u.Provider, text.Duration(u.Limit), u.Then),
	}
}

// NeverEvicted is for a pod whose PDBs never let it go.
func (u Upgrade) NeverEvicted(budgets []*cluster.Budget) v1.Finding {
	if len(budgets) > 1 {
		overlap := BudgetsOverlap(budgets)
		return u.risk("PDBs "+overlap.Subject, overlap.Message, overlap.Remedy, overlap.Command)
	}
	subject := "PDB " + budgets[0].String()
	remedy, command := loosen(budgets[0], "before you upgrade, make the PDB allow one eviction")
	return u.risk(subject, subject+" never allows an eviction", remedy, command)
}

// NotSurged is for a PDB that never opens by itself, and that only nodedrain's own drains would open with a surge.
func (u Upgrade) NotSurged(budget *cluster.Budget) v1.Finding {
	subject := "PDB " + budget.String()
	remedy, command := loosen(budget, "make the PDB allow one eviction")
	remedy = "have nodedrain surge for " + u.Provider + " too, with the component webhook and the pool's outsideDrains at Protect; or " + remedy
	return u.risk(subject, subject+" allows an eviction only after a surge, and "+u.Provider+" does not surge pods", remedy, command)
}

// SlowTurns is for the pods of one node that a PDB lets go atOnce at a time.
func (u Upgrade) SlowTurns(budget *cluster.Budget, pods int, atOnce int32, expected, atMost time.Duration) v1.Finding {
	subject := "PDB " + budget.String()
	remedy, command := loosen(budget, "spread its pods over more nodes, or let the PDB allow more evictions at once")
	cause := fmt.Sprintf("%s lets %d of a node's %d pods go at a time, which takes %s", subject, atOnce, pods, between(expected, atMost))
	return u.risk(subject+", in turns", cause, remedy, command)
}

// SlowSurge is for a pod that stops only once its replacement has started.
func (u Upgrade) SlowSurge(workload string, expected, atMost time.Duration) v1.Finding {
	cause := fmt.Sprintf("%s takes %s to start a replacement and then stop a pod", workload, between(expected, atMost))
	return u.risk(workload+", surged", cause, "make its PDB allow one eviction, so that no pod waits for its replacement", "")
}

// SlowStop is for a grace period that is longer than the limit.
func (u Upgrade) SlowStop(workload string, grace time.Duration) v1.Finding {
	remedy := "lower its terminationGracePeriodSeconds to under " + text.Duration(u.Limit) + ", or drain these nodes with nodedrain before you upgrade"
	return u.risk(workload, workload+" may take its grace period of "+text.Duration(grace)+" to stop", remedy, "")
}

func loosen(budget *cluster.Budget, how string) (remedy, command string) {
	return throughManager(budget, how, "kubectl edit pdb "+budget.Name+" -n "+budget.Namespace)
}

func between(expected, atMost time.Duration) string {
	about, most := text.Duration(expected.Round(time.Minute)), text.Duration(atMost.Round(time.Minute))
	if about == most || expected < time.Minute {
		return "up to " + text.Duration(atMost)
	}
	return "about " + about + ", and up to " + text.Duration(atMost)
}
