// Package pkg holds what other Go programs may import. The example goes from a snapshot, through precheck and
// evict, to an Event.
//
// The resource types in api/v1 stay compatible from release to release, and so do the names that the example shows.
package pkg
