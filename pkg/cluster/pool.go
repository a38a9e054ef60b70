package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Pool is a DrainPool with every default filled in and its selectors compiled.
type Pool struct {
	*v1.DrainPool
	// Triggers are those in use. Flawed are those that the API server refuses today, and they match nothing.
	Triggers, Flawed []Trigger
	// Deleted marks the settings that a started drain has kept of a pool which no longer exists.
	Deleted bool
	// Withdrawn is the stored spec.revision while onRegression has rolled that back. Spec.Revision is then the previous one.
	Withdrawn string
	// Round is the latest round of repeatEvery, or nil. Spec.Revision is then the round's.
	Round *v1.Round

	nodes labels.Selector
	rules []rule
}

type rule struct {
	v1.Rule
	pods, namespaces labels.Selector
}

// builtInPool stands in where the cluster has no pool named default.
var builtInPool = poolFrom(&v1.DrainPool{ObjectMeta: metav1.ObjectMeta{Name: v1.DefaultPool}})

const (
	defaultTimeout      = time.Hour
	defaultKeepOneReady = 2 * time.Minute
	defaultWaitForRoom  = 5 * time.Minute
	defaultMaxHold      = 10 * time.Minute
	defaultMaxTeamDelay = 7 * 24 * time.Hour
)

func poolFrom(object *v1.DrainPool) *Pool {
	pool := &Pool{DrainPool: slim(object), nodes: labels.Nothing()}
	spec := &pool.Spec
	spec.OnTimeout = cmp.Or(spec.OnTimeout, v1.OnTimeoutAlert)
	spec.OnFailure = cmp.Or(spec.OnFailure, v1.OnFailureHalt)
	spec.OutsideDrains = cmp.Or(spec.OutsideDrains, v1.OutsideProtect)
	spec.MaxUnavailable = cmp.Or(spec.MaxUnavailable, new(intstr.FromInt32(1)))
	spec.CloseAhead = cmp.Or(spec.CloseAhead, new(intstr.FromString("100%")))
	spec.MaxTriggered = cmp.Or(spec.MaxTriggered, new(intstr.FromString("20%")))
	spec.CountOutsideFailures = cmp.Or(spec.CountOutsideFailures, new(true))
	spec.FailureDomain.Label = cmp.Or(spec.FailureDomain.Label, corev1.LabelTopologyZone)
	spec.FailureDomain.Policy = cmp.Or(spec.FailureDomain.Policy, v1.OneDomain)
	spec.FailureDomain.Scope = cmp.Or(spec.FailureDomain.Scope, v1.ScopeCluster)

	pool.readRollout()
	pool.readRound()
	if spec.NodeSelector != nil && pool.Name != v1.DefaultPool {
		pool.nodes = Compile(spec.NodeSelector)
	}
	for _, each := range spec.Rules {
		pool.rules = append(pool.rules, rule{Rule: each, pods: Compile(each.PodSelector), namespaces: Compile(each.NamespaceSelector)})
	}
	for _, each := range spec.Triggers {
		if trigger := triggerFrom(each); trigger.Flaw() == "" {
			pool.Triggers = append(pool.Triggers, trigger)
		} else {
			pool.Flawed = append(pool.Flawed, trigger)
		}
	}
	return pool
}

// Compile is for selectors that have passed the schema, which refuses all that cannot be compiled.
// Should one get by, it matches nothing.
func Compile(selector *v1.Selector) labels.Selector {
	compiled, err := selector.Compile()
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// Selects reports whether the pool's selector matches the node. The default pool selects none.
func (p *Pool) Selects(node *Node) bool { return p.nodes.Matches(labels.Set(node.Labels)) }

// IsGated reports whether something has to be asked before each drain: a gate, a health check, or a hook's CronJob.
func (p *Pool) IsGated() bool {
	return p.Spec.Gate != "" || len(p.Spec.HealthChecks) > 0 || p.Spec.Hooks != v1.Hooks{}
}

// DomainOf returns the node's failure domain. Nodes without the pool's label share the domain "".
func (p *Pool) DomainOf(node *Node) string { return node.Labels[string(p.Spec.FailureDomain.Label)] }

// RuleFor returns the first rule that matches a pod, or the zero Rule.
func (p *Pool) RuleFor(pod *Pod, namespaceLabels map[string]string) v1.Rule {
	for _, each := range p.rules {
		if each.pods.Matches(labels.Set(pod.Labels)) && each.namespaces.Matches(labels.Set(namespaceLabels)) && isOwnedBy(pod, each.Owner) {
			return each.Rule
		}
	}
	return v1.Rule{}
}

func isOwnedBy(pod *Pod, kind *v1.OwnerKind) bool {
	return kind == nil || pod.Owner.UID != "" && slices.ContainsFunc([]Owner{pod.Owner, pod.Controller()}, func(owner Owner) bool {
		return (kind.APIGroup == nil || *kind.APIGroup == owner.APIGroup()) && (kind.Kind == "" || strings.EqualFold(kind.Kind, owner.Kind))
	})
}

// MaxWait returns how long a pod under this rule may be left to finish. Zero means no limit.
func (p *Pool) MaxWait(rule v1.Rule) time.Duration {
	return lengthOf(cmp.Or(rule.MaxWait, p.Spec.MaxWait), 0)
}

// MaxGracePeriod returns the pool's maxGracePeriod. Zero means no cap.
func (p *Pool) MaxGracePeriod() time.Duration { return lengthOf(p.Spec.MaxGracePeriod, 0) }

// Limit returns how many nodes may be unavailable at once when the pool has this many.
func (p *Pool) Limit(size int) int { return shareOf(p.Spec.MaxUnavailable, size) }

// CloseAhead returns how many queued nodes may be closed when the pool has this many.
func (p *Pool) CloseAhead(size int) int {
	if !p.ClosesAhead() {
		return 0
	}
	return shareOf(p.Spec.CloseAhead, size)
}

// ClosesAhead reports whether closeAhead is above 0.
func (p *Pool) ClosesAhead() bool { return strings.TrimSuffix(p.Spec.CloseAhead.String(), "%") != "0" }

func shareOf(limit *intstr.IntOrString, size int) int {
	// A number in quotes means that number.
	if quoted, err := strconv.Atoi(limit.StrVal); err == nil {
		return max(1, quoted)
	}
	scaled, err := intstr.GetScaledValueFromIntOrPercent(limit, size, false)
	if err != nil {
		return 1
	}
	return max(1, scaled)
}

// Timeout returns how long after its cordon a request's drain in this pool has its deadline. Zero means
// never.
func (p *Pool) Timeout(request *v1.DrainRequestSpec) time.Duration {
	if request.Mode == v1.ModeRetire {
		return lengthOf(request.Timeout, 0)
	}
	return lengthOf(cmp.Or(request.Timeout, p.Spec.Timeout), defaultTimeout)
}

// WaitTimeout returns how long any one wait of such a drain may last. A Retire may wait for its jobs for
// weeks, but for nothing else.
func (p *Pool) WaitTimeout(request *v1.DrainRequestSpec) time.Duration {
	if request.Mode == v1.ModeRetire {
		return lengthOf(p.Spec.Timeout, defaultTimeout)
	}
	return p.Timeout(request)
}

// KeepOneReady returns the pool's keepOneReady.
func (p *Pool) KeepOneReady() time.Duration {
	return lengthOf(p.Spec.KeepOneReady, defaultKeepOneReady)
}

// WaitForRoom returns how long a request's pods with nowhere to go stay, unless that is unlimited.
func (p *Pool) WaitForRoom(request *v1.DrainRequestSpec) (limit time.Duration, unlimited bool) {
	if request.Mode == v1.ModeRetire && request.WaitForRoom == "" {
		return 0, true
	}
	return lengthOf(cmp.Or(request.WaitForRoom, p.Spec.WaitForRoom), defaultWaitForRoom), false
}

// LoadBalancerDelay returns the pool's loadBalancerDelay.
func (p *Pool) LoadBalancerDelay() time.Duration { return lengthOf(p.Spec.LoadBalancerDelay, 0) }

// MaxHold returns the pool's maxHold.
func (p *Pool) MaxHold() time.Duration { return lengthOf(p.Spec.MaxHold, defaultMaxHold) }

// MaxTeamDelay returns the pool's maxTeamDelay. Zero means that DrainPolicies are ignored.
func (p *Pool) MaxTeamDelay() time.Duration {
	return lengthOf(p.Spec.MaxTeamDelay, defaultMaxTeamDelay)
}

// Soak returns the pool's soak.
func (p *Pool) Soak() time.Duration { return lengthOf(p.Spec.Soak, 0) }

// Surge returns when a request's drains in this pool surge.
func (p *Pool) Surge(request *v1.DrainRequestSpec) v1.Surge {
	return cmp.Or(request.Surge, p.Spec.Surge, v1.SurgeWhenNeeded)
}

// lengthOf is for durations that have passed the schema, so only one that is not set fails to parse.
func lengthOf(duration v1.Duration, unset time.Duration) time.Duration {
	if duration == "" {
		return unset
	}
	length, _ := duration.Parse()
	return length
}

// Pools is a cluster's pools, in order of name.
type Pools []*Pool

// Pools returns the pools that exist.
func (s Snapshot) Pools() Pools { return all[Pool](s, pools, byID) }

// Of returns the node's pool: the first that selects it, or else the default.
func (ps Pools) Of(node *Node) *Pool {
	for _, pool := range ps {
		if pool.Selects(node) {
			return pool
		}
	}
	return ps.Default()
}

// Named returns the pool of this name, or nil.
func (ps Pools) Named(name string) *Pool {
	for _, pool := range ps {
		if pool.Name == name {
			return pool
		}
	}
	return nil
}

// Default returns the pool named default, or the built-in one where that does not exist.
func (ps Pools) Default() *Pool { return cmp.Or(ps.Named(v1.DefaultPool), builtInPool) }

// NamedOrDefault returns the pool of this name, or the default pool once that one is gone. For a drain's pool, use
// OfDrain or InChargeOf.
func (ps Pools) NamedOrDefault(name string) *Pool { return cmp.Or(ps.Named(name), ps.Default()) }
