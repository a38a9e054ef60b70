package promises

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
)

func TestAPatchWithNoReplyIsTheCoordinatorsUnlessAnotherMadeThatVersion(t *testing.T) {
	record := Record{Calls: []sandbox.Call{
		{User: sandbox.CoordinatorUser, Verb: "patch", Body: []byte(`{"metadata": {"resourceVersion": "1"}}`)},
		{User: sandbox.CoordinatorUser, Verb: "patch", Body: []byte(`{"metadata": {"resourceVersion": "2"}}`)},
		{User: "kubelet", Verb: "patch", ResourceVersion: "3"},
	}}
	for _, version := range []string{"1", "2", "3", "4"} {
		record.Changes = append(record.Changes, Change{Object: &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1", ResourceVersion: version}}})
	}
	assert.Equal(t, map[string]bool{"2": true, "3": false}, gather(record).byCoordinator)
}
