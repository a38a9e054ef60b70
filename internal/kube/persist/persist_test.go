package persist_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/nodedrain/nodedrain/internal/kube/persist"
)

func TestWhichErrorsAreFinal(t *testing.T) {
	forbidden := apierrors.NewForbidden(corev1.Resource("nodes"), "n1", errors.New("no"))
	for rule, test := range map[string]struct {
		err   error
		times int
		final bool
	}{
		"not an outage, however long":   {errors.New("connection refused"), 1000, false},
		"not a refusal that passes":     {forbidden, 10, false},
		"a refusal that lasts":          {forbidden, 100, true},
		"an invalid write, at once":     {apierrors.NewInvalid(corev1.SchemeGroupVersion.WithKind("Node").GroupKind(), "n1", nil), 1, true},
		"what the caller says, at once": {apierrors.NewNotFound(corev1.Resource("nodes"), "n1"), 1, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := persist.Call(t.Context(), func() error {
				if test.times--; test.times < 0 {
					return nil
				}
				return test.err
			}, apierrors.IsNotFound)
			assert.Equal(t, test.final, errors.Is(err, test.err), rule)
		})
	}
}
