package admission_test

import (
	"testing"

	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestADomainLabelThatNoNodeHas(t *testing.T) {
	byRack := func(policy v1.DomainPolicy) testutil.Objects {
		return with(pool("3").Domains(policy).With(func(spec *v1.DrainPoolSpec) { spec.FailureDomain.Label = "rack" }))
	}
	const missing = v1.ReasonDomainLabelMissing
	rules{
		"starts nothing":                 {all(byRack(v1.OneDomain), asked("a1", "b1")), outcomes{"r-a1": missing, "r-b1": missing}},
		"under OnePerDomain too":         {all(byRack(v1.OnePerDomain), asked("a1")), outcomes{"r-a1": missing}},
		"unless domains are ignored":     {all(byRack(v1.NoDomains), asked("a1")), outcomes{"r-a1": granted}},
		"or the request is urgent":       {all(byRack(v1.OneDomain), urgent("a1")), outcomes{"u-a1": granted}},
		"one node that has it is enough": {all(byRack(v1.OneDomain), with(node("b1").Label("rack", "1")), asked("a1")), outcomes{"r-a1": granted}},
		"but not one of another pool": {
			all(byRack(v1.OneDomain), with(testutil.Pool("web"), node("b1").Label("rack", "1").Label("pool", "web")), asked("a1")), outcomes{"r-a1": missing},
		},
		"the default label may be absent": {all(with(testutil.Pool("web"), testutil.Node("a1").Label("pool", "web")), asked("a1")), outcomes{"r-a1": granted}},
	}.hold(t)
}

func TestAParkedNode(t *testing.T) {
	parked := func(name, value string) testutil.NodeBuilder {
		return node(name).NotReady().Label(v1.ParkedLabel, value)
	}
	rules{
		"is no outside failure":       {all(with(parked("b1", "true").Cordoned()), asked("a1")), outcomes{"r-a1": granted}},
		"unless the label says no":    {all(with(parked("b1", "false")), asked("a1")), outcomes{"r-a1": outside}},
		"excuses no other node":       {all(with(parked("b1", "true"), node("b2").NotReady()), asked("a1")), outcomes{"r-a1": outside}},
		"can be drained on request":   {all(with(parked("b1", "true")), asked("b1")), outcomes{"r-b1": granted}},
		"does not swell a percentage": {all(with(pool("23%"), parked("b1", "true")), asked("a1", "a2")), outcomes{"r-a1": granted, "r-a2": noSlot}},
		"still costs the control plane a member": {
			all(with(parked("b1", "true").ControlPlane(), node("a1").ControlPlane()), asked("a1")), outcomes{"r-a1": v1.ReasonControlPlaneUnhealthy},
		},
	}.hold(t)
}
