package v1

// Rule gives the pods that it matches an action, a wave or a limit on waiting.
//
// +kubebuilder:validation:XValidation:rule=`has(self.action) || has(self.wave) || has(self.maxWait)`,message="a rule needs an action, a wave or a maxWait"
type Rule struct {
	// The pods that the rule matches. Without it, all do.
	//
	// +optional
	PodSelector *Selector `json:"podSelector,omitempty"`

	// The namespaces whose pods the rule matches. Without it, all do.
	//
	// +optional
	NamespaceSelector *Selector `json:"namespaceSelector,omitempty"`

	// The kind of controller whose pods the rule matches. Without it, all do.
	//
	// +optional
	Owner *OwnerKind `json:"owner,omitempty"`

	// What happens to the pods.
	//
	// +optional
	Action Action `json:"action,omitempty"`

	// When the pods leave. Waves ascend, and each is gone before the next starts. Pods are in wave 0,
	// except that system-critical pods and admission webhooks' backends are in wave 100, and an operator's
	// pods that are bound to their node go last.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Wave *int32 `json:"wave,omitempty"`

	// Replaces the pool's maxWait for these pods.
	//
	// +optional
	MaxWait Duration `json:"maxWait,omitempty"`
}

// OwnerKind matches pods by the controller in their ownerReferences. A Deployment's pods also match
// Deployment.
//
// +kubebuilder:validation:XValidation:rule=`has(self.apiGroup) || has(self.kind)`,message="an owner needs an apiGroup, a kind or both"
type OwnerKind struct {
	// The controller's API group, such as batch, without a version. "" is the core group. Without it, any
	// group matches.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9.-]*$')`,message="must be an API group in lower case and without a version, such as batch or example.com"
	APIGroup *string `json:"apiGroup,omitempty"`

	// The controller's kind, such as Job. Without it, any kind matches.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z][-A-Za-z0-9]*$')`,message="must be a kind, such as Job, without its group"
	Kind string `json:"kind,omitempty"`
}
