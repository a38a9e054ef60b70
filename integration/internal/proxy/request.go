package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// A Client is whoever was given one of the proxy's addresses.
type Client struct {
	// Name is sandbox.Coordinator, sandbox.Agent or one that a test makes up.
	Name      string
	Pod, Node string
}

// A Request is what a client asked for, in the terms of RBAC.
type Request struct {
	Client Client
	Verb   string
	// Resource includes the subresource, as in "pods/eviction".
	Resource, Name string
	Query          url.Values
	// Body is JSON, even if protobuf was sent.
	Body string
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool { return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) }

// A Match picks requests.
type Match func(Request) bool

// From matches the requests of every client of this name.
func From(name string) Match { return func(r Request) bool { return r.Client.Name == name } }

// Any matches every request.
func Any(Request) bool { return true }

// And narrows a match.
func (m Match) And(other Match) Match { return func(r Request) bool { return m(r) && other(r) } }

// To narrows a match to one verb and resource.
func (m Match) To(verb, resource string) Match {
	return m.And(func(r Request) bool { return r.Verb == verb && r.Resource == resource })
}

// Saying narrows a match to the requests with a text in their body.
func (m Match) Saying(text string) Match {
	return m.And(func(r Request) bool { return strings.Contains(r.Body, text) })
}

var verbs = map[string]string{
	http.MethodGet: "get", http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete",
}

// parse also takes the client out of the request's path.
func parse(r *http.Request) (request Request, body []byte, err error) {
	parts := strings.Split(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if len(parts) < 4 {
		return request, nil, fmt.Errorf("%s does not start with a client", r.URL.Path)
	}
	request = Request{
		Client: Client{Name: parts[0], Pod: strings.TrimPrefix(parts[1], "pod="), Node: strings.TrimPrefix(parts[2], "node=")},
		Verb:   verbs[r.Method],
		Query:  r.URL.Query(),
	}
	r.URL.Path, r.URL.RawPath = "/"+path.Join(parts[3:]...), ""
	request.Resource, request.Name = target(parts[3:])
	switch {
	case request.Query.Get("watch") == "true":
		request.Verb = "watch"
	case request.Verb == "get" && request.Resource != "" && request.Name == "":
		request.Verb = "list"
	}

	if body, err = io.ReadAll(r.Body); err != nil {
		return request, nil, err
	}
	request.Body, err = asJSON(body, r.Header.Get("Content-Type"))
	return request, body, err
}

// target reads /api/v1/... or /apis/GROUP/VERSION/...
func target(parts []string) (resource, name string) {
	group := 3
	if parts[0] == "api" {
		group = 2
	}
	parts = parts[min(group, len(parts)):]
	if len(parts) > 2 && parts[0] == "namespaces" {
		parts = parts[2:]
	}
	parts = append(parts, "", "", "")
	return path.Join(parts[0], parts[2]), parts[1]
}

func asJSON(body []byte, contentType string) (string, error) {
	if contentType != runtime.ContentTypeProtobuf {
		return string(bytes.TrimSpace(body)), nil
	}
	object, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), body)
	if err != nil {
		return "", err
	}
	body, err = json.Marshal(object)
	return string(body), err
}
