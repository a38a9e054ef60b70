package v1_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestSelectorCompile(t *testing.T) {
	compiled, err := (*v1.Selector)(nil).Compile()
	require.NoError(t, err)
	assert.True(t, compiled.Empty(), "no selector matches everything")

	selector := &v1.Selector{
		MatchLabels:      map[string]v1.LabelValue{"app": "web"},
		MatchExpressions: []v1.Requirement{{Key: "zone", Operator: metav1.LabelSelectorOpNotIn, Values: []v1.LabelValue{"a", "b"}}},
	}
	compiled, err = selector.Compile()
	require.NoError(t, err)
	assert.Equal(t, "app=web,zone notin (a,b)", compiled.String())

	selector.MatchExpressions[0].Values = nil
	_, err = selector.Compile()
	assert.Error(t, err)
}
