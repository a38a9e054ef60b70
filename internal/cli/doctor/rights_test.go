package doctor

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodedrain/nodedrain/internal/names"
)

// manifest is any role or binding.
type manifest struct {
	Kind     string
	Metadata metav1.ObjectMeta
	Rules    []rbacv1.PolicyRule
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject
}

func TestDoctorAsksForExactlyTheShippedRights(t *testing.T) {
	rules := map[string][]rbacv1.PolicyRule{}
	var bindings []manifest
	for _, file := range []string{"coordinator-rbac.yaml", "agent-rbac.yaml"} {
		content, err := os.ReadFile("../../../manifests/" + file)
		require.NoError(t, err)
		for document := range strings.SplitSeq(string(content), "\n---\n") {
			var m manifest
			require.NoError(t, yaml.Unmarshal([]byte(document), &m))
			if rules[m.Kind+m.Metadata.Name] = m.Rules; len(m.Subjects) > 0 {
				bindings = append(bindings, m)
			}
		}
	}
	var shipped []right
	for _, binding := range bindings {
		for _, rule := range rules[binding.RoleRef.Kind+binding.RoleRef.Name] {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					shipped = append(shipped,
						right{binding.Subjects[0].Name, verb, rule.APIGroups[0], resource, binding.Metadata.Namespace, strings.Join(rule.ResourceNames, ",")})
				}
			}
		}
	}
	assert.ElementsMatch(t, shipped, rightsIn(names.DefaultNamespace))
}
