package git

import "os/exec"

// supervise leaves the default, which kills git: Windows has no gentler signal.
func supervise(*exec.Cmd, bool) {}
