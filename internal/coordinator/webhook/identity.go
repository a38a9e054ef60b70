package webhook

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
)

const lifetime = 365 * 24 * time.Hour

// An identity is what the Secret holds: a certificate, its key, and the authority that signed only that certificate.
// The authority's own key is thrown away.
type identity struct {
	certificate tls.Certificate
	authority   *x509.Certificate
	// path is where the API server posts. It sends no client certificate by default, so this secret is all that tells
	// it from a pod that forges a review. It derives from the key, and so changes with it.
	path string
}

// newIdentityData returns the data of a Secret.
func newIdentityData(host string) (map[string][]byte, error) {
	chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
	return map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}, err
}

// readIdentity fails unless an API server that trusts the identity's authority would accept it now.
func readIdentity(data map[string][]byte, host string, now time.Time) (*identity, error) {
	key := data[corev1.TLSPrivateKeyKey]
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], key)
	if err != nil {
		return nil, err
	}
	authority, err := x509.ParseCertificate(pair.Certificate[len(pair.Certificate)-1])
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(authority)
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, CurrentTime: now}); err != nil {
		return nil, err
	}
	digest := sha256.Sum256(key)
	return &identity{certificate: pair, authority: authority, path: "/" + hex.EncodeToString(digest[:16])}, nil
}

func (i *identity) equal(other *identity) bool {
	return other != nil && i.certificate.Leaf.Equal(other.certificate.Leaf) && i.authority.Equal(other.authority) && i.path == other.path
}

// renewAt leaves a third of the certificate's life for a renewal that keeps failing.
func (i *identity) renewAt() time.Time {
	leaf := i.certificate.Leaf
	return leaf.NotAfter.Add(-leaf.NotAfter.Sub(leaf.NotBefore) / 3)
}

// A bundle is the authorities that the API server trusts.
type bundle []*x509.Certificate

// readBundle takes a garbled caBundle for an empty one.
func readBundle(caBundle []byte) bundle {
	authorities, err := cert.ParseCertsPEM(caBundle)
	if err != nil {
		return nil
	}
	return authorities
}

func (b bundle) trusts(i *identity) bool { return slices.ContainsFunc(b, i.authority.Equal) }

func (b bundle) encode() (caBundle []byte) {
	for _, authority := range b {
		caBundle = append(caBundle, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: authority.Raw})...)
	}
	return caBundle
}
