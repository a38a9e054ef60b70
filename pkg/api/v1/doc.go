// Package v1 holds nodedrain's public names: the resources of the group nodedrain.dev/v1, the
// annotations and conditions on Nodes, and the reasons in statuses and Events.
//
// +groupName=nodedrain.dev
// +kubebuilder:object:generate=true
package v1
