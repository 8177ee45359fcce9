package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// copied is our copy of an upstream, and what its content says of upstream's commits.
type copied struct {
	side    *workspace.Side
	history *history
	atPin   drift.Input
	held    map[string]drift.Path // By our path, as they compare with the pin.
	edited  map[string]bool       // The upstream paths of those that are not upstream's own file at the pin.
	wanted  []object.ID
	judged  map[object.ID]*changes.Commit
}

func readCopy(side *workspace.Side, h *history) (*copied, error) {
	atPin, err := side.At(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	atPin.All = true
	result, err := drift.Compare(atPin)
	if err != nil {
		return nil, err
	}
	c := &copied{side: side, history: h, atPin: atPin, held: map[string]drift.Path{}, edited: map[string]bool{}, judged: map[object.ID]*changes.Commit{}}
	for _, p := range result.Paths {
		if !p.InScope() || !p.Downstream.Exists() {
			continue
		}
		c.held[p.Name] = p
		if p.Downstream.Blob != p.Expected.Blob {
			c.edited[p.Source] = true
		}
	}
	return c, nil
}

// isPlain reports whether every file that we hold is upstream's own at the pin.
func (c *copied) isPlain() bool { return len(c.edited) == 0 }

// arePlain is isPlain for some of our files.
func (c *copied) arePlain(paths []string) bool {
	return all(paths, func(path string) bool {
		p, isHeld := c.held[path]
		return isHeld && !c.edited[p.Source]
	})
}

func (c *copied) isBehindPin(commit object.ID) bool {
	return c.history.contains(c.atPin.Commit, commit)
}

// inDoubt drops the commits that our copy has for certain: they lead to the pin, and we edited none of their files.
func (c *copied) inDoubt(commits []object.ID) (doubtful []object.ID, err error) {
	for _, id := range commits {
		if c.isBehindPin(id) {
			if touches, err := c.mayTouchEdits(id); err != nil {
				return nil, err
			} else if !touches {
				continue
			}
		}
		doubtful = append(doubtful, id)
	}
	return doubtful, nil
}

func (c *copied) mayTouchEdits(commit object.ID) (bool, error) {
	if c.isPlain() {
		return false, nil
	}
	sources, err := c.history.changedPaths(commit)
	if err != nil {
		return false, err
	}
	for _, source := range sources {
		// A path that the pin lacks may be the old name of any file.
		if file, err := c.atPin.Upstream.File(source); c.edited[source] || !file.Exists() {
			return true, err
		}
	}
	return false, nil
}

func (c *copied) want(commits ...object.ID) {
	for _, id := range commits {
		if _, isWanted := c.judged[id]; !isWanted {
			c.wanted, c.judged[id] = append(c.wanted, id), nil
		}
	}
}

// look compares the copy with all the wanted commits.
func (c *copied) look(progress io.Writer) error {
	commits, err := changes.Judge(c.side, c.wanted, changes.Options{Progress: progress})
	for i := range commits {
		c.judged[commits[i].ID] = &commits[i]
	}
	return err
}

func (c *copied) isJudged(commit object.ID) bool { return c.judged[commit] != nil }

func (c *copied) holds(path string) bool { return c.held[path].Downstream.Exists() }

// files returns what the content says of a wanted commit, for those of our files that bear on a flaw.
// A backport may leave out the notes, the documents and the tests.
func (c *copied) files(commit object.ID) []changes.File {
	for _, isBeside := range []func(string) bool{isAside, isNotes} {
		files := slices.DeleteFunc(slices.Clone(c.judged[commit].Files), func(f changes.File) bool { return !c.holds(f.Path) || isBeside(f.Source) })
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
	switch wanting := cmp.Or(open, unclear); {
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

// weigh lets a file count as carried only on strong evidence.
func (c *copied) weigh(commit object.ID, f changes.File) (changes.State, string) {
	switch isUpstreams := c.isBehindPin(commit) && c.arePlain([]string{f.Path}); {
	case f.Strong:
		return changes.Carried, f.Evidence
	case isUpstreams && !f.Undone && f.State != changes.Open:
		return changes.Carried, "our copy is upstream's own file from after it"
	case f.Undone && !c.isBehindPin(commit) && c.arePlain([]string{f.Path}):
		return changes.Open, f.Evidence
	case f.State == changes.Carried:
		return changes.Unclear, f.Evidence
	}
	return f.State, f.Evidence
}
