package operators_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/operators"
)

const source = `^[\w.-]+/[\w.-]+ [\w./-]+$`

func referenceTo(kindAndGroup string) []metav1.OwnerReference {
	kind, group, _ := strings.Cut(kindAndGroup, ".")
	return []metav1.OwnerReference{{APIVersion: path.Join(group, "v1"), Kind: kind}}
}

func labelled(label string) map[string]string {
	key, value, _ := strings.Cut(label, "=")
	return map[string]string{key: value}
}

func assertPatterns(t *testing.T, patterns []string) {
	for _, pattern := range patterns {
		_, err := path.Match(pattern, "")
		assert.NoError(t, err, pattern)
	}
}

func TestEveryPodEntryHasASourceAndTakesEffect(t *testing.T) {
	for _, project := range operators.Projects {
		for _, entry := range project.Pods {
			t.Run(project.Name+" "+entry.What, func(t *testing.T) {
				assert.Regexp(t, source, entry.Source)
				assert.True(t, len(entry.Owners) > 0 || entry.Label != "", "it would match every pod")
				assert.Contains(t, []operators.Lifetime{"", operators.AsService, operators.AsJob}, entry.Runs)
				assertPatterns(t, entry.Scratch)

				object := metav1.ObjectMeta{Labels: labelled(entry.Label)}
				if len(entry.Owners) > 0 {
					object.OwnerReferences = referenceTo(entry.Owners[0])
				}
				pod := operators.OfPod(&object)
				assert.Equal(t, []any{entry.Runs, entry.BoundToNode, entry.Workload}, []any{pod.Runs, pod.BoundToNode, pod.Workload})
				for _, pattern := range entry.Scratch {
					assert.True(t, pod.IsScratch(strings.ReplaceAll(pattern, "*", "1")), pattern)
				}
			})
		}
	}
}

func TestEveryBudgetEntryHasASourceAndIsFoundByEachOfItsSigns(t *testing.T) {
	for _, project := range operators.Projects {
		for _, entry := range project.Budgets {
			t.Run(project.Name+" "+entry.What, func(t *testing.T) {
				assert.Regexp(t, source, entry.Source)
				assertPatterns(t, entry.Names)
				var budgets []policyv1.PodDisruptionBudget
				for _, owner := range entry.Owners {
					budgets = append(budgets, policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{OwnerReferences: referenceTo(owner)}})
				}
				for _, name := range entry.Names {
					budgets = append(budgets, policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: strings.ReplaceAll(name, "*", "1")}})
				}
				for _, label := range entry.Selects {
					budgets = append(budgets, policyv1.PodDisruptionBudget{Spec: policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: labelled(label)}}})
				}
				assert.NotEmpty(t, budgets)
				for _, budget := range budgets {
					found, name := operators.OfBudget(&budget)
					assert.Equal(t, &entry, found)
					assert.Equal(t, project.Name, name)
				}
			})
		}
	}
}

func TestEveryGangEntryHasASourceAndAKindOfItsOwn(t *testing.T) {
	var kinds []string
	for _, project := range operators.Projects {
		if gang := project.Gang; gang != nil {
			assert.Regexp(t, source, gang.Source)
			assert.NotEqual(t, gang.SchedulingGroup, len(gang.NameLabels) > 0, "%s needs one way to name a gang", project.Name)
			assert.NotContains(t, kinds, gang.Kind)
			kinds = append(kinds, gang.Kind)
		}
	}
	assert.NotEmpty(t, kinds)
}

func TestAKindOfAnotherGroupIsNotKnown(t *testing.T) {
	for _, owner := range []string{"Cluster.example.com", "Cluster", "InstanceManager.longhorn.io.example.com", "Instance.longhorn.io"} {
		pod := operators.OfPod(&metav1.ObjectMeta{OwnerReferences: referenceTo(owner)})
		assert.Zero(t, pod, owner)
	}
}

// These take the place of a claim where someone has chosen ephemeral storage.
func TestNoDatabasesDataIsScratch(t *testing.T) {
	for _, project := range operators.Projects {
		if slices.Contains([]string{"KubeVirt", "Flux"}, project.Name) {
			continue
		}
		for _, entry := range project.Pods {
			for _, volume := range []string{"data", "data-0", "datadir", "pgdata", "persistence", "elasticsearch-data", "server-data", "prometheus-k8s-db"} {
				assert.False(t, slices.ContainsFunc(entry.Scratch, func(pattern string) bool {
					matched, _ := path.Match(pattern, volume)
					return matched
				}), "%s: %s", project.Name, volume)
			}
		}
	}
}
