//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// supervise stops git with SIGTERM, on which it removes its lock files.
func supervise(cmd *exec.Cmd, detached bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: detached}
	endWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error {
		if detached {
			return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		}
		return cmd.Process.Signal(syscall.SIGTERM)
	}
}
