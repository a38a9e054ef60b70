package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/cli/installation"
	"github.com/nodedrain/nodedrain/internal/kube/watch"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/pkg/cluster"
)

// namespace is where to look for the installation first. A context's own namespace is for its workloads.
func (s *session) namespace() string {
	return cmp.Or(*s.connection.flags.Namespace, names.DefaultNamespace)
}

// needInstalled fails, and says how to install, where the cluster does not have our resources.
func (s *session) needInstalled(ctx context.Context) error {
	_, err := installation.Resources(ctx, s.client)
	if errors.Is(err, installation.ErrNotInstalled) {
		return fmt.Errorf("%w in %s, so there is no coordinator. check and explain work without one. To install it, from a clone: %s",
			err, s.connection, s.connection.pin(installation.InstallCommand))
	}
	return unreadable(err)
}

// needLeader fails where no coordinator runs. Someone who may not read its Lease finds out later, when
// nothing happens.
func (s *session) needLeader(ctx context.Context) error {
	_, err := installation.FindLeader(ctx, s.client, s.namespace())
	switch {
	case errors.Is(err, installation.ErrNoLeader):
		return s.noLeader()
	case apierrors.IsForbidden(err):
		return nil
	default:
		return unreadable(err)
	}
}

func (s *session) noLeader() error {
	return fmt.Errorf("%w in %s. To see why: %s. To install one, from a clone: %s",
		installation.ErrNoLeader, s.connection, s.suggest("doctor"), s.connection.pin(installation.InstallCommand))
}

// readOwn returns a snapshot of the pools, requests and drains.
func (s *session) readOwn(ctx context.Context) (cluster.Snapshot, error) {
	snapshot, err := watch.Read(ctx, watch.Pools(s.client), watch.Requests(s.client), watch.Drains(s.client))
	return snapshot, unreadable(err)
}

// connectToInstallation is connect and readOwn, for the commands that are about existing drains.
func (s *session) connectToInstallation(ctx context.Context) (cluster.Snapshot, error) {
	if err := s.connect(ctx); err != nil {
		return cluster.Snapshot{}, err
	}
	if err := s.needInstalled(ctx); err != nil {
		return cluster.Snapshot{}, err
	}
	return s.readOwn(ctx)
}
