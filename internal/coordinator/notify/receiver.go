package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nicholas-fedor/shoutrrr"
	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	shoutrrrtypes "github.com/nicholas-fedor/shoutrrr/pkg/types"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxReceivers = 16
	sendTimeout  = 10 * time.Second
)

// receiver is one URL. That is a secret, and the errors of net/http and shoutrrr quote it, so none of them is passed on.
type receiver struct {
	address string
	line    int
	service string
	send    func(context.Context, Message) error
}

// readReceivers takes one URL a line. It skips blank lines and those that begin with #.
// It keeps those of the known receivers that are still there, since some services hold a session.
func readReceivers(path string, known []receiver) ([]receiver, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	}
	if err != nil {
		return nil, fmt.Errorf("--notify-url-file: %w", err)
	}
	var receivers []receiver
	for i, line := range strings.Split(string(content), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if len(receivers) == maxReceivers {
			return nil, fmt.Errorf("--notify-url-file has more than %d URLs", maxReceivers)
		}
		var each receiver
		if at := slices.IndexFunc(known, func(r receiver) bool { return r.address == line }); at >= 0 {
			each = known[at]
		} else if each, err = newReceiver(line); err != nil {
			return nil, fmt.Errorf("--notify-url-file, line %d: %w", i+1, err)
		}
		each.address, each.line = line, i+1
		receivers = append(receivers, each)
	}
	return receivers, nil
}

func newReceiver(address string) (receiver, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "" || parsed.Opaque != "" {
		return receiver{}, errors.New("it is not a URL")
	}
	// Most redirects would turn the POST into a GET, and its success would hide the loss.
	client := &http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it redirects") }}
	if parsed.Scheme == "http" || parsed.Scheme == "https" {
		if parsed.Host == "" {
			return receiver{}, errors.New("it names no host")
		}
		return receiver{service: parsed.Scheme, send: func(ctx context.Context, message Message) error { return post(ctx, client, address, message) }}, nil
	}
	connect := func() (*router.ServiceRouter, error) {
		return shoutrrr.CreateSenderWithOptions(shoutrrrtypes.SenderOptions{HTTPClient: client, Timeout: sendTimeout}, address)
	}
	// To set Matrix up is to log in. A server that is down is no mistake in the file, and a session can be revoked.
	logsIn := parsed.Scheme == "matrix"
	var sender atomic.Pointer[router.ServiceRouter]
	if !logsIn {
		made, err := connect()
		if err != nil {
			return receiver{}, errors.New("shoutrrr does not know its service, or a part of it is missing or malformed")
		}
		sender.Store(made)
	}
	return receiver{service: parsed.Scheme, send: func(_ context.Context, message Message) (err error) {
		current := sender.Load()
		if current == nil {
			if current, err = connect(); err != nil {
				return withoutURL(err)
			}
		}
		if err = errors.Join(current.Send(message.Text, nil)...); err != nil && logsIn {
			current = nil
		}
		sender.Store(current)
		return withoutURL(err)
	}}, nil
}

func post(ctx context.Context, client *http.Client, address string, message Message) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered with status %d", reply.StatusCode)
	}
	return nil
}

// withoutURL keeps only the kind of an error.
func withoutURL(err error) error {
	if err == nil {
		return nil
	}
	if _, is := errors.AsType[*net.DNSError](err); is {
		return errors.New("its host name does not resolve")
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return errors.New("its certificate is not trusted")
	}
	if failure, is := errors.AsType[net.Error](err); is && failure.Timeout() {
		return errors.New("it did not answer in time")
	}
	if _, is := errors.AsType[*net.OpError](err); is {
		return errors.New("it cannot be reached")
	}
	return errors.New("it did not accept the message")
}
