package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// files returns what the content says of a wanted commit, for those of our files that bear on a bug.
// A backport may leave out documents and tests, so those count only if we hold nothing else of the commit. Release notes never do.
// A commit that was not wanted has no files.
func (c *ourCopy) files(commit object.ID) []changes.File {
	if !c.isJudged(commit) {
		return nil
	}
	for _, isAncillary := range []func(object.ID, string) bool{c.graph.isAncillaryIn, c.graph.isNotesIn} {
		files := only(c.judged[commit].Files, func(f changes.File) bool { return c.holds(f.Path) && !isAncillary(commit, f.Source) })
		if len(files) > 0 {
			return files
		}
	}
	return nil
}

// coverage is how much of a commit our copy has.
type coverage struct {
	commit object.ID
	state  changes.State // Carried only on strong evidence.
	why    string
	paths  []string // None, if it changes nothing of ours.
}

func (c coverage) hasSome() bool { return c.state == changes.Carried || c.state == changes.Partly }

// has sums up the files of a wanted commit.
func (c *ourCopy) has(commit object.ID) coverage {
	sum := coverage{commit: commit}
	shows := map[changes.State]string{}
	for _, f := range c.files(commit) {
		state, why := c.weigh(commit, f)
		shows[state] = cmp.Or(shows[state], fmt.Sprintf("in %s, %s", quote.Path(f.Path), why))
		sum.paths = append(sum.paths, f.Path)
	}
	carried, partly, open, unclear := shows[changes.Carried], shows[changes.Partly], shows[changes.Open], shows[changes.Unclear]
	isOlder := c.areOlder(sum.paths, commit)
	switch lacking := cmp.Or(open, unclear); {
	case isOlder && open != "":
		sum.state, sum.why = changes.Open, open
	case isOlder:
		sum.state, sum.why = changes.Unclear, "our files are upstream's own from before it, but "+cmp.Or(partly, unclear, carried)
	case partly != "":
		sum.state, sum.why = changes.Partly, partly
	case carried != "" && lacking != "":
		sum.state, sum.why = changes.Partly, carried+"; "+lacking
	case carried != "":
		sum.state, sum.why = changes.Carried, carried
	case open != "":
		sum.state, sum.why = changes.Open, open
	default:
		sum.state, sum.why = changes.Unclear, unclear
	}
	return sum
}

// areOlder reports whether some files, and those of the commit's replacements, are upstream's own from before it.
// They can have its lines only by chance.
func (c *ourCopy) areOlder(paths []string, commit object.ID) bool {
	isUntouched := func(path string) bool {
		return c.isPristine(path) && all(c.replacements[edit{commit, path}].paths, c.isPristine)
	}
	return all(paths, isUntouched) && c.isAheadOfPin(commit)
}

// weigh returns the audit's state for one file of a commit, and why. It counts as carried only on strong evidence.
func (c *ourCopy) weigh(commit object.ID, f changes.File) (changes.State, string) {
	isPristine, isBehindPin := c.isPristine(f.Path), c.isBehindPin(commit)
	key := edit{commit, f.Path}
	wasRemoved := f.Undone && !c.kept[key]
	switch replacement, isReplaced := c.replacements[key]; {
	case c.undone[key] != "":
		return changes.Unclear, c.undone[key]
	case f.Strong:
		return changes.Carried, f.Evidence
	case c.whole[key]:
		return changes.Carried, "our copy has every line that it adds, and none that it removes"
	case isReplaced && c.hasReplacement(replacement):
		return changes.Carried, "upstream replaced it with " + c.graph.name(replacement.commit) + ", which our copy has"
	case wasRemoved && isPristine && !isBehindPin:
		return changes.Open, f.Evidence
	case !wasRemoved && isPristine && isBehindPin && f.State != changes.Open:
		return changes.Carried, "our copy is upstream's own file from after it"
	case f.State == changes.Carried && c.kept[key]:
		return changes.Partly, f.Evidence + ", and lacks lines that upstream later took back"
	case f.State == changes.Carried:
		return changes.Unclear, f.Evidence
	}
	return f.State, f.Evidence
}

// mayLack reports whether we may lack one of the many commits that could be a fix. One that leads to the pin
// and that upstream reverted does not count as lacking: that happens to some commits of any release.
func (c *ourCopy) mayLack(has coverage) bool {
	isSettled := func(f changes.File) bool {
		state, _ := c.weigh(has.commit, f)
		wasReverted := f.State == changes.Carried && f.Undone
		return state == changes.Carried || wasReverted
	}
	if c.isBehindPin(has.commit) {
		return !all(c.files(has.commit), isSettled)
	}
	return has.state != changes.Carried
}

// edit is a commit's change to one file.
type edit struct {
	commit object.ID
	path   string
}

// judgeFixes judges the wanted commits, and then examines the fixes for which the evidence is not strong.
//
// A copy that lacks a fix's lines may still be safe, if upstream later replaced the fix by a better one and we have
// that. So for each such file it finds the replacement, and judges that in the next round as if it were a fix.
func (c *ourCopy) judgeFixes(fixes []object.ID, progress io.Writer) error {
	for {
		if err := c.judgeWanted(progress); err != nil || len(fixes) == 0 {
			return err
		}
		// A replacement may have been replaced in its turn. Each is later than the last, so this ends.
		var replacements []object.ID
		for _, fix := range fixes {
			found, err := c.examine(fix)
			if err != nil {
				return err
			}
			replacements = append(replacements, found...)
		}
		c.trace(replacements...)
		fixes = replacements
	}
}

// examine notes what examining each file of a fix shows, and returns the commits of the replacements that it finds.
func (c *ourCopy) examine(fix object.ID) (later []object.ID, err error) {
	for _, f := range c.files(fix) {
		var found replacement
		switch {
		case f.Undone:
			var answer evidence.Answer
			answer, err = c.compareDirectly(fix, f)
			c.kept[edit{fix, f.Path}] = answer.State.HasSome()
			if err == nil {
				found, err = c.replacementOf(fix, f)
			}
		case f.State == changes.Carried && !f.Strong:
			c.whole[edit{fix, f.Path}], err = c.hasEveryAddedLine(fix, f)
		}
		if err != nil && !evidence.IsTooLarge(err) {
			return nil, err
		}
		if len(found.paths) > 0 {
			c.replacements[edit{fix, f.Path}] = found
			later = append(later, found.commit)
		}
	}
	return slices.Compact(later), nil
}

// hasEveryAddedLine is for a backport in which no removed line lives on, but lines of our own stand close by.
func (c *ourCopy) hasEveryAddedLine(fix object.ID, f changes.File) (bool, error) {
	before, after, ours, err := c.versions(fix, f.Source, f.Path)
	if err != nil {
		return false, err
	}
	answer, err := evidence.Of(before, after, ours)
	if err != nil || !answer.State.HasSome() || slices.ContainsFunc(answer.Lacking, addsLines) {
		return false, err
	}
	// If a fix only removes lines, ours may be those lines in other words.
	hunks, err := merge.Diff(before, after)
	return slices.ContainsFunc(hunks, addsLines), err
}

func addsLines(hunk merge.Hunk) bool { return strings.Contains(hunk.Text, "\n+") }

// replacement is a commit that takes a fix out of a file, and does its work in another way.
type replacement struct {
	commit object.ID
	paths  []string // Our files in which it puts something that upstream lacked before the fix. A revert has none.
}

func (c *ourCopy) hasReplacement(r replacement) bool {
	return all(r.paths, func(path string) bool {
		return slices.ContainsFunc(c.judged[r.commit].Files, func(f changes.File) bool {
			state, _ := c.weigh(r.commit, f)
			return f.Path == path && state == changes.Carried
		})
	})
}

// replacementOf finds the first commit after which upstream's file lacks a fix, under whatever name it has by then.
func (c *ourCopy) replacementOf(fix object.ID, f changes.File) (replacement, error) {
	before, after, _, err := c.versions(fix, f.Source, f.Path)
	if err != nil {
		return replacement{}, err
	}
	for _, revision := range f.Past {
		commit := c.graph.entry(revision.Commit)
		if commit.ID == fix || !c.graph.descends(commit.ID, fix) || !c.graph.contains(c.side.Commit, commit.ID) {
			continue
		}
		then, err := c.content(revision.After, f.Path)
		if err != nil {
			return replacement{}, err
		}
		answer, err := evidence.Of(before, after, then)
		// If the commit leaves part of the fix in place, we need that part too.
		lacksTheRest := answer.State == evidence.Partly && f.State != changes.Carried
		switch {
		case err != nil:
			return replacement{}, err
		case answer.State == evidence.Present:
		case lacksTheRest, announcesRevert(commit.Subject):
			return replacement{}, nil
		default:
			paths, err := c.newWork(commit.ID, fix)
			return replacement{commit.ID, paths}, err
		}
	}
	return replacement{}, nil
}

// newWork returns our files to which a commit adds lines that upstream lacked before a fix.
func (c *ourCopy) newWork(commit, fix object.ID) (paths []string, err error) {
	sources, err := c.graph.changedPaths(commit)
	if err != nil {
		return nil, err
	}
	for _, source := range slices.DeleteFunc(sources, func(source string) bool { return c.graph.isAncillaryIn(commit, source) }) {
		for _, path := range c.copiesOf(source) {
			before, after, _, err := c.versions(commit, source, path)
			if err != nil {
				return nil, err
			}
			unfixed, _, _, err := c.versions(fix, c.sourceAt(fix, path, source), path)
			if err != nil {
				return nil, err
			}
			answer, err := evidence.Of(before, after, unfixed)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(answer.Lacking, addsLines) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// sourceAt returns the name that a judged commit has for the original of one of our files, or else its later name.
func (c *ourCopy) sourceAt(commit object.ID, path, later string) string {
	for _, f := range c.judged[commit].Files {
		if f.Path == path {
			return f.Source
		}
	}
	return later
}
