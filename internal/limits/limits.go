// Package limits has the sizes that several packages keep to.
package limits

const (
	// Nodes is the most that a request covers. Its schema says so too.
	Nodes = 5000
	// Message is the most bytes in a status's message. It is what events.k8s.io lets a note hold.
	Message = 1024
)
