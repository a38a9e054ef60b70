// Package simulation has only tests. They run the code that decides through random histories of a small
// cluster, and hold it to the promises in docs/reliability.md.
//
//	history     draws a history, plays it, and counts the states that were reached
//	api         the API server: versions, conflicts, finalizers, and a log for the watches
//	kubernetes  its controllers and kubelets
//	leader      a coordinator's view and passes, which can stop before any call
//	passes      internal/coordinator's passes, call for call; change the two together
//	actors      what people and other programs do
//	faults      what goes wrong
//	promises    what has to hold of every write, and limits after every step
//	ending      what has to hold once the faults stop
package simulation
