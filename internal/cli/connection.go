package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	// Kubeconfigs that name an auth provider, such as oidc.
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/apiclock"
	"github.com/nodedrain/nodedrain/internal/version"
)

// firstContact is how long the API server has to answer at all.
const firstContact = 15 * time.Second

// connection is kubectl's connection flags, and what they resolve to.
type connection struct {
	flags *genericclioptions.ConfigFlags

	// contextName and server are set by connect.
	contextName, server string
	// clock is the API server's, from its first reply on.
	clock *apiclock.Clock
}

func newConnection() *connection {
	return &connection{flags: genericclioptions.NewConfigFlags(true).WithDeprecatedPasswordFlag(), clock: apiclock.New(time.Now())}
}

// open reads the kubeconfig, once: a change of current-context in another terminal cannot move a command
// that is under way to another cluster.
func (c *connection) open(ctx context.Context) (*kube.Client, error) {
	loader := c.flags.ToRawKubeConfigLoader()
	raw, _ := loader.RawConfig() // ClientConfig fails with the same error.
	config, err := loader.ClientConfig()
	// With no configuration at all, kubectl's loader falls back on localhost:8080.
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && *c.flags.APIServer == "" &&
		cmp.Or(*c.flags.Context, *c.flags.ClusterName, raw.CurrentContext) == "" {
		return nil, &exitError{code: exitUnreachable, message: "no cluster is configured: set KUBECONFIG, or give --kubeconfig"}
	}
	if err != nil {
		return nil, &exitError{code: exitUnreachable, message: "cannot use the kubeconfig: " + err.Error()}
	}
	c.contextName, c.server = cmp.Or(*c.flags.Context, raw.CurrentContext), config.Host
	config.UserAgent, config.QPS, config.WarningHandlerWithContext = "kubectl-nodedrain/"+version.String(), -1, rest.NoWarnings{}
	config.Wrap(c.clock.Wrap)

	client, err := kube.New(config)
	if err != nil {
		return nil, unreadable(err)
	}
	ctx, cancel := context.WithTimeout(ctx, firstContact)
	defer cancel()
	if err := client.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Error(); err != nil {
		return nil, &exitError{code: exitUnreachable, message: fmt.Sprintf("cannot reach %s: %v", c, err)}
	}
	return client, nil
}

// String names the cluster for people.
func (c *connection) String() string {
	if c.contextName == "" {
		return "the cluster at " + c.server
	}
	return fmt.Sprintf("context %s (%s)", c.contextName, c.server)
}

// pin makes a kubectl command go to this very cluster, wherever and whenever it is pasted. Credentials
// are left out. The flags go last, since kubectl takes none before a plugin's name.
func (c *connection) pin(command string) string {
	if strings.HasPrefix(command, "make ") && c.contextName != "" {
		return command + " KUBE_CONTEXT=" + shellescape.Quote(c.contextName)
	}
	for _, flag := range [][2]string{
		{"kubeconfig", *c.flags.KubeConfig},
		{"context", c.contextName},
		{"cluster", *c.flags.ClusterName},
		{"user", *c.flags.AuthInfoName},
		{"server", *c.flags.APIServer},
		{"as", *c.flags.Impersonate},
	} {
		if flag[1] != "" && strings.HasPrefix(command, "kubectl ") {
			command += " --" + flag[0] + "=" + shellescape.Quote(flag[1])
		}
	}
	return command
}
