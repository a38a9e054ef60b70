package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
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

// Reads returns one user's reads of resources, since the cluster started or was last reset.
func (c *Cluster) Reads(user string) ([]Read, error) {
	log, err := os.Open(filepath.Join(c.Dir, auditLog))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if _, err := log.Seek(c.auditStart, io.SeekStart); err != nil {
		return nil, err
	}

	var reads []Read
	watches := map[string]int{}
	for decoder := json.NewDecoder(log); ; {
		var event struct {
			AuditID, Stage, Verb, RequestURI string
			ObjectRef                        struct{ Resource, Namespace string }
			User                             struct {
				Username string
				Extra    map[string][]string
			}
		}
		switch err := decoder.Decode(&event); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF): // the last line may be half written
			return reads, nil
		case err != nil:
			return nil, err
		case event.User.Username != user, event.ObjectRef.Resource == "":
			continue
		case event.Verb != "get" && event.Verb != "list" && event.Verb != "watch":
			continue
		}
		if started, known := watches[event.AuditID]; known {
			reads[started].Open = false
			continue
		}
		uri, err := url.ParseRequestURI(event.RequestURI)
		if err != nil {
			return nil, err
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
	}
}
