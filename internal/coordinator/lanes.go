package coordinator

import "k8s.io/apimachinery/pkg/util/sets"

// maxRun is how many pressing keys in a row may overtake the others, which so never starve.
const maxRun = 16

// lanes orders a work queue. Without it, each step of a running drain would wait behind the first writes
// to thousands of nodes that have just been queued. The queue holds the lock.
type lanes struct {
	isPressing     func(key string) bool
	pressing, rest []string
	// inRest is the keys in rest that have not moved to pressing since.
	inRest sets.Set[string]
	run    int
}

func newLanes(isPressing func(key string) bool) *lanes {
	if isPressing == nil {
		isPressing = func(string) bool { return false }
	}
	return &lanes{isPressing: isPressing, inRest: sets.New[string]()}
}

func (l *lanes) Len() int { return len(l.pressing) + l.inRest.Len() }

func (l *lanes) Push(key string) {
	if l.isPressing(key) {
		l.pressing = append(l.pressing, key)
		return
	}
	l.rest = append(l.rest, key)
	l.inRest.Insert(key)
}

// Touch is called when a key that is waiting is added again.
func (l *lanes) Touch(key string) {
	if l.inRest.Has(key) && l.isPressing(key) {
		l.inRest.Delete(key)
		l.pressing = append(l.pressing, key)
	}
}

func (l *lanes) Pop() (key string) {
	if len(l.pressing) > 0 && (l.run < maxRun || l.inRest.Len() == 0) {
		l.run++
		key, l.pressing = l.pressing[0], l.pressing[1:]
		return key
	}
	for l.run = 0; ; {
		if key, l.rest = l.rest[0], l.rest[1:]; l.inRest.Has(key) {
			l.inRest.Delete(key)
			return key
		}
	}
}
