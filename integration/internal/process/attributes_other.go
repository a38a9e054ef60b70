//go:build !linux

package process

import "syscall"

// Only Linux can end a child with its parent. Elsewhere the child stays in the
// parent's process group, so that at least Ctrl-C reaches it.
func childAttributes() *syscall.SysProcAttr { return nil }
