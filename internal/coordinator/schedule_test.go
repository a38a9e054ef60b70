package coordinator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodedrain/nodedrain/internal/drain/admission"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestAGrantIsTakenBackBeforeItsSlotIsDropped(t *testing.T) {
	var v verdicts
	drains := []*v1.NodeDrain{{ObjectMeta: metav1.ObjectMeta{Name: "dropped"}}, {ObjectMeta: metav1.ObjectMeta{Name: "kept"}}}
	v.publish(map[string]admission.Verdict{"dropped": {Granted: true}, "kept": {Granted: true}})
	earlier := v.on(drains)
	v.revoke([]string{"dropped"})
	assert.Equal(t, map[string]admission.Verdict{"kept": {Granted: true}}, v.on(drains))
	assert.Len(t, earlier, 2, "a pass may be reading those")
}
