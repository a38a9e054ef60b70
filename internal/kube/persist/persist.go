// Package persist repeats a call until the API server has answered it. An update's outcome must not be lost
// to an outage, and that of a control-plane node may well cause one.
package persist

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

// forbiddenTimeout is how long a right has to be missing for that to be believed. An API server that has
// just started forbids everything, until it has read the roles.
const forbiddenTimeout = 30 * time.Second

// Call returns once call succeeds or is refused for good, or with an error of which isFinal is true.
func Call(ctx context.Context, call func() error, isFinal func(error) bool) error {
	allowedAt := time.Now()
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(context.Context) (bool, error) {
		err := call()
		if !apierrors.IsForbidden(err) {
			allowedAt = time.Now()
		}
		if err == nil || apierrors.IsInvalid(err) || isFinal(err) || time.Since(allowedAt) >= forbiddenTimeout {
			return true, err
		}
		return false, nil
	})
}
