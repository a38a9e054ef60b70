package nodestate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// OptionalChange is a change to a Node that a drain can do without: one of our taints or labels, or an autoscaler's
// annotation. The cordon and the annotations under nodedrain.dev are not optional.
type OptionalChange struct {
	field   field
	key     string
	Removes bool
}

type field string

const (
	taintField      field = "taint"
	labelField      field = "label"
	annotationField field = "annotation"
)

func (c OptionalChange) String() string {
	verb := "set"
	if c.Removes {
		verb = "remove"
	}
	return verb + " the " + string(c.field) + " " + c.key
}

// Refusal is an optional change that the API server's admission refused.
type Refusal struct {
	OptionalChange
	// Why is the API server's message.
	Why string
}

// OptionalChanges lists those that it takes to bring a node to the state.
func (s *State) OptionalChanges(node *cluster.Node) (changes []OptionalChange) {
	for _, key := range []string{v1.UpcomingTaint, v1.RetiringTaint, v1.ClosedTaint} {
		if has, wants := len(taintsWith(node.Taints, key)), len(taintsWith(s.Taints, key)); has != wants {
			changes = append(changes, OptionalChange{taintField, key, wants < has})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		if s.Labels[key] != node.Labels[key] {
			changes = append(changes, OptionalChange{labelField, key, s.Labels[key] == ""})
		}
	}
	for _, key := range names.KeepNodeAnnotations {
		if value, isSet := s.Annotations[key]; isSet && value != node.Annotations[key] {
			changes = append(changes, OptionalChange{annotationField, key, value != "true"})
		}
	}
	return changes
}

// Without returns the state less some of its optional changes. Its marks then own what they did before: nothing that
// was never set, and still what could not be removed.
func (s *State) Without(node *cluster.Node, changes ...OptionalChange) State {
	if len(changes) == 0 {
		return *s
	}
	next := *s
	next.Labels, next.Annotations = maps.Clone(s.Labels), maps.Clone(s.Annotations)
	marks, stored := decode(s.Annotations[Annotation]), MarksOf(node)
	for _, change := range changes {
		switch change.field {
		case taintField:
			next.Taints = keepTaint(node.Taints, next.Taints, change.key)
		case labelField:
			delete(next.Labels, change.key)
		case annotationField:
			delete(next.Annotations, change.key)
		}
		marks.keepOwnership(stored, change.key)
	}
	next.Annotations[Annotation] = marks.Encode()
	return next
}

// Only returns the node's present state with just one of this state's optional changes.
func (s *State) Only(node *cluster.Node, change OptionalChange) State {
	only := Unchanged(node)
	switch change.field {
	case taintField:
		only.Taints = keepTaint(s.Taints, node.Taints, change.key)
	case labelField:
		only.Labels = map[string]string{change.key: s.Labels[change.key]}
	case annotationField:
		only.Annotations = map[string]string{change.key: s.Annotations[change.key]}
	}
	return only
}

// Unchanged returns the state that a node is in.
func Unchanged(node *cluster.Node) State {
	return State{Cordoned: node.Cordoned, Taints: node.Taints, Conditions: node.Conditions}
}

func taintsWith(taints []corev1.Taint, key string) []corev1.Taint {
	var found []corev1.Taint
	for _, taint := range taints {
		if taint.Key == key {
			found = append(found, taint)
		}
	}
	return found
}

// keepTaint returns the taints of rest, with those of one key taken from source instead. They keep the order of source,
// since the same taints in another order would count as a change.
func keepTaint(source, rest []corev1.Taint, key string) []corev1.Taint {
	in := func(taints []corev1.Taint, taint corev1.Taint) bool {
		return slices.ContainsFunc(taints, func(other corev1.Taint) bool { return taint.MatchTaint(&other) })
	}
	taints := slices.DeleteFunc(slices.Clone(source), func(taint corev1.Taint) bool { return taint.Key != key && !in(rest, taint) })
	for _, taint := range rest {
		if taint.Key != key && !in(source, taint) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// keepOwnership takes from the stored marks whether one taint, label or annotation is ours.
func (m *Marks) keepOwnership(stored Marks, key string) {
	switch key {
	case v1.RetiringTaint:
		m.Tainted = stored.Tainted
	case corev1.LabelNodeExcludeBalancers:
		m.Excluded = stored.Excluded
	case names.NoRemediationLabel:
		m.NoRemediation = stored.NoRemediation
	}
	delete(m.Replaced, key)
	if earlier, isOurs := stored.Replaced[key]; isOurs {
		if m.Replaced == nil {
			m.Replaced = map[string]string{}
		}
		m.Replaced[key] = earlier
	}
}
