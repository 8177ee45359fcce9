package changes

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// sumUp judges a commit by the content of its files.
func (c *Commit) sumUp(parts []part) {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.path, b.path) })
	for _, p := range parts {
		c.Files = append(c.Files, File{p.source, p.path, findingOf(p.tally), p.past})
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
		c.Content.Evidence = "a merge, compared with its first parent: " + c.Content.Evidence
	}
	c.Finding = c.Content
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
	lacking := first(Partly, Open, Unclear)
	if state == Partly && lacking.State != Partly {
		return in(first(Carried)) + "; " + in(lacking)
	}
	return in(first(state))
}

// addNotes makes a commit that is not carried declined, if the baseline gives a reason for all that is missing.
func addNotes(commits []Commit, notes []baseline.Declined) {
	reasons := make(map[object.ID]map[string]string)
	for _, note := range notes {
		if reasons[note.Commit] == nil {
			reasons[note.Commit] = make(map[string]string)
		}
		reasons[note.Commit][note.Source] = note.Reason
	}
	for i := range commits {
		c := &commits[i]
		if why, isDeclined := c.declinedFor(reasons[c.ID]); isDeclined {
			c.State, c.Evidence, c.Strong = Declined, why, false
		}
	}
}

// declinedFor takes the reasons by upstream path, with "" for the whole commit.
func (c *Commit) declinedFor(reasons map[string]string) (why string, isDeclined bool) {
	// A person's word outweighs a guess that we have it, and a commit of which we hold nothing.
	if c.Strong || len(reasons) == 0 {
		return "", false
	}
	if reason, isWhole := reasons[""]; isWhole {
		return reason, true
	}
	var given []string
	for _, f := range c.Files {
		reason, isNoted := reasons[f.Source]
		switch {
		case !isNoted && f.State != Carried:
			return "", false
		case isNoted && !slices.Contains(given, reason):
			given = append(given, reason)
		}
	}
	if len(given) == 0 {
		given = slices.Compact(slices.Sorted(maps.Values(reasons)))
	}
	return strings.Join(given, " "), true
}

// namesACommit finds the line of git cherry-pick -x, and a trailer that ends in a whole id.
const namesACommit = `^(\(cherry picked from commit |[A-Za-z-]+: .*)[0-9a-f]{40}\)?$`

var namedCommit = regexp.MustCompile(`(?m)^(?:\(cherry picked from commit |[A-Za-z-]+: (?:.*[^0-9a-f\n])?)([0-9a-f]{40,64})\)?$`)

// namedByOurs returns the commit of ours that names an upstream one, by the latter's id.
func (t *timeline) namedByOurs(options Options) (map[string]string, error) {
	namedBy := make(map[string]string)
	if options.Ours == nil || options.Head.IsZero() {
		return namedBy, nil
	}
	asked := slices.DeleteFunc(slices.Clone(t.commits), func(c *history.Commit) bool { return !t.places[c.ID].asked })
	oldest := slices.MinFunc(asked, func(a, b *history.Commit) int { return a.Date.Compare(b.Date) })
	naming, err := options.Ours.Log(history.Query{From: []object.ID{options.Head}, Grep: namesACommit, Since: oldest.Date, Messages: true})
	for _, ours := range naming {
		for _, match := range namedCommit.FindAllStringSubmatch(ours.Message, -1) {
			namedBy[match[1]] = max(namedBy[match[1]], object.Short(ours.ID))
		}
	}
	return namedBy, err
}

// addOurHistory says which commit of ours names an upstream one. A name decides
// only where the content has nothing to lack: it never outweighs a missing line.
func addOurHistory(commits []Commit, parts map[object.ID][]part, namedBy map[string]string) {
	for i := range commits {
		c := &commits[i]
		switch ours := namedBy[c.ID.String()]; {
		case ours == "":
		case total(parts[c.ID]).IsVacuous():
			c.State, c.Evidence = Carried, "our copy has none of the lines that it removes, and our commit "+ours+" names it"
		case c.State == Carried:
			c.Evidence += ", and our commit " + ours + " names it"
		default:
			c.Evidence += ", although our commit " + ours + " names it"
		}
	}
}
