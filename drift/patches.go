package drift

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var errNoPatches = errors.New("the scope has a patches transform; compare the one that its WithPatches returns")

// Patches returns the patch files that [Scope.WithPatches] has read. It is nil if the config names none.
func (s *Scope) Patches() *patch.Series { return s.patches }

// WithPatches returns the scope once it has read its patch files from a downstream snapshot. One with
// a patches transform cannot be compared before. With the zero Snapshot, it has no patch at all.
func (s *Scope) WithPatches(downstream Snapshot) (*Scope, error) {
	if !s.hasPatchSteps {
		return s, nil
	}
	next := s.clone()
	next.patches = &patch.Series{Tree: downstream, Stages: map[string][]patch.Stage{}}
	next.guessed, next.derivations = nil, maps.Clone(s.derivations)
	maps.DeleteFunc(next.derivations, func(_ string, d Derivation) bool { return d.Patches() != nil })
	if downstream.Format == 0 {
		return next, nil
	}
	for _, m := range next.ownMaps {
		if err := m.renameAlso(nil); err != nil {
			return nil, err
		}
	}
	r := patchReader{Scope: next, starts: next.startsOfPaths(), lines: map[File]patch.Lines{}, renamed: map[*compiledMap]map[string]string{}}
	for i := range next.steps {
		if err := r.read(i); err != nil {
			return nil, err
		}
	}
	return next, r.finish()
}

// patchReader gives each patched path its stages.
type patchReader struct {
	*Scope
	starts  []reading
	lines   map[File]patch.Lines               // A cache, of the files that were compared with a patch.
	renamed map[*compiledMap]map[string]string // What the patches add to each map's rename.
}

func (r *patchReader) read(index int) error {
	step := &r.steps[index]
	if step.patches == "" {
		for path, stages := range r.patches.Stages {
			r.patches.Stages[path] = append(stages, r.textStages(path, index, index+1)...)
		}
		return nil
	}
	files, err := patch.Load(r.patches.Tree, step.patches)
	if err != nil {
		return err
	}
	for _, file := range files {
		how, found := r.readingOf(file)
		if !found && len(file.Sections) > 0 {
			return step.place.Key("patches").Errorf("%s changes no file in the scope of %q%s; narrow patches, or fix the paths in it", file, r.Name, underStrip(file))
		}
		if how.isGuess {
			r.guessed = append(r.guessed, file)
		}
		for _, section := range file.Sections {
			if err := r.add(index, section, how.reading); err != nil {
				return err
			}
		}
	}
	r.patches.Files = append(r.patches.Files, files...)
	r.patches.Rules = append(r.patches.Rules, step.patches)
	if patch.IsList(step.patches) {
		r.patches.Lists = append(r.patches.Lists, glob.Root(step.patches))
	}
	return nil
}

// textStages returns those of some steps that rewrite the text of a path.
func (r *patchReader) textStages(path string, first, end int) (stages []patch.Stage) {
	for _, i := range r.textStepsFor(path) {
		if first <= i && i < end {
			stages = append(stages, patch.Stage{Step: r.steps[i].Step})
		}
	}
	return stages
}

func (r *patchReader) add(index int, section *patch.Section, how reading) error {
	all, spelled := r.patches.Stages, cmp.Or(section.From, section.Name)
	targets := r.targets(section, spelled, how)
	if len(targets) == 0 {
		gone := section.Stripped(spelled, how.strip)
		if moved := r.movedCopy(section, gone, how); moved != "" {
			return fmt.Errorf("%s changes %s, but that copy is now %s; write its new name in the patch", section.File, quote.Path(gone), quote.Path(moved))
		}
	}
	for _, to := range targets {
		if !r.steps[index].appliesTo(to.name) {
			continue
		}
		stages, name := all[to.name], to.name
		if stages == nil {
			stages = r.textStages(name, 0, index)
		}
		if section.From != "" {
			delete(all, name)
			var err error
			if name, err = r.followRename(section, to, how); err != nil {
				return err
			}
		}
		all[name] = append(stages, patch.Stage{Section: section, Spell: how.speller(section, to.m)})
	}
	return nil
}

// followRename makes a patch's rename one of the map's, so that the file goes on following its original.
func (r *patchReader) followRename(section *patch.Section, from target, how reading) (string, error) {
	m := from.m
	name, fits := how.ourName(m, section.Stripped(section.Name, how.strip))
	oldRest, _ := object.Below(m.source(from.name), m.From)
	newRest, _ := object.Below(name, m.To)
	if !fits || oldRest == "" || newRest == "" {
		return "", fmt.Errorf("%s renames %s to a place outside its map; give the file a map of its own, and take the rename out of the patch", section.File, quote.Path(section.From))
	}
	if r.renamed[m] == nil {
		r.renamed[m] = map[string]string{}
	}
	r.renamed[m][oldRest] = newRest
	return name, m.renameAlso(r.renamed[m])
}

// renameAlso compiles the map's rename, with further pairs.
func (m *compiledMap) renameAlso(further map[string]string) (err error) {
	pairs := map[string]string{}
	maps.Copy(pairs, m.Rename)
	maps.Copy(pairs, further)
	if len(pairs) == 0 {
		m.renaming = nil
		return nil
	}
	if m.renaming, err = glob.NewRenaming(pairs); err != nil {
		return m.place.Key("rename").Errorf("rename: %w", err)
	}
	return nil
}

func (r *patchReader) finish() (err error) {
	r.patchFiles = map[string]bool{}
	for _, path := range r.patches.OwnFiles() {
		r.patchFiles[path] = true
	}
	names := Snapshot{Format: r.patches.Tree.Format}
	var edits []Edit
	for _, path := range r.patches.Paths() {
		edits = append(edits, names.Put(path, object.Regular, nil))
		if r.derivations[path] == nil {
			r.derivations[path] = &Patched{Copied{r.Scope}, r.patches.Of(path)}
		}
	}
	r.patches.Names, err = names.With(edits...)
	return err
}

// underStrip words the -p that a series gives a patch, if it does.
func underStrip(file *patch.File) string {
	if file.Strip == nil {
		return ""
	}
	return fmt.Sprintf(" under its -p%d", *file.Strip)
}
