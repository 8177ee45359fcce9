package git

import "syscall"

// endWithParent keeps the git of a killed sync from racing with the next sync.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
