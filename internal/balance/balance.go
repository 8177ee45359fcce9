// Package balance is the second opinion on every write. It sees each copy four times, upstream's raw
// bytes and ours, before and after, and asks two questions across all of them:
//
//   - Is each way in which we differed from upstream still there?
//   - Is each of upstream's changes there, or the image that our transforms make of it?
//
// It shares no decision with the planner: it never merges, and only counts lines, without the space around
// them. An exception needs a cause that the caller states in [File]. Start with [Check].
package balance

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// Scope is what one plan, or one pull request, does to the copies of an upstream.
type Scope struct {
	Files []File // Those that change on either side.
	// Rules returns today's transforms of the text at one of our paths, in order.
	Rules func(path string) []transform.Rule
	// HasNewRules says that our old copies were made under other transforms.
	HasNewRules bool
	// Transformed lists upstream's old files that a rule may have changed, each under our path.
	// It is asked only to tell whether a rule was idle until now. If it is nil, none was.
	Transformed func() []object.Blob
}

// File is one copy.
type File struct {
	Path           string
	Upstream, Ours Change
	// Patched is what our patch files make of upstream's new file, if there are any for it.
	Patched *object.Blob
	// Picked holds commits that we had ahead of upstream's old file. Their lines are upstream's to rewrite.
	Picked []Change
	// Declined holds commits of upstream's change that we do not want.
	Declined []Change
	// ByHand says that a person or a formatter has a hand in the new copy, so that single lines prove nothing.
	// What the transforms do, and what upstream moves between files, is still weighed.
	ByHand bool
	// IsProposal says that the new copy resolves conflicts, and waits for a person's word. ByHand is set too.
	IsProposal bool
	// Waits says that our copy stays as it is for now, and that a later plan will bring upstream's file.
	Waits bool
	// IsUnwanted says that a person has given a reason to do without the whole file.
	IsUnwanted bool
	// Unexplained says that our old copy passes for a mirror, although no transforms and patches that we know of give it.
	Unexplained bool
}

// Change is two versions of a file. Either may be absent.
type Change struct{ Before, After object.Blob }

// Kind is what does not add up.
type Kind int

// The kinds. All but Swallowed need a person.
const (
	Lost        Kind = iota + 1 // Lines of ours are gone, or with none, our mode or our binary content.
	Restored                    // Lines that we had deleted are back.
	RuleStopped                 // A transform no longer matches lines that upstream has reworded, so they come in as they are.
	Moved                       // Lines that we had deleted from one file arrive in this one.
	Missed                      // Upstream's new lines do not arrive, or with none, its mode or its binary content.
	Survived                    // Lines that upstream has deleted stay.
	Undone                      // A transform turns upstream's new lines back into its old ones.
	RuleWoke                    // A transform that matched nothing before takes something out of upstream's new lines.
	Swallowed                   // A transform that was at work before deletes new lines of upstream's.
)

// HidesChange reports whether a transform keeps upstream's change out unseen, so that our copy may look up to date.
func (k Kind) HidesChange() bool { return k == Undone || k == RuleWoke }

// Finding is one thing that does not add up in one copy.
type Finding struct {
	Path  string
	Kind  Kind
	Lines []string // In the order of their file.
	From  string   // For Moved: the copy that we had deleted them from.
}

// Check returns the findings, in the order of the files. A file that cannot be read has none: no plan can have merged it.
//
// A plain copy, upstream's on both days, is read only if upstream has taken lines out of another file that we had
// deleted there, and then only for those lines.
func Check(scope Scope) ([]Finding, error) {
	found, ledgers := make([][]Finding, len(scope.Files)), make([]*ledger, len(scope.Files))
	idle := idleRules(&scope)
	err := parallel.Each(len(scope.Files), func(i int) (err error) {
		f := &scope.Files[i]
		if f.isPlain() {
			return nil
		}
		found[i] = f.weighWhole()
		ledgers[i], err = newLedger(f, scope.Rules(f.Path))
		if ledgers[i] == nil {
			found[i] = append(found[i], f.weighBinary(err)...)
			return unlessUnreadable(err)
		}
		more, err := ledgers[i].weighRules(idle, scope.HasNewRules)
		found[i] = slices.Concat(found[i], more, ledgers[i].weighLines(scope.HasNewRules))
		if err == nil && len(found[i]) == 0 && f.Unexplained && !f.ByHand {
			found[i], err = ledgers[i].weighEdits()
		}
		return unlessUnreadable(err)
	})
	if err != nil {
		return nil, err
	}
	if err := findMoved(&scope, ledgers, found); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

func unlessUnreadable(err error) error {
	if errors.Is(err, object.ErrGone) || object.IsUnreadable(err) || errors.Is(err, merge.ErrTooLarge) {
		return nil
	}
	return err
}

func (f *File) isPlain() bool {
	return f.Ours.Before.File == f.Upstream.Before.File && f.Ours.After.File == f.Upstream.After.File
}

// weighWhole looks at what has no lines: the mode.
func (f *File) weighWhole() []Finding {
	old, now, ours, result := f.Upstream.Before, f.Upstream.After, f.Ours.Before, f.Ours.After
	switch {
	case f.ByHand, len(f.Picked)+len(f.Declined) > 0, !old.Exists(), !now.Exists(), !ours.Exists(), !result.Exists():
	case ours.Mode != old.Mode && result.Mode != ours.Mode:
		return []Finding{{Path: f.Path, Kind: Lost}}
	case ours.Mode == old.Mode && result.Mode != now.Mode && f.Patched == nil:
		return []Finding{{Path: f.Path, Kind: Missed}}
	}
	return nil
}

// weighBinary is for a file of which some version is no text. One side's change must then be taken whole.
func (f *File) weighBinary(readErr error) []Finding {
	old, now, ours, result := f.Upstream.Before.Blob, f.Upstream.After.Blob, f.Ours.Before.Blob, f.Ours.After.Blob
	switch {
	case readErr != nil, f.ByHand, len(f.Picked)+len(f.Declined) > 0:
	case !isBinary(f.Ours.Before) && !isBinary(f.Ours.After):
	case ours != old && result != ours:
		return []Finding{{Path: f.Path, Kind: Lost}}
	case now != old && result != now && f.Patched == nil:
		return []Finding{{Path: f.Path, Kind: Missed}}
	}
	return nil
}

func isBinary(version object.Blob) bool {
	_, err := version.Text()
	return errors.Is(err, object.ErrBinary)
}
