//go:build !linux

package worktree

// exchange leaves the move to a plain rename.
func exchange(string, string) bool { return false }
