package dra

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"
)

// State is which devices are in use, at some point of a trial. It is not safe for concurrent use.
type State struct {
	inventory *Inventory
	claims    map[string]*Claim
	allocated structured.AllocatedState
	// pools holds the slices by driver/pool. poolsOn names each node's own, and under "" those of no one node.
	pools   map[string][]*resourcev1.ResourceSlice
	poolsOn map[string]sets.Set[string]
	// expressions is made on demand, since that takes a while.
	expressions *cel.Cache
}

// Claim is a ResourceClaim. It keeps its devices for as long as any pod uses it.
type Claim struct {
	object *resourcev1.ResourceClaim
	result *resourcev1.AllocationResult
	users  int
}

// Allocation is the devices that some claims would get on one node.
type Allocation map[*Claim]*resourcev1.AllocationResult

// NewState returns the state that the cluster is in.
func NewState(inventory *Inventory) *State {
	s := &State{
		inventory: inventory, claims: map[string]*Claim{}, pools: map[string][]*resourcev1.ResourceSlice{}, poolsOn: map[string]sets.Set[string]{},
		allocated: structured.AllocatedState{
			AllocatedDevices: sets.New[structured.DeviceID](), AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
			AggregatedCapacity: structured.NewConsumedCapacityCollection(),
		},
	}
	for name, object := range inventory.claims {
		s.claims[name] = &Claim{object: object, result: object.Status.Allocation}
		if object.Status.Allocation != nil {
			s.use(s.claims[name], max(1, len(object.Status.ReservedFor)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inventory.slices)) {
		slice := inventory.tainted(inventory.slices[name])
		pool, node := slice.Spec.Driver+"/"+slice.Spec.Pool.Name, ptr.Deref(slice.Spec.NodeName, "")
		if s.poolsOn[node] == nil {
			s.poolsOn[node] = sets.New[string]()
		}
		s.poolsOn[node].Insert(pool)
		s.pools[pool] = append(s.pools[pool], slice)
	}
	return s
}

// Claims returns those of a pod's claims that hold devices.
func (s *State) Claims(refs []Ref) (claims []*Claim) {
	for _, ref := range refs {
		if claim := s.claims[ref.name]; claim != nil && claim.users > 0 {
			claims = append(claims, claim)
		}
	}
	return claims
}

// Renewed returns the claims of a pod's replacement, and whether all of them are known.
func (s *State) Renewed(refs []Ref) (claims []*Claim, known bool) {
	for _, ref := range refs {
		claim := s.claims[ref.name]
		if claim == nil {
			return nil, false
		}
		if ref.generated {
			claim = &Claim{object: claim.object}
		}
		claims = append(claims, claim)
	}
	return claims, true
}

// InUse names one of the claims that other pods keep allocated, or is empty.
func (s *State) InUse(claims []*Claim) string {
	for _, claim := range claims {
		if claim.users > 0 && claim.result.NodeSelector != nil {
			return claim.object.Name
		}
	}
	return ""
}

// features are all on. An API server drops the fields of those that its cluster has off.
var features = structured.Features{
	AdminAccess: true, CompatibilityGroups: true, ConsumableCapacity: true, DerivedAttributes: true, DeviceBindingAndStatus: true,
	DeviceTaints: true, FractionalCapacityRange: true, ListTypeAttributes: true, OptionalNodeOperations: true,
	PartitionableDevices: true, PrioritizedList: true,
}

const cachedExpressions = 100

// Allocate reports whether a pod with these claims can run on the node. An error means that it cannot tell.
func (s *State) Allocate(claims []*Claim, node *corev1.Node) (allocation Allocation, fits bool, err error) {
	var unallocated []*Claim
	var objects []*resourcev1.ResourceClaim
	for _, claim := range claims {
		if claim.users == 0 {
			unallocated = append(unallocated, claim)
			objects = append(objects, &resourcev1.ResourceClaim{ObjectMeta: claim.object.ObjectMeta, Spec: claim.object.Spec})
		} else if selector := claim.result.NodeSelector; selector != nil {
			if reaches, err := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(node); !reaches {
				return nil, false, err
			}
		}
	}
	if len(unallocated) == 0 {
		return nil, true, nil
	}
	results, err := s.search(objects, node)
	if err != nil || len(results) != len(unallocated) {
		return nil, false, err
	}
	allocation = Allocation{}
	for i, claim := range unallocated {
		allocation[claim] = &results[i]
	}
	return allocation, true, nil
}

func (s *State) search(claims []*resourcev1.ResourceClaim, node *corev1.Node) ([]resourcev1.AllocationResult, error) {
	if s.expressions == nil {
		s.expressions = cel.NewCache(cachedExpressions, cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
	}
	var offered []*resourcev1.ResourceSlice
	for _, pool := range sets.List(s.poolsOn[node.Name].Union(s.poolsOn[""])) {
		offered = append(offered, s.pools[pool]...)
	}
	ctx := &stepLimit{Context: logr.NewContext(context.Background(), logr.Discard())}
	allocator, err := structured.NewAllocator(ctx, features, s.allocated, s.inventory.classes, offered, s.expressions)
	if err != nil {
		return nil, err
	}
	results, err := allocator.Allocate(ctx, node, claims)
	switch {
	case ctx.steps > maxSteps:
		return nil, errTooManyChoices
	case errors.Is(err, structured.ErrFailedAllocationOnNode):
		return nil, nil
	}
	return results, err
}

// maxSteps bounds a search that can be exponential. The scheduler bounds it by time, which would make a
// result depend on the machine.
const maxSteps = 20_000

var errTooManyChoices = errors.New("there are too many combinations to try")

// stepLimit ends after a number of calls to Err, which the allocator makes once a step.
type stepLimit struct {
	context.Context
	steps int
}

func (l *stepLimit) Err() error {
	if l.steps++; l.steps > maxSteps {
		return errTooManyChoices
	}
	return nil
}

// Reserve adds a pod to the claims' users, and returns the function that takes that back.
func (s *State) Reserve(claims []*Claim, allocation Allocation) (undo func()) {
	earlier := Allocation{}
	for _, claim := range claims {
		if earlier[claim] = claim.result; claim.users == 0 {
			claim.result = allocation[claim]
		}
		s.use(claim, 1)
	}
	return func() {
		for _, claim := range claims {
			s.use(claim, -1)
			claim.result = earlier[claim]
		}
	}
}

// Release is the reverse of Reserve.
func (s *State) Release(claims []*Claim) (undo func()) {
	// A pod and its claims are read at different times, so a claim may not list all of its users.
	claims = slices.DeleteFunc(slices.Clone(claims), func(claim *Claim) bool { return claim.users == 0 })
	for _, claim := range claims {
		s.use(claim, -1)
	}
	return func() {
		for _, claim := range claims {
			s.use(claim, 1)
		}
	}
}

// use takes a claim's devices with its first user, and frees them with its last.
func (s *State) use(claim *Claim, delta int) {
	wasHeld := claim.users > 0
	claim.users += delta
	isHeld := claim.users > 0
	if isHeld == wasHeld {
		return
	}
	for _, result := range claim.result.Devices.Results {
		device := structured.MakeDeviceID(result.Driver, result.Pool, result.Device)
		switch {
		case ptr.Deref(result.AdminAccess, false):
			// It takes the device from nobody.
		case result.ShareID == nil && isHeld:
			s.allocated.AllocatedDevices.Insert(device)
		case result.ShareID == nil:
			s.allocated.AllocatedDevices.Delete(device)
		case isHeld:
			s.allocated.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(device, result.ShareID))
			s.allocated.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(device, result.ConsumedCapacity))
		default:
			s.allocated.AllocatedSharedDeviceIDs.Delete(structured.MakeSharedDeviceID(device, result.ShareID))
			s.allocated.AggregatedCapacity.Remove(structured.NewDeviceConsumedCapacity(device, result.ConsumedCapacity))
		}
	}
}
