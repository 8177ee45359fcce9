package mirror

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// This file finds the copies that a picked commit concerns.

// findFiles matches the commit's changes with our files, and with the new ones that the maps admit or the copies need.
// It returns the steps of the needed files that it cannot bring.
func (p *picker) findFiles(paths []drift.Path) (questions []Step, err error) {
	files, err := p.candidates(paths)
	if err != nil {
		return nil, err
	}
	found, others, err := matchChanges(p.Upstream, p.commit, files)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		// A file that is absent only because of a picked or a declined commit can come back.
		isAbsentForCommits := f.record.Kind == baseline.Omitted && f.record.Reasons.OnlyNameCommits()
		isUnwanted := f.isOmitted() && !isAbsentForCommits && !p.IsFilled(f.Name, f.Upstream)
		change, touched := found[f]
		// A pin that is past a rename lists both names, and we may hold just the old one.
		hasOldName := func(other *file) bool {
			return other != f && other.Source == change.from.Source && other.Downstream.Exists()
		}
		if touched && !f.Downstream.Exists() && f.Source != change.from.Source && slices.ContainsFunc(files, hasOldName) {
			continue
		}
		if touched && !isUnwanted {
			if err := p.addHeld(f, change); err != nil {
				return nil, err
			}
		}
	}
	for _, change := range others {
		p.addNew(change)
	}
	if questions, err = p.addNeeded(); err != nil {
		return nil, err
	}
	p.noteLeftOut(others)
	var wanted []drift.File
	for _, f := range p.files {
		wanted = append(wanted, f.pick.from.File, f.pick.to.File)
	}
	return questions, object.Prefetch(p.Upstream, wanted)
}

// candidates returns the files that the commit's changes may concern. If we hold each changed path under its own name, no other file can match.
func (p *picker) candidates(paths []drift.Path) (files []*file, err error) {
	changed, err := object.Differences(p.commit.Before, p.commit.After)
	if err != nil {
		return nil, fmt.Errorf("reading upstream's %s: %w", object.Short(p.commit.ID), err)
	}
	isChanged, held := map[string]bool{}, map[string]bool{}
	for _, difference := range changed {
		isChanged[difference.Path] = true
	}
	for i := range paths {
		if path := &paths[i]; isChanged[path.Source] && path.HasOriginal() {
			held[path.Source] = true
		}
	}
	for i := range paths {
		mayMatch := len(held) < len(changed) || held[paths[i].Source]
		if mayMatch && paths[i].HasOriginal() {
			files = append(files, newFile(&paths[i]))
		}
	}
	return files, nil
}

// addHeld follows a rename only where nothing of ours would have to come along.
// Any other file keeps its name, so that its row keeps its merge base.
func (p *picker) addHeld(f *file, change commitChange) error {
	if change.from.Source == change.to.Source || f.Source != change.from.Source {
		p.files = append(p.files, pickedFile{f, change})
		return nil
	}
	before, err := p.Theirs(f.Name, change.from.File)
	if err != nil {
		return err
	}
	name, isFree, err := p.newName(f, change.to.Source)
	if err != nil {
		return err
	}
	holdsNothingOfOurs := before.File == f.Downstream && f.record.Keeps == "" && len(f.record.Why().Own()) == 0
	if !isFree || !holdsNothingOfOurs {
		p.files = append(p.files, pickedFile{f, change})
		p.notes = append(p.notes, fmt.Sprintf("%s renames %s to %s. Our %s keeps its name until a sync.",
			object.Short(p.commit.ID), quote.Path(change.from.Source), quote.Path(change.to.Source), quote.Path(f.Name)))
		return nil
	}
	deletion, addition := change, change
	deletion.to.File, addition.from.File = drift.File{}, drift.File{}
	renamed := newFile(&drift.Path{Name: name, Source: change.to.Source})
	if !f.record.Base.Exists() {
		// The row of a file that picks have made goes, so the new one must name them.
		renamed.record.Kind, renamed.record.Reasons = baseline.Local, f.record.Why()
	}
	p.files = append(p.files, pickedFile{f, deletion}, pickedFile{renamed, addition})
	return nil
}

// newName returns where the map of one of our files puts another upstream path, and whether nothing is there yet, not even at the pin.
func (p *picker) newName(f *file, source string) (name string, isFree bool, err error) {
	for _, name := range p.Scope.Places(source) {
		if sharesMap(p.Scope, f.Path, source, name) {
			_, listed := p.Baseline.Row(name)
			held, err := p.Downstream.Entry(name)
			pinned, pinErr := p.Upstream.File(source)
			return name, !listed && !held.Exists() && !pinned.Exists(), errors.Join(err, pinErr)
		}
	}
	return "", false, nil
}

// addNew takes a change to a file that the pin does not have.
func (p *picker) addNew(change commitChange) {
	for _, name := range p.Scope.Places(change.to.Source) {
		if !change.to.File.Exists() || !p.Admits(name, change.to.Source) {
			continue
		}
		if len(p.Scope.Places(change.from.Source)) == 0 {
			change.from.File = drift.File{} // It has moved into the maps, and is new to us.
		}
		p.files = append(p.files, pickedFile{newFile(&drift.Path{Name: name, Source: change.to.Source}), change})
	}
}

// noteLeftOut tells of the new files in the maps that the pick does not bring.
func (p *picker) noteLeftOut(changes []commitChange) {
	for _, change := range changes {
		source := change.to.Source
		isNew := change.to.File.Exists() && !change.from.File.Exists()
		isBrought := slices.ContainsFunc(p.files, func(f pickedFile) bool { return f.Source == source })
		if isNew && !isBrought && len(p.Scope.Places(source)) > 0 {
			p.notes = append(p.notes, fmt.Sprintf("%s adds %s, which only_existing leaves out.", object.Short(p.commit.ID), quote.Path(source)))
		}
	}
}
