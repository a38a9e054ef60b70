package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
	"github.com/nodedrain/nodedrain/pkg/cluster"
	"github.com/nodedrain/nodedrain/pkg/precheck"
)

// webhook is the fail-closed admission webhooks behind one Service.
type webhook struct {
	service  string
	names    []string
	backends int
}

// failClosedWebhooks returns them by Ready backend.
func failClosedWebhooks(snapshot cluster.Snapshot) map[types.UID][]*webhook {
	byService, byBackend := map[string]*webhook{}, map[types.UID][]*webhook{}
	for _, each := range snapshot.Webhooks() {
		if !each.FailsClosed {
			continue
		}
		service := each.Namespace + "/" + each.Service
		if known := byService[service]; known != nil {
			known.names = append(known.names, each.Name)
			continue
		}
		hook := &webhook{service: service, names: []string{each.Name}}
		byService[service] = hook
		for _, pod := range snapshot.PodsIn(each.Namespace) {
			if pod.Serving() && each.ServedBy(pod) {
				hook.backends++
				byBackend[pod.UID] = append(byBackend[pod.UID], hook)
			}
		}
	}
	return byBackend
}

func lastWebhookBackends(t *nodeCheck) {
	leaving := map[*webhook][]precheck.Plan{}
	for _, plan := range t.exposed {
		for _, hook := range t.webhooks[plan.Pod.UID] {
			leaving[hook] = append(leaving[hook], plan)
		}
	}
	for hook, plans := range leaving {
		if len(plans) < hook.backends {
			continue
		}
		t.warn(v1.Finding{
			Reason: v1.FindingLastWebhookBackend, Subject: hook.service,
			Message: fmt.Sprintf("Service %s has its last Ready %s here and serves the fail-closed %s %s: while it is down, the API server refuses the requests that it checks",
				hook.service, text.Plural(len(plans), "backend", "backends"), text.Plural(len(hook.names), "webhook", "webhooks"), text.List(hook.names, 2)),
			Remedy: "start a backend on another node first",
		}, plans...)
	}
}
