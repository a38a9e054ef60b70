package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
)

// A Daemon describes the process of one pod.
type Daemon struct {
	// Name is sandbox.Coordinator or sandbox.Agent.
	Name      string
	Pod, Node string
	// Address is where it listens. It changes with a restart.
	Address string
	// WebhookAddress is where a coordinator serves the webhook, if it does. It changes too.
	WebhookAddress string
	// Log is the path of its output, across restarts.
	Log     string
	Running bool
}

// Get fetches a path such as /metrics, and fails unless the answer is 200.
func (d Daemon) Get(ctx context.Context, path string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+d.Address+path, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s with %s: %s", d.Pod, path, response.Status, body)
	}
	return string(body), err
}

// Lines returns all that the daemon has logged.
func (d Daemon) Lines() ([]string, error) {
	log, err := os.ReadFile(d.Log)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // it never started
	}
	return slices.Collect(strings.Lines(string(log))), err
}
