package wording

import (
	"slices"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// podState is the words for pods in one state.
type podState struct {
	state v1.PodState
	// one and many follow a subject: "2 pods" + "are shutting down".
	one, many string
	// detail completes either where there is room.
	detail string
}

// podStates is in the order in which an operator would look into them.
var podStates = []podState{
	{v1.PodNeedsDecision, "needs a decision", "need a decision", ""},
	{v1.PodKeepsReturning, "keeps coming back", "keep coming back", " to the cordoned node"},
	{v1.PodUnconfirmed, "may still run", "may still run", ", as the node is not Ready and has not confirmed the shutdown"},
	{v1.PodNoReplacement, "could not be replaced now", "could not be replaced now", ""},
	{v1.PodWaitsForRoom, "waits for room", "wait for room", " on another node"},
	{v1.PodWaitsForBudget, "waits for PDB", "wait for PDB", ""},
	{v1.PodDenied, "waits for a webhook", "wait for a webhook", ""},
	{v1.PodSurging, "waits for its replacement", "wait for their replacements", " to be Ready"},
	{v1.PodKeptReady, "stays Ready", "stay Ready", " until a sibling is Ready elsewhere"},
	{v1.PodWaitsForWarmUp, "waits for a warm-up", "wait for a warm-up", ""},
	{v1.PodFinishing, "is left to finish", "are left to finish", ""},
	{v1.PodMovesTogether, "waits for another pod", "wait for another pod", ""},
	{v1.PodShuttingDown, "is shutting down", "are shutting down", ""},
	{v1.PodNext, "is next to go", "are next to go", ""},
	{v1.PodWaitsForWave, "waits for an earlier wave", "wait for an earlier wave", ""},
	{v1.PodWaitsForTeam, "waits for its DrainPolicy", "wait for their DrainPolicies", ""},
	{v1.PodServesNode, "serves the node", "serve the node", ", until its other pods are done"},
	{v1.PodWaitsForDetach, "serves the node", "serve the node", ", until the other pods' volumes have detached"},
	{v1.PodLeaderWaits, "leads nodedrain", "lead nodedrain", ", and goes last, once a peer is Ready elsewhere"},
	{v1.PodLeaderStays, "leads nodedrain", "lead nodedrain", ", and stays because no peer can take over"},
	{v1.PodSkipped, "stays by choice", "stay by choice", ""},
}

func rankOf(state v1.PodState) int {
	return slices.IndexFunc(podStates, func(each podState) bool { return each.state == state })
}

func wordsFor(state v1.PodState) podState {
	if rank := rankOf(state); rank >= 0 {
		return podStates[rank]
	}
	// A newer coordinator may note a state that this program has no words for.
	return podState{state, "is in state " + string(state), "are in state " + string(state), ""}
}

// PodState says what some pods in a state are doing. It follows a subject such as "2 pods".
func PodState(state v1.PodState, pods int) string {
	words := wordsFor(state)
	return text.Plural(pods, words.one, words.many) + words.detail
}

// ShortPodState is PodState for one pod in a table.
func ShortPodState(state v1.PodState) string { return wordsFor(state).one }

// PodNames returns the pods' names, as namespace/name.
func PodNames(plans []precheck.Plan) []string {
	names := make([]string, len(plans))
	for i, plan := range plans {
		names[i] = plan.Pod.String()
	}
	return names
}
