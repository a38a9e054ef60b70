package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodedrain/nodedrain/internal/drain/room"
	"github.com/nodedrain/nodedrain/internal/text"
)

// describeRoom says how much room is missing, and what a drain does about it.
func describeRoom(missing *room.Missing) string {
	described := "The other nodes lack room for " + text.Count(missing.Pods, "pod")
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(missing.Requests)) {
		amounts = append(amounts, fmt.Sprintf("%s %s", name, new(missing.Requests[name])))
	}
	if len(amounts) > 0 {
		described += " (" + strings.Join(amounts, ", ") + " in all)"
	}
	described += ". "
	if missing.Autoscaler != "" {
		described += text.Sentence(missing.Autoscaler+" will be asked for it") + " "
	}
	if missing.Waiting > 0 {
		stay := text.Count(missing.Waiting, "pod") + " would stay until there is room"
		if missing.WaitSeconds > 0 {
			stay += ", for at most " + spell(missing.WaitSeconds) + " (waitForRoom)"
		}
		described += stay + ". "
	}
	if evicted := missing.Pods - missing.Waiting; evicted > 0 {
		described += text.Count(evicted, "pod") + " would be evicted all the same, and be Pending."
	}
	return strings.TrimSpace(described)
}
