package infer

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// copied is an upstream file, with our file at the place that the proposal gives it.
type copied struct {
	*drift.Path // At its present place.
	name        string
	ours        drift.File
}

func (c *copied) isMoved() bool { return c.name != c.Name }

// base returns the upstream version that our copy stems from.
func (c *copied) base() drift.File {
	if c.Row == nil {
		return c.Upstream
	}
	return c.Row.Record().Base
}

func (c *copied) isMirror() bool { return c.State() == drift.Same }

// copiesAmong takes the new names by the old.
func copiesAmong(paths []drift.Path, names map[string]string) (copies []*copied) {
	ours := map[string]drift.File{}
	for i := range paths {
		ours[paths[i].Name] = paths[i].Downstream
	}
	for i := range paths {
		c := &copied{Path: &paths[i], name: paths[i].Name}
		if name, isMoved := names[c.name]; isMoved {
			c.name = name
		}
		if c.ours = ours[c.name]; c.isMoved() || c.base().Exists() {
			copies = append(copies, c)
		}
	}
	return copies
}

// hasUnrecordedEdit is false for a moved copy, whose row cannot tell: init writes a mirror's for any that it finds.
func (s *Subject) hasUnrecordedEdit(c *copied) bool {
	if s.Adopting || s.Scope.AllowsEdits() || c.isMoved() || c.isMirror() {
		return false
	}
	return c.Row != nil && c.ours != c.Row.Downstream
}

// evidenceOf returns the version of our copy to learn from. A rule that an unrecorded edit gave rise to would excuse it.
func (s *Subject) evidenceOf(c *copied) (drift.File, infer.Role) {
	switch {
	case slices.Contains(s.spared, c.name):
		return c.ours, infer.Unread
	case s.hasUnrecordedEdit(c):
		return c.Row.Downstream, infer.Evidence
	case s.Adopting, s.Scope.AllowsEdits():
		return c.ours, infer.Evidence
	case c.Row == nil && c.Severity == drift.Error:
		return c.ours, infer.Veto
	case c.isMoved() && c.Severity == drift.Error && c.ours != c.Row.Downstream:
		return c.ours, infer.Veto
	}
	return c.ours, infer.Evidence
}

// read returns the copies that are text on both sides, and their contents.
func (s *Subject) read(copies []*copied) (texts []*copied, files []infer.File, err error) {
	var bases, ours []drift.File
	for _, c := range copies {
		if file, _ := s.evidenceOf(c); file.IsRegular() && c.base().IsRegular() {
			texts, bases, ours = append(texts, c), append(bases, c.base()), append(ours, file)
		}
	}
	if err := object.Prefetch(s.Upstream, bases); err != nil {
		return nil, nil, err
	}
	_ = object.Prefetch(s.Downstream, ours) // A recorded version may never have been committed.
	all := make([]*infer.File, len(texts))
	err = parallel.Each(len(texts), func(i int) (err error) {
		all[i], err = s.readText(texts[i])
		return err
	})
	var kept []*copied
	for i, file := range all {
		if file != nil {
			kept, files = append(kept, texts[i]), append(files, *file)
		}
	}
	return kept, files, err
}

// readText returns nil for a binary file, which no transform touches.
func (s *Subject) readText(c *copied) (file *infer.File, err error) {
	ours, role := s.evidenceOf(c)
	file = &infer.File{Path: c.name, Role: role}
	file.Theirs, err = s.expected(c)
	if errors.Is(err, object.ErrTooLarge) {
		file.Theirs, _ = object.Beginning(s.Upstream, c.base(), merge.SniffedBytes)
	}
	switch {
	case merge.IsBinary(file.Theirs):
		return nil, nil //nolint:nilnil // It is no error.
	case err != nil:
	case s.Upstream.Format.Sum("blob", file.Theirs) == ours.Blob:
		file.Ours = file.Theirs
	default:
		file.Ours, err = s.Downstream.Content(ours)
	}
	if object.IsUnreadable(err) || merge.IsBinary(file.Ours) {
		return &infer.File{Path: c.name, Role: infer.Unread}, nil
	}
	return file, err
}

// expected returns the text that a new rule would start from. That has our patches, unless they do not fit this version.
func (s *Subject) expected(c *copied) ([]byte, error) {
	if s.Scope.Patches().Touches(c.name) {
		if patched, err := s.Expected(c.name, c.base()); patched.Content != nil || err != nil {
			return patched.Content, err
		}
	}
	return s.ExpectedContent(c.name, c.base())
}
