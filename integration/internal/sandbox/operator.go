package sandbox

import (
	"context"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const operator = "operator"

// OperatorUser may do all that the administrator may. Unlike the administrator's, its reads are in the audit log.
const OperatorUser = "system:serviceaccount:" + metav1.NamespaceSystem + ":" + operator

// AddOperator creates OperatorUser, and returns the path of its kubeconfig.
func (c *Cluster) AddOperator(ctx context.Context) (kubeconfig string, err error) {
	err = c.Provide(ctx,
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: operator},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: OperatorUser}},
		},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: operator}},
	)
	if err != nil {
		return "", err
	}
	request, err := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceSystem).CreateToken(ctx, operator, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	kubeconfig = filepath.Join(c.Dir, operator+".kubeconfig")
	return kubeconfig, c.WriteKubeconfig(kubeconfig, request.Status.Token)
}
