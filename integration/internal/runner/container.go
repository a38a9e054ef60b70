package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/integration/internal/process"
	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

// A container is one pod's process, across its restarts.
type container struct {
	Daemon

	spec      *corev1.Pod
	dir       string
	process   *process.Process // nil while it is down
	stopped   chan error       // non-nil between SIGTERM and reap
	notBefore time.Time
}

func newContainer(pod *corev1.Pod, root string) *container {
	dir := filepath.Join(root, pod.Name)
	return &container{spec: pod, dir: dir, Daemon: Daemon{
		Name: pod.Spec.ServiceAccountName,
		Pod:  pod.Name,
		Node: pod.Spec.NodeName,
		Log:  filepath.Join(dir, "log"),
	}}
}

func (c *container) start(ctx context.Context, cluster *sandbox.Cluster, options Options) error {
	token, err := cluster.PodToken(ctx, c.spec)
	if apierrors.IsNotFound(err) {
		return nil // the pod has just been deleted
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	kubeconfig := filepath.Join(c.dir, "kubeconfig")
	server := cluster.Config.Host
	if options.Server != nil {
		server = options.Server(c.Daemon)
	}
	if err := cluster.WriteKubeconfigVia(server, kubeconfig, token); err != nil {
		return err
	}
	port, err := process.FreePort(ctx)
	if err != nil {
		return err
	}
	c.Address = fmt.Sprintf("127.0.0.1:%d", port)

	command, env, err := commandLine(c.spec)
	if err != nil {
		return err
	}
	// Of a flag that is given twice, the last counts. The pod's own address would be on every interface.
	local := []string{"--kubeconfig=" + kubeconfig, "--listen=" + c.Address}
	hasFlag := slices.ContainsFunc(command, func(word string) bool { return strings.HasPrefix(word, "--webhook-listen") })
	if hasFlag || options.Webhook && c.Name == sandbox.Coordinator {
		if port, err = process.FreePort(ctx); err != nil {
			return err
		}
		c.WebhookAddress = fmt.Sprintf("127.0.0.1:%d", port)
		local = append(local, "--webhook-listen="+c.WebhookAddress)
	}
	c.process, err = process.Start(process.Spec{
		Path: filepath.Join(options.Binaries, command[0]),
		Args: slices.Concat(command[1:], local, options.Flags[c.Name]),
		Env:  env,
		Dir:  c.dir,
		Log:  c.Log,
	})
	return err
}

// commandLine resolves the first container's environment, and its $(VARIABLE) references.
func commandLine(pod *corev1.Pod) (command, env []string, err error) {
	fields := map[string]string{
		"metadata.name":      pod.Name,
		"metadata.namespace": pod.Namespace,
		"spec.nodeName":      pod.Spec.NodeName,
	}
	spec := pod.Spec.Containers[0]
	var references []string
	for _, variable := range spec.Env {
		value := variable.Value
		if from := variable.ValueFrom; from != nil {
			if from.FieldRef == nil || fields[from.FieldRef.FieldPath] == "" {
				return nil, nil, fmt.Errorf("the runner cannot resolve the variable %s", variable.Name)
			}
			value = fields[from.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+value)
		references = append(references, "$("+variable.Name+")", value)
	}
	expand := strings.NewReplacer(references...)
	for _, word := range slices.Concat(spec.Command, spec.Args) {
		command = append(command, expand.Replace(word))
	}
	// The component "host" gives the agent the real one, and this is no container.
	if slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, "-reboot-command") }) {
		return nil, nil, errors.New("the runner refuses a pod with --reboot-command, which would reboot this machine")
	}
	return command, env, nil
}

// terminate sends SIGTERM. reap collects the outcome.
func (c *container) terminate() {
	if c.process == nil || c.stopped != nil {
		return
	}
	running, stopped := c.process, make(chan error, 1)
	grace := time.Duration(*c.spec.Spec.TerminationGracePeriodSeconds) * time.Second
	go func() { stopped <- running.Stop(grace) }()
	c.stopped = stopped
}

func (c *container) kill() {
	if c.process != nil {
		c.process.Kill()
		c.process, c.stopped = nil, nil
	}
}

// reap takes note of a process that has ended, and returns an error unless that
// was asked for and clean. It reports busy while a process is shutting down.
func (c *container) reap() (busy bool, err error) {
	switch {
	case c.stopped != nil:
		select {
		case err := <-c.stopped:
			c.process, c.stopped = nil, nil
			// A process that is only just starting has no signal handler yet.
			if err != nil && !process.Terminated(err) {
				return false, fmt.Errorf("did not stop cleanly: %w\n%s", err, process.Tail(c.Log, 20))
			}
		default:
			return true, nil
		}
	case c.process != nil:
		if err := c.process.Exited(); err != nil {
			c.process = nil
			return false, err
		}
	}
	return false, nil
}

func (c *container) fault(err error) error {
	return fmt.Errorf("%s on %s: %w", c.Pod, c.Node, err)
}
