package nodestate

import (
	"regexp"
	"strings"

	"github.com/nodedrain/nodedrain/internal/names"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// DesiredState is what a Node's desired annotation asks for.
type DesiredState int

// The values of DesiredState.
const (
	DesiredNone DesiredState = iota
	DesiredDrain
	DesiredUncordon
	DesiredInvalid
)

// Desired is a Node's desired annotation.
type Desired struct {
	State DesiredState
	// Value is exactly what was written, since that is what its writer will look for in applied.
	Value string
}

const maxDesired = 253

var desiredSyntax = regexp.MustCompile(`^(drain|uncordon)(-.+)?$`)

// DesiredOf reads a node's desired annotation. Capitals and surrounding space make no difference.
func DesiredOf(node *cluster.Node) Desired { return OwnHandshake.DesiredOf(node) }

// Handshake is the pair of annotations with which a drain is asked for, and answered.
type Handshake struct {
	Desired, Applied string
}

// The handshakes that the coordinator speaks.
var (
	OwnHandshake       = Handshake{Desired: v1.DesiredAnnotation, Applied: v1.AppliedAnnotation}
	OpenShiftHandshake = Handshake{Desired: names.OpenShiftDesired, Applied: names.OpenShiftApplied}
)

// DesiredOf reads the handshake's desired annotation.
func (h Handshake) DesiredOf(node *cluster.Node) Desired {
	desired := Desired{Value: node.Annotations[h.Desired]}
	tidy := strings.ToLower(strings.TrimSpace(desired.Value))
	switch parts := desiredSyntax.FindStringSubmatch(tidy); {
	case tidy == "":
		desired.State = DesiredNone
	case parts == nil || len(desired.Value) > maxDesired:
		desired.State = DesiredInvalid
	case parts[1] == "drain":
		desired.State = DesiredDrain
	default:
		desired.State = DesiredUncordon
	}
	return desired
}

// Token stands for the value in Marks.Refused. It is the value itself, unless that is too long to keep.
func (d Desired) Token() string {
	if len(d.Value) > maxDesired {
		return names.Digest(d.Value)
	}
	return d.Value
}
