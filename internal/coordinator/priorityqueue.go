package coordinator

import "k8s.io/apimachinery/pkg/util/sets"

// maxRun is how many high-priority keys in a row may overtake the others, which so never starve.
const maxRun = 16

// priorityQueue orders a work queue. Without it, each step of a running drain would wait behind the first writes
// to thousands of nodes that have just been queued. It needs no lock, as the work queue holds its own.
type priorityQueue struct {
	isHighPriority func(key string) bool
	high, normal   []string
	// inNormal is the keys in normal that have not moved to high since.
	inNormal sets.Set[string]
	run      int
}

func newPriorityQueue(isHighPriority func(key string) bool) *priorityQueue {
	if isHighPriority == nil {
		isHighPriority = func(string) bool { return false }
	}
	return &priorityQueue{isHighPriority: isHighPriority, inNormal: sets.New[string]()}
}

func (q *priorityQueue) Len() int { return len(q.high) + q.inNormal.Len() }

func (q *priorityQueue) Push(key string) {
	if q.isHighPriority(key) {
		q.high = append(q.high, key)
		return
	}
	q.normal = append(q.normal, key)
	q.inNormal.Insert(key)
}

// Touch is called when a key that is waiting is added again.
func (q *priorityQueue) Touch(key string) {
	if q.inNormal.Has(key) && q.isHighPriority(key) {
		q.inNormal.Delete(key)
		q.high = append(q.high, key)
	}
}

func (q *priorityQueue) Pop() (key string) {
	if len(q.high) > 0 && (q.run < maxRun || q.inNormal.Len() == 0) {
		q.run++
		key, q.high = q.high[0], q.high[1:]
		return key
	}
	for q.run = 0; ; {
		if key, q.normal = q.normal[0], q.normal[1:]; q.inNormal.Has(key) {
			q.inNormal.Delete(key)
			return key
		}
	}
}
