package v1

// AggregateLabel gives the coordinator the rights of a ClusterRole on which it is "true".
const AggregateLabel = "nodedrain.dev/aggregate-to-coordinator"

// HealthCheck is an expression that has to be true of some objects before a drain starts.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.name) || !has(self.selector)`,message="give a name or a selector, not both"
type HealthCheck struct {
	// The objects' API version, such as apps/v1.
	//
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$')`,message="must be an API version, such as v1 or apps/v1"
	APIVersion string `json:"apiVersion"`

	// The objects' kind.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z][-A-Za-z0-9]*$')`,message="must be a kind, such as Deployment, without its group"
	Kind string `json:"kind"`

	// The objects' namespace. Without it, all are looked in.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-a-z0-9]*$')`,message="must be a namespace's name"
	Namespace string `json:"namespace,omitempty"`

	// The object's name. With neither this nor a selector, every object of the kind is checked.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// The objects' labels.
	//
	// +optional
	Selector *Selector `json:"selector,omitempty"`

	// A CEL expression that must be true of each object. It has the variables object, and lastReturn: the time when a
	// drain in the pool last ended, or last left its node drained.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Expression string `json:"expression"`
}
