package rollexec

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

const errSharingViolation = syscall.Errno(32)

func shellCommand(ctx context.Context, command string, lock *os.File) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("COMSPEC"), "cmd.exe"), "/C", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(lock.Fd())}}
	return cmd
}

// openLocked shares the file for nothing but its removal, which makes every handle to it a lock.
func openLocked(path string) (*os.File, error) {
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, syscall.FILE_SHARE_DELETE, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errSharingViolation) {
		return nil, errLocked
	}
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(handle), path)
	if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func run(_ context.Context, cmd *exec.Cmd) error { return cmd.Run() }
