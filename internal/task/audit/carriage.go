package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// files returns what the content says of a wanted commit, for those of our files that bear on a flaw.
// A backport may leave out the notes, the documents and the tests.
func (c *copied) files(commit object.ID) []changes.File {
	for _, isBeside := range []func(object.ID, string) bool{c.graph.isAsideIn, c.graph.isNotesIn} {
		files := slices.DeleteFunc(slices.Clone(c.judged[commit].Files), func(f changes.File) bool { return !c.holds(f.Path) || isBeside(commit, f.Source) })
		if len(files) > 0 {
			return files
		}
	}
	return nil
}

// carriage is how much of a commit our copy has.
type carriage struct {
	commit object.ID
	state  changes.State // Carried only on strong evidence.
	why    string
	paths  []string // None, if it changes nothing of ours.
}

func (c carriage) hasSome() bool { return c.state == changes.Carried || c.state == changes.Partly }

// has sums up the files of a wanted commit.
func (c *copied) has(commit object.ID) carriage {
	sum := carriage{commit: commit}
	shows := map[changes.State]string{}
	for _, f := range c.files(commit) {
		state, why := c.weigh(commit, f)
		shows[state] = cmp.Or(shows[state], fmt.Sprintf("in %s, %s", quote.Path(f.Path), why))
		sum.paths = append(sum.paths, f.Path)
	}
	carried, partly, open, unclear := shows[changes.Carried], shows[changes.Partly], shows[changes.Open], shows[changes.Unclear]
	isOlder := c.areOlder(sum.paths, commit)
	switch wanting := cmp.Or(open, unclear); {
	case isOlder && open != "":
		sum.state, sum.why = changes.Open, open
	case isOlder:
		sum.state, sum.why = changes.Unclear, "our files are upstream's own from before it, but "+cmp.Or(partly, unclear, carried)
	case partly != "":
		sum.state, sum.why = changes.Partly, partly
	case carried != "" && wanting != "":
		sum.state, sum.why = changes.Partly, carried+"; "+wanting
	case carried != "":
		sum.state, sum.why = changes.Carried, carried
	case open != "":
		sum.state, sum.why = changes.Open, open
	default:
		sum.state, sum.why = changes.Unclear, unclear
	}
	return sum
}

// areOlder reports whether some files, and those of the commit's heirs, are upstream's own from before it.
// They can have its lines only by chance.
func (c *copied) areOlder(paths []string, commit object.ID) bool {
	isUntouched := func(path string) bool {
		return c.arePlain(append([]string{path}, c.heirs[edit{commit, path}].paths...))
	}
	return all(paths, isUntouched) && !c.isBehindPin(commit) && c.graph.contains(commit, c.atPin.Commit)
}

// weigh lets a file count as carried only on strong evidence.
func (c *copied) weigh(commit object.ID, f changes.File) (changes.State, string) {
	isPlain, isBehindPin := c.arePlain([]string{f.Path}), c.isBehindPin(commit)
	wasRemoved := f.Undone && !c.kept[edit{commit, f.Path}]
	switch heir, isReplaced := c.heirs[edit{commit, f.Path}]; {
	case c.undone[edit{commit, f.Path}]:
		return changes.Unclear, "our transforms undo some of it"
	case f.Strong:
		return changes.Carried, f.Evidence
	case c.whole[edit{commit, f.Path}]:
		return changes.Carried, "our copy has every line that it adds, and none that it removes"
	case isReplaced && c.hasHeir(heir):
		return changes.Carried, "upstream replaced it with " + c.graph.name(heir.commit) + ", which our copy has"
	case wasRemoved && isPlain && !isBehindPin:
		return changes.Open, f.Evidence
	case !wasRemoved && isPlain && isBehindPin && f.State != changes.Open:
		return changes.Carried, "our copy is upstream's own file from after it"
	case f.State == changes.Carried && c.kept[edit{commit, f.Path}]:
		return changes.Partly, f.Evidence + ", and lacks lines that upstream later took back"
	case f.State == changes.Carried:
		return changes.Unclear, f.Evidence
	}
	return f.State, f.Evidence
}

// mayLack is for one of the many commits that could be a fix. If it leads to the pin, it is
// no loss that upstream took it back: that happens to some commits of any release.
func (c *copied) mayLack(has carriage) bool {
	isOutlived := func(f changes.File) bool { return f.State == changes.Carried && f.Undone }
	isSettled := func(f changes.File) bool {
		state, _ := c.weigh(has.commit, f)
		return state == changes.Carried || isOutlived(f)
	}
	if c.isBehindPin(has.commit) {
		return !all(c.files(has.commit), isSettled)
	}
	return has.state != changes.Carried
}
