//go:build unix && !linux

package gitrepo

import "syscall"

// endWithParent has no portable equivalent here: an orphaned git finishes its step.
func endWithParent(*syscall.SysProcAttr) {}
