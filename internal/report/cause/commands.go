package cause

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Commands holds the commands that settle one file. Each is safe to print, and to paste into a shell.
type Commands struct{ Record, GiveUp, KeepOurs, TakeTheirs string }

// CommandsFor returns the commands for a path.
func CommandsFor(path string) Commands {
	var s Subject
	return Commands{s.record(path), s.giveUp(path), s.ours(path), s.theirs(path)}
}

func (s Subject) argument(path string) string {
	if path == s.Path && s.Placeholder != "" {
		return s.Placeholder
	}
	return quote.LogArgument(path)
}

func (s Subject) record(path string) string     { return "driftgate record " + s.argument(path) }
func (s Subject) giveUp(path string) string     { return s.record(path) + " --kind mirror" }
func (s Subject) ours(path string) string       { return "driftgate sync --ours " + s.argument(path) }
func (s Subject) theirs(path string) string     { return "driftgate sync --theirs " + s.argument(path) }
func (s Subject) chooseSide(path string) string { return s.ours(path) + ", or --theirs" }

// accept is the command that takes the subject as it is on disk.
func (s Subject) accept() string {
	if s.Pick != "" {
		return s.record(s.Path) + " --add-reason " + quote.Shell(s.Pick)
	}
	return s.record(s.Path)
}

// unlessPick replaces advice that would move the pin, or that only a sync can follow.
func (s Subject) unlessPick(advice string) string {
	if s.Pick != "" {
		return "apply it by hand, then " + s.accept()
	}
	return advice
}

func (s Subject) resolve() string        { return "resolve the markers, then " + s.accept() }
func (s Subject) passOver() string       { return s.accept() + ` --reason "why not"` }
func (s Subject) syncOrPassOver() string { return "driftgate sync, or " + s.passOver() }

func (s Subject) carryByHand(how string) string {
	return s.unlessPick(how + "apply it by hand and run driftgate refresh, or " + s.passOver())
}

func (s Subject) takeThenEdit() string {
	return s.unlessPick("let them in with " + s.accept() + " and another sync, then delete them again if they must go; or keep our file with " + s.ours(s.Path))
}

func (s Subject) settle() string {
	return "resolve it, git add " + s.argument(s.Path) + ", and run driftgate sync --continue"
}

func (s Subject) generate() string {
	return "driftgate sync in a checkout runs its generator; if you have run that yourself, " + s.record(s.Path)
}

func (s Subject) restoreOrName() string {
	return "restore it from git, or accept that by name: " + s.accept() + ` --reason "why"`
}

func restoreOr(giveUp string) string { return "restore it from git, or drop it with " + giveUp }

func mapTable(from, to string) string {
	return fmt.Sprintf("an [[upstream.map]] with from = %s and to = %s", quote.Always(cmp.Or(from, ".")), quote.Always(cmp.Or(to, ".")))
}

func flag(name, value string) string {
	if value == "" {
		return ""
	}
	return " --" + name + " " + quote.LogArgument(value)
}

// SettleFirst refuses to pass a conflict on as if it were our patch.
func SettleFirst(path string) error {
	return fmt.Errorf("%s is a conflict that nobody has resolved; resolve it first, or undo it with driftgate sync --abort", quote.Path(path))
}
