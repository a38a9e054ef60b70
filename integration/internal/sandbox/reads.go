package sandbox

import (
	"net/url"
	"slices"
	"strings"
)

// A Read is a get, list or watch in the audit log, with what a Call leaves out: how much it asked for.
type Read struct {
	Verb, Resource, Namespace string
	// Query holds the selectors and the size of the page.
	Query url.Values
	// Pod is the one that the caller's token is bound to, if any.
	Pod string
	// Open is true of a watch that has not ended.
	Open bool
}

// IsUnpagedList is false of a list that asks for one name, which is a get in all but form.
func (r Read) IsUnpagedList() bool {
	return r.Verb == "list" && !r.Query.Has("limit") && !strings.HasPrefix(r.Query.Get("fieldSelector"), "metadata.name=")
}

type readEvent struct {
	AuditID, Stage, Verb, RequestURI string
	ObjectRef                        struct{ Resource, Namespace string }
	User                             struct {
		Username string
		Extra    map[string][]string
	}
}

// Reads returns one user's reads of resources, since the cluster started or was last reset.
func (c *Cluster) Reads(user string) (reads []Read, err error) {
	watches := map[string]int{}
	err = readAudit(c, func(event readEvent) error {
		if event.User.Username != user || event.ObjectRef.Resource == "" || !slices.Contains([]string{"get", "list", "watch"}, event.Verb) {
			return nil
		}
		if started, known := watches[event.AuditID]; known {
			reads[started].Open = false
			return nil
		}
		uri, err := url.ParseRequestURI(event.RequestURI)
		if err != nil {
			return err
		}
		read := Read{
			Verb: event.Verb, Resource: event.ObjectRef.Resource, Namespace: event.ObjectRef.Namespace, Query: uri.Query(),
			Pod:  strings.Join(event.User.Extra["authentication.kubernetes.io/pod-name"], ""),
			Open: event.Stage == "ResponseStarted",
		}
		if read.Open {
			watches[event.AuditID] = len(reads)
		}
		reads = append(reads, read)
		return nil
	})
	return reads, err
}
