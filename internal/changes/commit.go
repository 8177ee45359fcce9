package changes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// sumUp judges a commit by the content of its files.
func sumUp(commit *history.Commit, parts []part) Commit {
	c := Commit{Commit: *commit}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.path, b.path) })
	for _, p := range parts {
		c.Files = append(c.Files, File{p.source, p.newest, p.path, findingOf(p.tally)})
	}
	if len(parts) == 0 {
		c.Content = Finding{State: Carried, Evidence: "it changes no file that we hold"}
	} else {
		c.Content = findingOf(total(parts))
		// One file that is in doubt is not outweighed by the lines of the others.
		if c.Content.State == Carried && slices.ContainsFunc(c.Files, func(f File) bool { return f.State == Unclear }) {
			c.Content.State, c.Content.Strong = Partly, false
		}
		c.Content.Evidence = describe(c.Files, c.Content.State)
	}
	if c.IsMerge() {
		c.Content.Evidence = "a merge, judged against its first parent: " + c.Content.Evidence
	}
	c.Finding = c.Content
	return c
}

func total(parts []part) (sum evidence.Tally) {
	for _, p := range parts {
		sum.Add(p.tally)
	}
	return sum
}

func findingOf(t evidence.Tally) Finding {
	states := [...]State{evidence.Unclear: Unclear, evidence.Absent: Open, evidence.Partly: Partly, evidence.Present: Carried}
	f := Finding{State: states[t.State()], Evidence: t.Why(), Strong: t.IsStrong(), Undone: t.IsUndone()}
	if t.IsAdapted() {
		f.State = Carried
	}
	return f
}

// describe quotes the file that best shows a commit's state, and for a mixed one a file of each kind.
func describe(files []File, state State) string {
	in := func(f File) string { return fmt.Sprintf("in %s, %s", quote.Path(f.Path), f.Evidence) }
	first := func(states ...State) File {
		for _, state := range states {
			if at := slices.IndexFunc(files, func(f File) bool { return f.State == state }); at >= 0 {
				return files[at]
			}
		}
		return files[0]
	}
	wanting := first(Partly, Open, Unclear)
	if state == Partly && wanting.State != Partly {
		return in(first(Carried)) + "; " + in(wanting)
	}
	return in(first(state))
}
