package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Exchange is one request, and the means to answer it.
type Exchange struct {
	Request

	upstream httputil.ReverseProxy
	writer   http.ResponseWriter
	incoming *http.Request
	body     []byte
	answered bool
}

func newExchange(upstream httputil.ReverseProxy, w http.ResponseWriter, r *http.Request) (*Exchange, error) {
	request, body, err := parse(r)
	return &Exchange{Request: request, upstream: upstream, writer: w, incoming: r, body: body}, err
}

func (x *Exchange) outgoing(ctx context.Context) *http.Request {
	out := x.incoming.WithContext(ctx)
	out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(x.body)), int64(len(x.body))
	return out
}

// Deliver takes a request other than a watch to the API server, even if its client has given up on it.
// The client hears nothing yet.
func (x *Exchange) Deliver() (reply *httptest.ResponseRecorder) {
	reply = httptest.NewRecorder()
	x.upstream.ServeHTTP(reply, x.outgoing(context.WithoutCancel(x.incoming.Context())))
	return reply
}

// Answer gives the client a reply.
func (x *Exchange) Answer(reply *httptest.ResponseRecorder) {
	x.answered = true
	maps.Copy(x.writer.Header(), reply.Header())
	x.writer.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(x.writer) // the client may be gone
}

// Break ends the request with no reply. It does not return.
func (x *Exchange) Break() { panic(http.ErrAbortHandler) }

// Refuse answers with an error, as the API server would.
func (x *Exchange) Refuse(code int) {
	status := apierrors.NewGenericServerResponse(code, x.incoming.Method, schema.GroupResource{}, "", "injected", 0, false).Status()
	if code == http.StatusTooManyRequests {
		x.writer.Header().Set("Retry-After", "1")
	}
	x.send(code, withKind(status))
}

// Expire answers a watch with 410 Gone, which the API server sends inside the stream.
func (x *Exchange) Expire() {
	x.send(http.StatusOK, map[string]any{"type": "ERROR", "object": withKind(apierrors.NewResourceExpired("too old resource version").Status())})
}

func withKind(status metav1.Status) metav1.Status {
	status.APIVersion, status.Kind = "v1", "Status"
	return status
}

func (x *Exchange) send(code int, body any) {
	x.answered = true
	x.writer.Header().Set("Content-Type", runtime.ContentTypeJSON)
	x.writer.WriteHeader(code)
	_ = json.NewEncoder(x.writer).Encode(body) // the client may be gone
}
