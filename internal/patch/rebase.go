package patch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Rebasing a series, one path at a time. A path goes from upstream's file to our copy through stages,
// each a patch's section or a transform, and so through a chain of states. The old chain comes from a
// base that the patches apply to. The new chain starts at upstream's new file: a transform is simply
// applied, and a section is merged in three ways, from its old state before to its old state after.
// A section is rewritten only if, as it stands, it does not lead from one new state to the next.
//
// After a conflict only the two ends are known, upstream's file and the copy that a person resolved.
// Refit then goes forwards up to the conflicting patch and backwards from the copy, taking out each later
// patch with its own part of the resolution, and gives that patch the difference between the two.

// Rewrite is what a section must do from now on.
type Rewrite struct {
	Before, After Version
	Name          string // As the patch spells it.
}

// Rewrites holds the sections that must change.
type Rewrites map[*Section]Rewrite

// Move is how upstream has changed the file behind one of our patched paths.
type Move struct {
	Path string
	// Bases are the versions for which the patches may have been made. The first that they apply to counts.
	Bases []Version
	Now   Version
	// NewPath and NewSource are set if upstream has renamed the file.
	NewPath, NewSource string
}

// rebase is one path's stages on their way to upstream's new file.
type rebase struct {
	Move
	stages []Stage
	old    []Version // The states on a base; nil if the patches apply to none.
	now    []Version // The new states, as far as they are known.
}

func (s *Series) start(move Move) *rebase {
	r := &rebase{Move: move, stages: s.Stages[move.Path], now: []Version{move.Now}}
	// Patches that a person has made for the new file need no fuzz on an old one.
	r.old = r.onBase(noFuzz)
	if r.old == nil && statesOf(r.stages, move.Now, noFuzz) == nil {
		r.old = r.onBase(sureFuzz)
	}
	for i := range r.stages {
		next, ok := r.carry(i)
		if !ok {
			break
		}
		r.now = append(r.now, next)
	}
	return r
}

func (r *rebase) onBase(fuzz leeway) []Version {
	for _, base := range r.Bases {
		if states := statesOf(r.stages, base, fuzz); states != nil {
			return states
		}
	}
	return nil
}

// carry takes the new file through one stage. A patch goes by three-way merge, which cannot land in a look-alike place.
func (r *rebase) carry(i int) (Version, bool) {
	if r.stages[i].Section != nil && r.old != nil {
		return merge3(r.Path, r.old[i], r.now[i], r.old[i+1])
	}
	return r.stages[i].apply(r.now[i], noFuzz)
}

// conflicting returns the index of the stage that could not be carried, or -1.
func (r *rebase) conflicting() int {
	if len(r.now) > len(r.stages) {
		return -1
	}
	return len(r.now) - 1
}

// Rebase carries a path's patches over to upstream's new file, and returns what they make of it. Or else it returns the patch that conflicts.
func (s *Series) Rebase(move Move) (patched Version, rewrites Rewrites, conflicting *File) {
	r := s.start(move)
	if i := r.conflicting(); i >= 0 {
		return patched, nil, r.stages[i].Section.File
	}
	return r.now[len(r.stages)], r.rewrites(), nil
}

// ErrIrreversible says that no patch can give a copy, because of the transforms that follow.
var ErrIrreversible = errors.New("a transform that follows the patch cannot be undone on our copy")

// Refit rewrites a path's patches so that they give our copy. What a person has resolved goes into the patch
// whose lines it concerns. The rest goes into the first that conflicts or, without a conflict, into the last.
func (s *Series) Refit(move Move, copied Version) (Rewrites, error) {
	r := s.start(move)
	// Patches that a person has rewritten need nothing undone.
	alreadyFits := r.conflicting() < 0 && r.now[len(r.stages)].Equal(copied)
	if !alreadyFits {
		if states := statesUpTo(copied, r.stages, move.Now); states != nil {
			r.now, alreadyFits = states, true
		}
	}
	if !alreadyFits {
		if err := r.workBackFrom(copied); err != nil {
			return nil, err
		}
		if !r.transformsHold() {
			return nil, ErrIrreversible
		}
	}
	rewrites := r.rewrites()
	for _, stage := range r.stages {
		if rewrite, changes := rewrites[stage.Section]; changes {
			if err := stage.Section.refuseUnwritable(rewrite); err != nil {
				return nil, err
			}
		}
	}
	return rewrites, nil
}

// workBackFrom replaces the states after the patch that is to take our copy's difference.
func (r *rebase) workBackFrom(copied Version) error {
	target := r.conflicting()
	for i := len(r.stages) - 1; target < 0; i-- {
		if r.stages[i].Section != nil {
			target = i
		}
	}
	isPlaced := r.forceRest(copied)
	forced := slices.Clone(r.now)
	r.now[len(r.stages)] = copied
	for i := len(r.stages) - 1; i > target; i-- {
		stage, after := r.stages[i], r.now[i+1]
		switch {
		case stage.Section == nil:
			r.now[i] = stage.undoStep(after)
		case isPlaced[i]:
			r.now[i] = takeOut(forced[i], forced[i+1], after)
		default:
			back := Stage{Section: stage.Section.reversed()}
			before, fits := back.apply(after, sureFuzz)
			r.now[i] = before
			if !fits || stage.Section.change.IsBinary {
				return fmt.Errorf("%s fits neither upstream's file nor our copy, so nothing tells its changes from those of %s", stage.Section.File, r.stages[target].Section.File)
			}
		}
	}
	return nil
}

// forceRest completes the new states past a conflict, and says for which of those stages that worked. Any other changes nothing.
func (r *rebase) forceRest(copied Version) (isPlaced []bool) {
	isPlaced = make([]bool, len(r.stages))
	for i := len(r.now) - 1; i < len(r.stages); i++ {
		next, ok := r.carry(i)
		switch {
		case ok:
		case r.old != nil:
			next, ok = force(r.old[i], r.old[i+1], r.now[i], copied), true
		default:
			next, ok = r.stages[i].apply(r.now[i], sureFuzz)
		}
		isPlaced[i] = ok
		if !ok {
			next = r.now[i]
		}
		r.now = append(r.now, next)
	}
	return isPlaced
}

// transformsHold reports whether the transforms lead from each patch to the next, and on to the last state.
// Neighbours are judged together, since undoing one can take back the work of another.
func (r *rebase) transformsHold() bool {
	state := r.now[0]
	for i, stage := range r.stages {
		switch {
		case stage.Section == nil:
			state, _ = stage.apply(state, noFuzz)
		case state.Equal(r.now[i]):
			state = r.now[i+1]
		default:
			return false
		}
	}
	return state.Equal(r.now[len(r.stages)])
}

// Drop takes a path's changes out of every patch. A rename stays for as long as upstream has the file.
func (s *Series) Drop(move Move) Rewrites {
	rewrites := Rewrites{}
	for _, stage := range s.Stages[move.Path] {
		if stage.Section != nil {
			rewrites[stage.Section] = Rewrite{move.Now, move.Now, stage.Section.Name}
		}
	}
	return rewrites
}

// undoStep returns a file as it was before a transform, or as it is if that cannot be told.
func (s *Stage) undoStep(after Version) Version {
	if after.isText() {
		if content, ok := s.Step.Undo(after.Content); ok {
			after.Content = content
		}
	}
	return after
}

// rewrites lists the sections that do not lead from one new state to the next as they are.
func (r *rebase) rewrites() Rewrites {
	rewrites := Rewrites{}
	for i, stage := range r.stages {
		if stage.Section == nil {
			continue
		}
		wanted := Rewrite{r.now[i], r.now[i+1], stage.Section.Name}
		if r.NewPath != "" {
			wanted.Name = stage.Spell(r.NewPath, r.NewSource)
		}
		after, applies := stage.apply(wanted.Before, noFuzz)
		holds := applies && after.Equal(wanted.After) && !stage.Section.hasLeftLineOne(wanted.Before)
		if !holds || wanted.Name != stage.Section.Name {
			rewrites[stage.Section] = wanted
		}
	}
	return rewrites
}

// merge3 brings the change from base to changed into another version, as a sync would. The path tells a data file.
func merge3(path string, base, changed, other Version) (merged Version, clean bool) {
	blob := func(v Version) object.Blob { return object.Blob{Path: path}.With(v.Mode, v.Content) }
	result, err := threeway.Change{Before: blob(base), After: blob(changed)}.Merge(blob(other), threeway.Options{})
	return Version{Mode: result.Mode, Content: result.Content}, err == nil && result.IsClean()
}
