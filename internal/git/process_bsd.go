//go:build unix && !linux

package git

import "syscall"

// endWithParent has no portable equivalent here: an orphaned git finishes its step.
func endWithParent(*syscall.SysProcAttr) {}
