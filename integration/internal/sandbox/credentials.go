package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/nodedrain/nodedrain/internal/kube"
)

//go:embed *.yaml
var serverConfiguration embed.FS

// writeConfiguration writes every file that the servers read, and makes the clients.
func (c *Cluster) writeConfiguration(context.Context) error {
	servingCert, servingKey, err := cert.GenerateSelfSignedCertKey(c.host, nil, nil)
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.Config = &rest.Config{
		Host:            "https://" + net.JoinHostPort(c.host, c.port),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: servingCert},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}

	// Each server has a user of its own, so that the audit policy can leave it out.
	var tokens []byte
	for user, token := range map[string]string{
		"admin":                   c.Config.BearerToken,
		"kube-controller-manager": rand.Text(),
		"kube-scheduler":          rand.Text(),
		"kubelet":                 rand.Text(),
		"kwok":                    rand.Text(),
	} {
		tokens = fmt.Appendf(tokens, "%s,%[2]s,%[2]s,system:masters\n", token, user)
		if err := c.WriteKubeconfig(filepath.Join(c.Dir, user+".kubeconfig"), token); err != nil {
			return err
		}
	}
	for name, content := range map[string][]byte{
		"serving.crt": servingCert,
		"serving.key": servingKey,
		"signing.key": signingKey,
		"tokens.csv":  tokens,
	} {
		if err := os.WriteFile(filepath.Join(c.Dir, name), content, 0o600); err != nil {
			return err
		}
	}

	var typedErr, dynamicErr error
	c.Client, typedErr = kube.New(c.Config)
	c.dynamic, dynamicErr = dynamic.NewForConfig(c.Config)
	return errors.Join(typedErr, dynamicErr, os.CopyFS(c.Dir, serverConfiguration))
}

// KubeletKubeconfig returns the path of the kubeconfig that real kubelets share.
func (c *Cluster) KubeletKubeconfig() string { return filepath.Join(c.Dir, "kubelet.kubeconfig") }

// WriteKubeconfig writes a kubeconfig that reaches this cluster with a bearer token.
func (c *Cluster) WriteKubeconfig(path, token string) error {
	return c.WriteKubeconfigVia(c.Config.Host, path, token)
}

// ServingCertificate is what a proxy needs to stand for the API server.
func (c *Cluster) ServingCertificate() (tls.Certificate, error) {
	return tls.LoadX509KeyPair(filepath.Join(c.Dir, "serving.crt"), filepath.Join(c.Dir, "serving.key"))
}

// WriteKubeconfigVia is WriteKubeconfig with a proxy's address.
func (c *Cluster) WriteKubeconfigVia(server, path, token string) error {
	const name = "sandbox"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// PodToken returns a token bound to a pod, like the one that a kubelet mounts into it.
func (c *Cluster) PodToken(ctx context.Context, pod *corev1.Pod) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
		ExpirationSeconds: new(int64(30 * 24 * 60 * 60)), // nothing renews it
	}}
	request, err := c.Client.CoreV1().ServiceAccounts(pod.Namespace).CreateToken(ctx, pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("requesting a token for %s: %w", pod.Name, err)
	}
	return request.Status.Token, nil
}
