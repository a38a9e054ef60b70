package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Selector is a Kubernetes label selector whose keys, operators and values the API server checks, so
// that a typing mistake is refused at once and does not quietly match nothing.
type Selector struct {
	// Labels that must all be present with these values.
	//
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <= 253)`,message="keys must be label names, such as pool or example.com/pool"
	MatchLabels map[string]LabelValue `json:"matchLabels,omitempty"`

	// Requirements that must all hold.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	MatchExpressions []Requirement `json:"matchExpressions,omitempty"`
}

// Requirement relates one label to a set of values.
//
// +kubebuilder:validation:XValidation:rule=`(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)`,message="In and NotIn need values; Exists and DoesNotExist take none"
type Requirement struct {
	// The label.
	Key LabelKey `json:"key"`

	// How the label relates to the values.
	//
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`

	// The values, for In and NotIn.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5000
	Values []LabelValue `json:"values,omitempty"`
}

// LabelKey is the name of a label.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
type LabelKey string

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// Compile returns the selector in the form that matches labels. A nil Selector matches everything.
func (s *Selector) Compile() (labels.Selector, error) {
	if s == nil {
		return labels.Everything(), nil
	}
	standard := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for key, value := range s.MatchLabels {
		standard.MatchLabels[key] = string(value)
	}
	for _, requirement := range s.MatchExpressions {
		expression := metav1.LabelSelectorRequirement{Key: string(requirement.Key), Operator: requirement.Operator}
		for _, value := range requirement.Values {
			expression.Values = append(expression.Values, string(value))
		}
		standard.MatchExpressions = append(standard.MatchExpressions, expression)
	}
	return metav1.LabelSelectorAsSelector(&standard)
}
