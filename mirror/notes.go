package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// upstreamNotes tells of what changed upstream and is easy to overlook.
func (s syncer) upstreamNotes(steps []Step) ([]string, error) {
	licences, err := s.changedLicences()
	if err != nil {
		return nil, err
	}
	unlisted, err := s.newBesideOurs(steps)
	return slices.Concat(
		noteOn("Upstream changed a licence file", licences),
		noteOn("Upstream changed files that we have omitted", s.changedOmissions()),
		noteOn("Upstream has new files beside ours, which only_existing leaves out", unlisted)), err
}

// noteOn returns one note, or none if there are no paths.
func noteOn(text string, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	return []string{text + ": " + quote.List(paths) + "."}
}

func (s syncer) changedOmissions() (names []string) {
	for i := range s.result.Paths {
		if p := &s.result.Paths[i]; p.Behind() && isOmission(undeferred(p.Recorded())) {
			names = append(names, p.Name)
		}
	}
	return names
}

// pinnedDiffers reports whether the old pin can be read, and is another tree.
func (s syncer) pinnedDiffers() bool { return s.Pinned.Format != 0 && s.Pinned.Root != s.Upstream.Root }

func (s syncer) newBesideOurs(steps []Step) (names []string, err error) {
	if !s.pinnedDiffers() {
		return nil, nil
	}
	carried := map[string]bool{}
	for i := range steps {
		carried[steps[i].Path] = true
	}
	for _, p := range s.result.Unlisted {
		folder, err := s.Downstream.Entry(object.Parent(p.Name))
		if err != nil {
			return nil, err
		}
		if !folder.Exists() || carried[p.Name] {
			continue
		}
		if before, err := s.Pinned.File(p.Source); err != nil {
			return nil, err
		} else if !before.Exists() {
			names = append(names, p.Name)
		}
	}
	return names, nil
}
