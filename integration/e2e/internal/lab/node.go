//go:build linux

package lab

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
)

// HostRoot is where a node has its stand-in for a host's root: the only directory of the machine that it can write to.
const HostRoot = "/run/host-root"

//go:embed configuration
var configuration embed.FS

// Equipment is what every node is made of.
type Equipment struct {
	// Kubelet and Plugins are from programs.Kubelet, and RuntimePath from programs.ContainerRuntime.
	Kubelet, Plugins, RuntimePath string
	Kubeconfig                    string
	// Registry is the host and port of one that speaks plain HTTP.
	Registry string
	// Archive is an image's tarball, which is imported at every boot. It holds SandboxImage.
	Archive, SandboxImage string
}

// nodeSpec is what a node's process, and its configuration files, are told.
type nodeSpec struct {
	Equipment

	Name, Dir string
	Subnet    subnet
}

func (s nodeSpec) IP() string   { return s.Subnet.node().IP.String() }
func (s nodeSpec) Pods() string { return s.Subnet.pods().String() }

// A Node is a kubelet and its containerd. Only its stand-in for a host's root outlasts PowerOff.
type Node struct {
	spec    nodeSpec
	lab     Lab
	process *os.Process
	ended   chan struct{}
}

// Nodes returns nodes that have yet to boot.
func (l Lab) Nodes(equipment Equipment, names ...string) ([]*Node, error) {
	var nodes []*Node
	for i, name := range names {
		n := &Node{lab: l, spec: nodeSpec{Equipment: equipment, Name: name, Dir: filepath.Join(l.Dir, name), Subnet: subnet(i + 1)}}
		if err := errors.Join(os.MkdirAll(n.Root(), 0o750), n.spec.configure()); err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func (s nodeSpec) configure() error {
	templates, err := template.ParseFS(configuration, "configuration/*")
	if err != nil {
		return err
	}
	for name, path := range map[string]string{
		"containerd.toml": ".", "kubelet.yaml": ".", "pods.conflist": "cni", "hosts.toml": filepath.Join("registries", s.Registry),
	} {
		var content strings.Builder
		dir := filepath.Join(s.Dir, path)
		if err := errors.Join(templates.ExecuteTemplate(&content, name, s), os.MkdirAll(dir, 0o750)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content.String()), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Name is that of the Node object.
func (n *Node) Name() string { return n.spec.Name }

// Root is the directory that the node has at HostRoot.
func (n *Node) Root() string { return n.spec.root() }

func (s nodeSpec) root() string { return filepath.Join(s.Dir, "root") }

// Log is the file that the kubelet and containerd write to.
func (n *Node) Log() string { return filepath.Join(n.spec.Dir, "log") }

// Boot starts the node, with a new boot ID and no containers.
func (n *Node) Boot() error {
	spec, err := json.Marshal(n.spec)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(n.Log(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Dir: n.spec.Dir, Stdout: log, Stderr: log,
		Env: []string{
			labVariable + "=" + n.lab.Dir, nodeVariable + "=" + string(spec),
			"PATH=" + n.spec.RuntimePath + ":/usr/sbin:/usr/bin:/sbin:/bin", "TMPDIR=/run",
		},
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: namespaces},
	}
	// The node waits for the end of its input, which tells it that it has its network.
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	defer input.Close()
	if err := cmd.Start(); err != nil {
		return err
	}
	n.process, n.ended = cmd.Process, make(chan struct{})
	go func() {
		_ = cmd.Wait() // its log says why
		close(n.ended)
	}()
	return plugIn(cmd.Process.Pid, n.spec.Subnet)
}

// PowerOff ends every process of the node, without warning.
func (n *Node) PowerOff() {
	_ = n.process.Kill() // fails only if it has already ended
	<-n.ended
}

// Err returns an error if the node is not running.
func (n *Node) Err() error {
	select {
	case <-n.ended:
		return fmt.Errorf("node %s has stopped", n.Name())
	default:
		return nil
	}
}
