// Package connection is the plugin's connection to one cluster: kubectl's flags, the client, and what is installed there.
package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // for kubeconfigs that name an auth provider, such as oidc
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/kube/apiclock"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/version"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// ContactTimeout is how long the API server has to answer at all.
const ContactTimeout = 15 * time.Second

// Connection is kubectl's connection flags, and what they resolve to.
type Connection struct {
	Flags *genericclioptions.ConfigFlags

	// Client, ContextName and server are set by Open.
	*kube.Client
	ContextName, server string
	// Clock is the API server's, from its first reply on.
	Clock *apiclock.Clock
	// user caches the answer of WhoAmI.
	user string
}

// New returns a Connection that is not open yet.
func New() *Connection {
	return &Connection{Flags: genericclioptions.NewConfigFlags(true).WithDeprecatedPasswordFlag(), Clock: apiclock.New(time.Now())}
}

// Open reads the kubeconfig, once: a change of current-context in another terminal cannot move a command
// that is under way to another cluster.
func (c *Connection) Open(ctx context.Context) error {
	loader := c.Flags.ToRawKubeConfigLoader()
	raw, _ := loader.RawConfig() // ClientConfig fails with the same error.
	config, err := loader.ClientConfig()
	// With no configuration at all, kubectl's loader falls back on localhost:8080.
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && *c.Flags.APIServer == "" &&
		cmp.Or(*c.Flags.Context, *c.Flags.ClusterName, raw.CurrentContext) == "" {
		return exit.Errorf(exit.Unreachable, "no cluster is configured: set KUBECONFIG, or give --kubeconfig")
	}
	if err != nil {
		return exit.Errorf(exit.Unreachable, "cannot use the kubeconfig: %v", err)
	}
	c.ContextName, c.server = cmp.Or(*c.Flags.Context, raw.CurrentContext), config.Host
	config.UserAgent, config.QPS, config.WarningHandlerWithContext = "kubectl-nodedrain/"+version.String(), -1, rest.NoWarnings{}
	config.Wrap(c.Clock.Wrap)

	if c.Client, err = kube.New(config); err != nil {
		return exit.Unreadable(err)
	}
	ctx, cancel := context.WithTimeout(ctx, ContactTimeout)
	defer cancel()
	if err := c.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Error(); err != nil {
		return exit.Errorf(exit.Unreachable, "cannot reach %s: %v", c, err)
	}
	return nil
}

// String names the cluster for people.
func (c *Connection) String() string {
	if c.ContextName == "" {
		return "the cluster at " + c.server
	}
	return fmt.Sprintf("context %s (%s)", c.ContextName, c.server)
}

// Pin makes a kubectl command go to this very cluster, wherever and whenever it is pasted. Credentials
// are left out. The flags go last, since kubectl takes none before a plugin's name.
func (c *Connection) Pin(command string) string {
	if strings.HasPrefix(command, "make ") && c.ContextName != "" {
		return command + " KUBE_CONTEXT=" + shellescape.Quote(c.ContextName)
	}
	for _, flag := range [][2]string{
		{"kubeconfig", *c.Flags.KubeConfig},
		{"context", c.ContextName},
		{"cluster", *c.Flags.ClusterName},
		{"user", *c.Flags.AuthInfoName},
		{"server", *c.Flags.APIServer},
		{"as", *c.Flags.Impersonate},
	} {
		if flag[1] != "" && strings.HasPrefix(command, "kubectl ") {
			command += " --" + flag[0] + "=" + shellescape.Quote(flag[1])
		}
	}
	return command
}

// WhoAmI returns the user's name as the API server sees it, or is empty if that cannot be asked. A change is then
// recorded under its field manager.
func (c *Connection) WhoAmI(ctx context.Context) string {
	if c.user == "" {
		if review, err := c.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}); err == nil {
			c.user = review.Status.UserInfo.Username
		}
	}
	return c.user
}

// Namespace is where to look for the installation first. The context's own namespace is ignored: it is for the user's workloads.
func (c *Connection) Namespace() string { return cmp.Or(*c.Flags.Namespace, names.DefaultNamespace) }

// FindLeader returns the coordinator that is at work, or installation.ErrNoLeader.
func (c *Connection) FindLeader(ctx context.Context) (installation.Leader, error) {
	return installation.FindLeader(ctx, c.Client, c.Namespace())
}

// NeedInstalled fails, and says how to install, where the cluster does not have our resources.
func (c *Connection) NeedInstalled(ctx context.Context) error {
	_, err := installation.Resources(ctx, c.Client)
	if errors.Is(err, installation.ErrNotInstalled) {
		return fmt.Errorf("%w in %s, so there is no coordinator. check and explain work without one. To install it, from a clone: %s",
			err, c, c.Pin(installation.InstallCommand))
	}
	return exit.Unreadable(err)
}

// NeedLeader fails where no coordinator runs. It passes a user who may not read the Lease, who finds out
// later, when nothing happens.
func (c *Connection) NeedLeader(ctx context.Context) error {
	_, err := c.FindLeader(ctx)
	switch {
	case errors.Is(err, installation.ErrNoLeader):
		return c.NoLeader()
	case apierrors.IsForbidden(err):
		return nil
	default:
		return exit.Unreadable(err)
	}
}

// NoLeader returns installation.ErrNoLeader, with what to do about it.
func (c *Connection) NoLeader() error {
	return fmt.Errorf("%w in %s. To see why: %s. To install one, from a clone: %s",
		installation.ErrNoLeader, c, c.Pin("kubectl nodedrain doctor"), c.Pin(installation.InstallCommand))
}

// ReadOwn returns a snapshot of the pools, requests and drains, and of any other sources.
func (c *Connection) ReadOwn(ctx context.Context, others ...watch.Source) (cluster.Snapshot, error) {
	snapshot, err := watch.Read(ctx, append(others, watch.Pools(c.Client), watch.Requests(c.Client), watch.Drains(c.Client))...)
	return snapshot, exit.Unreadable(err)
}

// ReadInstalled is NeedInstalled and ReadOwn.
func (c *Connection) ReadInstalled(ctx context.Context, others ...watch.Source) (cluster.Snapshot, error) {
	if err := c.NeedInstalled(ctx); err != nil {
		return cluster.Snapshot{}, err
	}
	return c.ReadOwn(ctx, others...)
}
