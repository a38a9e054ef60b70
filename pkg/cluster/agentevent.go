package cluster

// AgentEvent is an Event that an agent has recorded on its Node. It shows the coordinator that the agent is at work.
type AgentEvent struct {
	Meta
	Node, Reason string
}

// LastAgentEvent returns the latest of a node, or nil. The names of a node's Events sort by time.
func (s Snapshot) LastAgentEvent(node string) *AgentEvent {
	last, _ := must(s.txn.Last(agentEvents, byNode, node)).(*AgentEvent)
	return last
}
