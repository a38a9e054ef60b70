package sandbox

import (
	"context"
	"path/filepath"
)

// AdmitLikeGKE has the API server refuse pods of a critical priority class, unless a quota in their namespace names
// that class. It takes a restart, so the cluster cannot be Reset afterwards.
func (c *Cluster) AdmitLikeGKE(ctx context.Context) error {
	return c.restartAPIServer(ctx, func() {}, "--admission-control-config-file=gke-admission.yaml")
}

// AdmitLikeOpenShift installs a policy that refuses the pods that OpenShift's restricted-v2 does. The API server
// takes a moment to load it.
func (c *Cluster) AdmitLikeOpenShift(ctx context.Context) error {
	_, err := c.Kubectl(ctx, "apply", "--filename="+filepath.Join(c.Dir, "openshift-admission.yaml"))
	return err
}
