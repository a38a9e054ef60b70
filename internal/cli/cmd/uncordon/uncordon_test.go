package uncordon

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/kube"
	"github.com/nodedrain/nodedrain/internal/testutil"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestUncordonLiftsOnlyOurTaint(t *testing.T) {
	tainted := func(value, marked string) testutil.NodeBuilder {
		node := testutil.Node("n1").Taint(v1.RetiringTaint).Taint("gpu").Annotate(nodestate.Annotation, marked)
		node.Spec.Taints[0].Value = value
		return node
	}
	for rule, c := range map[string]struct {
		node testutil.NodeBuilder
		want any
	}{
		"ours":                          {tainted("", `{"tainted":true}`), []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}},
		"one that was there before":     {tainted("", `{}`), nil},
		"the group's, in place of ours": {tainted("true", `{"tainted":true}`), nil},
	} {
		change, _ := backInService(testutil.Cluster(t, c.node).Node("n1"))
		assert.Equal(t, c.want, change["spec"].(kube.Fields)["taints"], rule)
	}
}
