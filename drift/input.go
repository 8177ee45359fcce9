package drift

import (
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Input is all that a comparison depends on.
type Input struct {
	Scope      *Scope // From [ParseConfig].
	Upstream   Snapshot
	Downstream Snapshot
	Baseline   *baseline.Baseline
	Rivals     map[string]Rival // The overlapping upstreams, by name; see [Scope.Rivals].
	Today      string           // As YYYY-MM-DD, for deferrals.
	Commit     baseline.ID      // The upstream commit that Upstream is.
	Ref        string           // The name that led to Commit, for messages.
	Archive    baseline.Archive // The release that Upstream is, if it is an archive. Commit is then its SHA-256.
	// Unmerged holds the paths of Downstream that git's index has as conflicts. The gate fails them, whatever they hold.
	Unmerged []string

	// ScopeOfRows has the transforms that the rows were written under, if those were others and are known.
	ScopeOfRows *Scope
	// TransformsPredate says that the transforms are newer than the rows, but older than Commit, so that they were not written for it.
	TransformsPredate bool
	// ScopeOfRow returns the scope, with its patch files, of the commit of ours that wrote a row as it is now.
	// It and its result may be nil, and it must be safe for concurrent use.
	ScopeOfRow func(row *baseline.Row) *Scope
	// HasCommit reports whether an upstream commit has a picked one in its history. It may be nil, and must be safe for concurrent use.
	HasCommit func(tip baseline.ID, abbreviated string) (bool, error)

	Only string // If set, the comparison enters only the folders on the way to this path, and judges only it.
	All  bool   // List the plain mirrors in the result too.
	// AllowEmpty accepts a map that matches nothing, in a comparison that leads to no verdict.
	AllowEmpty bool

	hasNewTransforms bool // Set for the length of a comparison.
}

// Rival is an overlapping upstream: another one in the same config, with a map at, within
// or around the place of one of ours. What it holds and lists decides who owns a file there.
type Rival struct {
	Upstream Snapshot
	Baseline *baseline.Baseline
	Commit   baseline.ID // The one that Upstream is, if that was read.
	// HasCommit reports whether one of its commits is known to be another, or to have it in its history. It may be nil.
	HasCommit func(tip, commit baseline.ID) bool
}

// Expected returns what an upstream file becomes at a downstream path. A text that is
// past the size limit gives an error. If a patch does not apply, the file is unknown.
func (in *Input) Expected(path string, file File) (Blob, error) {
	expected, err := in.Scope.DerivationOf(path).Expected(in.Upstream.BlobOf(path, file))
	if _, isBadPatch := errors.AsType[BadPatchError](err); isBadPatch {
		return Blob{File: object.Unknown(file.Mode), Path: path}, nil
	}
	return expected, err
}

// Theirs returns an upstream file as one side of a merge at a downstream path.
func (in *Input) Theirs(path string, file File) (Blob, error) {
	return in.Scope.DerivationOf(path).MergeSide(in.Upstream.BlobOf(path, file))
}

// MergeBase is [Input.Theirs] for a file that only a row names, and that upstream may have lost.
func (in *Input) MergeBase(path string, file File) (Blob, error) {
	base, err := in.Theirs(path, file)
	return base.Old(), object.AsGone(err)
}

// Ours returns a version of our copy.
func (in *Input) Ours(path string, file File) Blob { return in.Downstream.BlobOf(path, file) }

// Pooled returns the input with each side able to read the other's blobs. That saves fetches, and finds merge bases that upstream has lost.
func (in Input) Pooled() Input {
	theirs, ours := in.Upstream.Store, in.Downstream.Store
	in.Upstream.Store, in.Downstream.Store = object.Either(theirs, ours), object.Either(ours, theirs)
	return in
}

// ExpectedContent returns the bytes of an upstream file as we expect them at a downstream path, but for the patches.
func (in *Input) ExpectedContent(path string, file File) ([]byte, error) {
	if !in.Scope.canTransform() {
		return nil, ErrNoScope
	}
	content, err := in.Upstream.Content(file)
	if err != nil {
		return nil, fmt.Errorf("upstream's %s: %w", quote.Path(path), err)
	}
	if file.IsRegular() {
		content = in.Scope.Transform(path, content)
	}
	return content, nil
}

// CopyOf says whether an upstream path has or will get a copy, and otherwise under which name we omit it, if we do.
func (in *Input) CopyOf(source string) (omittedAs string, copied bool) {
	for _, name := range in.Scope.Places(source) {
		row, listed := in.Baseline.Row(name)
		switch {
		case listed && row.Record().IsOmission():
			omittedAs = name
		case listed, in.Admits(name, source):
			return "", true
		default:
			if file, err := in.Downstream.File(name); err == nil && file.Exists() {
				return "", true
			}
		}
	}
	return omittedAs, false
}

// IsOwnCopy reports whether an upstream path is one of the copies themselves, as where both are in one repository.
func (in *Input) IsOwnCopy(source string) bool {
	_, listed := in.Baseline.Row(source)
	return listed && in.Scope.SameRepository
}

// IsDue reports whether a path is behind, or its deferral has run out.
func (in *Input) IsDue(p *Path) bool { return p.Behind() || in.Expired(p.Row) }

// Pin returns some rows with the input's upstream as their pin, and a digest of the transforms.
func (in *Input) Pin(rows *baseline.Baseline, digest string) *baseline.Baseline {
	return rows.WithHead(in.Commit, digest).WithArchive(in.Archive)
}

// HasNewMarkers reports whether a version of our copy holds conflict markers that upstream's file does not itself have.
func (in *Input) HasNewMarkers(p *Path, copied File) (bool, error) {
	content, err := in.Ours(p.Name, copied).Text()
	if errors.Is(err, object.ErrBinary) || errors.Is(err, object.ErrTooLarge) {
		return false, nil // No merge wrote it.
	}
	if err != nil || merge.Markers(content) == 0 {
		return false, err
	}
	upstream, err := in.ExpectedContent(p.Name, p.Upstream)
	return merge.Markers(content) > merge.Markers(upstream), err
}

// PrefetchMerges readies, in one batch, the content that diffs and merges of some paths will read.
func (in *Input) PrefetchMerges(paths []Path) error {
	var now, then, held []File
	for i := range paths {
		p := &paths[i]
		if base := p.Record().Base; p.State() != Same || base != p.Upstream {
			now, then, held = append(now, p.Upstream), append(then, base), append(held, p.Downstream)
		}
	}
	pooled := in.Pooled()
	if err := object.Prefetch(pooled.Upstream, now); err != nil {
		return err
	}
	_ = object.Prefetch(pooled.Upstream, then) // A base that is gone is reported for its own path.
	return object.Prefetch(pooled.Downstream, held)
}

// OnBalance returns a [balance.Scope] with the input's transforms. The caller adds the files.
func (in *Input) OnBalance() balance.Scope {
	scope := balance.Scope{Rules: in.Scope.RulesFor, HasNewRules: in.Baseline.Transforms() != in.Scope.Digest()}
	if scope.HasNewRules && !in.TransformsPredate {
		return scope // They were written for this commit, so what they did to the old bases shows nothing.
	}
	scope.Transformed = func() (bases []Blob) {
		var files []File
		for row := range in.Baseline.Rows("") {
			if row.Upstream == row.Downstream && !scope.HasNewRules {
				continue
			}
			if record := row.Record(); record.Base.IsRegular() && record.Ours.Exists() && len(scope.Rules(record.Path)) > 0 {
				bases, files = append(bases, in.Upstream.BlobOf(record.Path, record.Base).Old()), append(files, record.Base)
			}
		}
		_ = object.Prefetch(in.Upstream, files) // One that is gone says so when it is read.
		return bases
	}
	return scope
}

// ChangeOfTransforms returns what today's transforms do to a merge base, where those of the rows did otherwise.
// If those are not known, they count as none.
func (in *Input) ChangeOfTransforms(path string, base File) (change threeway.Change, err error) {
	change.Before = in.Upstream.BlobOf(path, base).Old()
	if in.ScopeOfRows != nil {
		earlier := *in
		earlier.Scope = in.ScopeOfRows
		change.Before, err = earlier.MergeBase(path, base)
		if err != nil {
			return change, err
		}
	}
	change.After, err = in.MergeBase(path, base)
	return change, err
}

// ChangeOfPatches returns what our patch files do to a path's merge base now, against what they did when its row was committed.
// It is the zero Change if either is not known.
func (in *Input) ChangeOfPatches(p *Path) threeway.Change {
	if in.Scope.patches == nil || in.ScopeOfRow == nil || p.Row == nil {
		return threeway.Change{}
	}
	earlier := *in
	earlier.Scope = in.ScopeOfRow(p.Row)
	if earlier.Scope == nil || (p.Patches() == nil && earlier.Scope.DerivationOf(p.Name).Patches() == nil) {
		return threeway.Change{}
	}
	before, beforeErr := earlier.Expected(p.Name, p.Record().Base)
	after, afterErr := in.Expected(p.Name, p.Record().Base)
	if beforeErr != nil || afterErr != nil || before.IsUnknown() || after.IsUnknown() {
		return threeway.Change{} // The premise says what is wrong with today's patches.
	}
	return threeway.Change{Before: before, After: after}
}

// MayDeriveAnew reports whether the same upstream file may give another copy than when the rows were written.
// No digest covers the patch files, so those may always have changed.
func (in *Input) MayDeriveAnew() bool {
	return in.Baseline.Transforms() != in.Scope.Digest() || in.Scope.patches != nil
}
