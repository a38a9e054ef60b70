// Package cluster is a compact, indexed view of a cluster: just what draining needs to know, in
// go-memdb. The API server is the only record, and this copy can always be rebuilt from it.
//
// A Store takes API objects, and hands out Snapshots that never change. Rows are shared between
// snapshots, so nothing may modify one.
//
// A PDB's failure is dated by its last status write, from managedFields. The condition's own time does not move when a closed PDB
// begins to fail.
package cluster
