// Package simulation has only tests. They run the shipped coordinator through random histories of a small
// cluster, and hold it to the promises in docs/concepts/reliability.md.
//
//	history     draws a history, plays it, and counts the states that were reached
//	api         the API server: versions, conflicts, finalizers, and a log for the watches
//	kubernetes  its controllers and kubelets
//	leader      one coordinator.Term, with its watches, clock and reconciles, which can stop before any call
//	queue       its work queues, so that only what it asks for is reconciled
//	clients     its coordinator.API, and resources the part for nodedrain's own
//	agents      the shipped agent's reports and Events, on the nodes of some histories
//	actors      what people and other programs do
//	signals     triggers and deadlines, and hooks the pools' hooks: how they come about, and what has to hold of them
//	pools       how pools are made and renamed, and which pool's settings a drain has to follow
//	defects     how nodes and pods break; health has what has to hold of a broken node, and repairs of a rollback's slots
//	faults      what goes wrong
//	promises    what has to hold of every write, removals of every eviction, and limits after every step
//	ending      what has to hold once the faults stop
//	fleet       larger clusters in which pods take time and room, and rolls what has to hold of a roll of one
//	rollbacks   fleets that get a bad revision and then the old one; replacements has those whose new nodes are broken
//	incidents   fleets that are rolled while nodes fall sick and get notices, and witness what has to hold of them
//	steps       the rolls' steps, pauses and regressions in a history, and what has to hold of them
//	drainers    other programs that drain nodes; outside has what always has to hold of them, and visits what has to in a calm fleet
//	closing     jobs in a history, and what has to hold of closed nodes; batch has fleets that are full of jobs
//	calendar    fleets with start times, freezes and DrainPolicies, and those that are rolled again and again
//	regressions fleets that get a bad revision, or a good one beside other trouble; services has their workloads, and kubelet a crash loop
package simulation
