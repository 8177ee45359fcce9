package patch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// Series is the patches of one upstream, and what they do to each of our paths. A nil Series has none.
type Series struct {
	Tree   object.Snapshot // The downstream that the files were read from.
	Names  object.Snapshot // Has a file at each patched path, for a walk in git's order.
	Files  []*File
	Rules  []string           // The globs and lists that name the files.
	Lists  []string           // The quilt series.
	Stages map[string][]Stage // By our path. Only a patched path has any.
}

// Stage is one thing that happens to a patched file on its way from upstream: a section of a patch, or else a transform.
type Stage struct {
	Section *Section
	// Spell returns the section's name for a file, given our path and upstream's.
	Spell func(name, source string) string
	Step  transform.Step
}

// Touches reports whether a patch changes one of our paths.
func (s *Series) Touches(path string) bool { return s != nil && len(s.Stages[path]) > 0 }

// HasMislaid reports whether one of some patch files of an earlier series has dropped out of this one by accident:
// nobody has deleted the file, its transform or its line in a quilt series. A moved directory or a mistyped glob does that.
func (s *Series) HasMislaid(earlier *Series, files []*File) bool {
	if s == nil || len(files) == 0 || len(s.Rules) < len(earlier.Rules) {
		return false
	}
	isInSeries := func(name string) bool {
		return slices.ContainsFunc(s.Files, func(f *File) bool { return f.Path == name })
	}
	changes, err := object.Differences(earlier.Tree, s.Tree)
	return err != nil || slices.ContainsFunc(files, func(f *File) bool {
		if isInSeries(f.Path) || slices.Contains(s.Lists, f.listedIn) {
			return false
		}
		deletion := slices.IndexFunc(changes, func(d object.Difference) bool { return d.Path == f.Path && !d.After.Exists() })
		return deletion < 0 || slices.ContainsFunc(changes, func(d object.Difference) bool {
			isAlike := d.After.Blob == changes[deletion].Before.Blob || strings.HasPrefix(path.Base(d.Path), path.Base(f.Path))
			return isAlike && !d.Before.Exists() && !isInSeries(d.Path)
		})
	})
}

// Paths returns the paths that the patches change, in order.
func (s *Series) Paths() []string {
	if s == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(s.Stages))
}

// Of returns the patches that change a path, in the order in which they apply.
func (s *Series) Of(path string) (files []*File) {
	if s == nil {
		return nil
	}
	for _, stage := range s.Stages[path] {
		if stage.Section != nil && !slices.Contains(files, stage.Section.File) {
			files = append(files, stage.Section.File)
		}
	}
	return files
}

// Reasons returns the name and the subject of each patch that changes a path.
func (s *Series) Reasons(path string) (reasons []string) {
	for _, file := range s.Of(path) {
		reasons = append(reasons, file.Reason())
	}
	return reasons
}

// OwnFiles returns the paths of the patches, and of the quilt series that list them.
func (s *Series) OwnFiles() (paths []string) {
	if s == nil {
		return nil
	}
	for _, file := range s.Files {
		paths = append(paths, file.Path)
	}
	return append(paths, s.Lists...)
}

// IsChangedBy reports whether an edit of a patch file changes or drops a section that the series applies.
func (s *Series) IsChangedBy(edit object.Edit) bool {
	var kept []*Section
	if after, err := Parse(edit.Path, edit.Content); err == nil {
		kept = after.Sections
	}
	isLost := func(stage Stage) bool {
		old := stage.Section
		return old != nil && old.File.Path == edit.Path &&
			!slices.ContainsFunc(kept, func(now *Section) bool { return now.header == old.header && now.body == old.body })
	}
	return slices.ContainsFunc(s.Paths(), func(path string) bool { return slices.ContainsFunc(s.Stages[path], isLost) })
}

// Apply returns what upstream's file becomes at one of our paths, or else the first patch that does not apply.
func (s *Series) Apply(path string, upstream Version) (Version, *File) {
	file := draftOf(upstream)
	for _, stage := range s.Stages[path] {
		if !stage.advance(file, noFuzz) {
			return Version{}, stage.Section.File
		}
	}
	return file.version(), nil
}

// ApplyWithFuzz is Apply as patch would do it. A hunk that then fits in several places fails, unless the result is our copy.
func (s *Series) ApplyWithFuzz(path string, upstream, copied Version) (Version, bool) {
	if statesUpTo(copied, s.Stages[path], upstream) != nil {
		return copied, true
	}
	states := statesOf(s.Stages[path], upstream, sureFuzz)
	if states == nil {
		return Version{}, false
	}
	return states[len(states)-1], true
}

// statesUpTo returns the states through which patch would take upstream's file, if they end in our copy.
func statesUpTo(copied Version, stages []Stage, upstream Version) []Version {
	if states := statesOf(stages, upstream, anyFuzz); states != nil && states[len(stages)].Equal(copied) {
		return states
	}
	return nil
}

// statesOf returns the file before each stage, and after the last. It is nil if a patch does not apply.
func statesOf(stages []Stage, upstream Version, fuzz leeway) []Version {
	states := []Version{upstream}
	for i, stage := range stages {
		next, ok := stage.apply(states[i], fuzz)
		if !ok {
			return nil
		}
		states = append(states, next)
	}
	return states
}

// apply uses fuzz only if it must, and never for a patch that the file has already.
func (s *Stage) apply(before Version, fuzz leeway) (Version, bool) {
	file := draftOf(before)
	fits := s.advance(file, noFuzz)
	if !fits && fuzz != noFuzz && !s.Section.reversed().apply(draftOf(before), noFuzz) {
		file = draftOf(before)
		fits = s.advance(file, fuzz)
	}
	return file.version(), fits
}

func (s *Stage) advance(file *draft, fuzz leeway) bool {
	if s.Section != nil {
		return s.Section.apply(file, fuzz)
	}
	if before := file.version(); before.isText() {
		*file = *draftOf(Version{before.Mode, s.Step.Apply(before.Content)})
	}
	return true
}

func (v Version) isText() bool {
	return object.File{Mode: v.Mode}.IsRegular() && !merge.IsBinary(v.Content)
}
