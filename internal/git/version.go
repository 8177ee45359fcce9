package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"
)

// oldestGit is the first release that takes settings from the environment. An
// older one would pass over them in silence, and they hold our safeguards.
var oldestGit = []int{2, 31}

var errOldGit = errors.New("the git on PATH is too old")

// needRecentGit refuses a git that is too old. It asks once for each process.
var needRecentGit = sync.OnceValue(func() error {
	out, _ := exec.CommandContext(context.Background(), "git", "version").Output() // The command itself reports a git that cannot run.
	return refuseOldGit(string(out))
})

// refuseOldGit reads the output of git version. One that it cannot read gets the benefit of the doubt.
func refuseOldGit(output string) error {
	var major, minor int
	read, _ := fmt.Sscanf(output, "git version %d.%d", &major, &minor)
	if read < 2 || slices.Compare([]int{major, minor}, oldestGit) >= 0 {
		return nil
	}
	return fmt.Errorf("%w: it is %d.%d, and driftgate needs git %d.%d or later; install a newer one", errOldGit, major, minor, oldestGit[0], oldestGit[1])
}
