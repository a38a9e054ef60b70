package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of nodedrain's resources.
var GroupVersion = schema.GroupVersion{Group: "nodedrain.dev", Version: "v1"}

// AddToScheme registers nodedrain's resources.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&DrainPolicy{}, &DrainPolicyList{},
		&DrainPool{}, &DrainPoolList{},
		&DrainRequest{}, &DrainRequestList{},
		&NodeDrain{}, &NodeDrainList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
