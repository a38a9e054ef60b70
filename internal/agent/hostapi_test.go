package agent

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyARefusalThatLastsIsFinal(t *testing.T) {
	refusedAtFirst := func(times int) func() error {
		return func() error {
			if times--; times < 0 {
				return nil
			}
			return apierrors.NewForbidden(corev1.Resource("nodes"), "n1", errors.New("no"))
		}
	}
	synctest.Test(t, func(t *testing.T) {
		assert.NoError(t, persist(t.Context(), refusedAtFirst(10)))
		assert.ErrorContains(t, persist(t.Context(), refusedAtFirst(100)), `is the component "host" installed?`)
	})
}
