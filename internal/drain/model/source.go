package model

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// Source is what made a request.
type Source string

// The sources.
const (
	FromManifest   Source = ""
	FromAnnotation Source = v1.SourceAnnotation
	FromOutside    Source = v1.SourceOutside
	FromPlugin     Source = v1.SourceCLI
	FromRevision   Source = v1.SourceRevision
	FromTrigger    Source = v1.SourceTrigger
)

// SourceOf takes a request or a NodeDrain. The latter still knows when its request has been deleted by force.
func SourceOf(object metav1.Object) Source { return Source(object.GetLabels()[v1.SourceLabel]) }

// IsPerNode reports whether the source makes one request for each node.
func (s Source) IsPerNode() bool { return s == FromAnnotation || s == FromTrigger || s == FromOutside }

// IsAutomatic reports whether the coordinator makes the source's requests itself.
func (s Source) IsAutomatic() bool { return s.IsPerNode() || s == FromRevision }

// IsOutside reports whether a request or a NodeDrain only follows another program's drain. That program owns the cordon, and evicts.
func IsOutside(object metav1.Object) bool { return SourceOf(object) == FromOutside }
