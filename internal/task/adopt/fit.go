package adopt

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/vendoring"
)

// fit settles what another tool's record leaves to the files on both sides.
func (d *draft) fit(entry *vendoring.Entry, ours object.Snapshot) error {
	src, err := d.w.Source(d.scope())
	if err != nil {
		return err
	}
	tip, _, err := source.Tracked(src, d.scope())
	if err != nil {
		return err
	}
	if err := d.fitTopFolder(entry.BelowTop, tip.Snapshot, ours); err != nil {
		return err
	}
	if entry.Tool == vendoring.Vendir {
		if err := d.watchHeldFiles(tip.Snapshot, ours); err != nil {
			return err
		}
	}
	return d.fitSingleFile(tip.Snapshot, ours)
}

// fitTopFolder takes the map for an archive that has lost its top folder, if more of our files are upstream's by it.
func (d *draft) fitTopFolder(belowTop *drift.Map, theirs, ours object.Snapshot) error {
	if belowTop == nil {
		return nil
	}
	asRecorded, recordedErr := sharedFiles(&d.scope().Maps[0], theirs, ours)
	stripped, strippedErr := sharedFiles(belowTop, theirs, ours)
	if err := cmp.Or(recordedErr, strippedErr); err != nil || len(stripped) <= len(asRecorded) {
		return err
	}
	d.Maps[0] = *belowTop
	return d.open()
}

// watchHeldFiles widens the filters to each copy that we hold. Vendir's match only files and spare the licence,
// so the same pattern can take more here, and nothing would tell of a copy that it left out.
func (d *draft) watchHeldFiles(theirs, ours object.Snapshot) error {
	held, err := sharedFiles(&d.scope().Maps[0], theirs, ours)
	if err != nil {
		return err
	}
	m := &d.Maps[0]
	filters := slices.Concat(m.Include, m.Exclude)
	m.Exclude = slices.DeleteFunc(slices.Clone(m.Exclude), func(pattern string) bool { return slices.ContainsFunc(held, setOf(pattern).Covers) })
	if len(m.Include) > 0 {
		for _, name := range slices.DeleteFunc(held, setOf(m.Include...).Covers) {
			m.Include = append(m.Include, glob.Literal(name))
		}
	}
	if slices.Equal(filters, slices.Concat(m.Include, m.Exclude)) {
		return nil
	}
	return d.open()
}

// setOf is for patterns that the config has accepted.
func setOf(patterns ...string) *glob.Set {
	var set glob.Set
	for _, pattern := range patterns {
		_ = set.Add(pattern)
	}
	return &set
}

// sharedFiles returns the names below a map's folders at which both sides have a file.
func sharedFiles(m *drift.Map, theirs, ours object.Snapshot) (names []string, err error) {
	walker := object.Walk(ours, m.To, "", nil)
	for walker.Next() {
		name := string(walker.Path)
		if original, err := theirs.File(object.Join(m.From, name)); err != nil {
			return nil, err
		} else if original.Exists() && name != "" {
			names = append(names, name)
		}
	}
	return names, walker.Err()
}

// fitSingleFile points the map at our file, where a tool has put one file of upstream's into a folder.
func (d *draft) fitSingleFile(theirs, ours object.Snapshot) error {
	m := d.scope().Maps[0]
	original, theirErr := theirs.File(m.From)
	place, ourErr := ours.Entry(m.To)
	if err := errors.Join(theirErr, ourErr); err != nil || !original.Exists() || place.Mode != object.Folder {
		return err
	}
	d.Maps[0].To = object.Join(m.To, path.Base(m.From))
	return d.open()
}
