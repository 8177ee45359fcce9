package infer

import (
	"errors"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
)

// learn sets the proposal's rules. Files holds the contents of the copies.
func (p *Proposal) learn(s *Subject, copies []*copied, files []infer.File) error {
	past := &past{Subject: s, versions: sync.OnceValues(s.versionsBySource)}
	for i, c := range copies {
		if s.History != nil {
			files[i].Others = func() [][]byte { return past.around(c) }
		}
		if c.base() == c.Upstream {
			continue
		}
		pinned, err := s.ExpectedContent(c.name, c.Upstream)
		if err != nil && !object.IsUnreadable(err) {
			return err
		}
		files[i].Pinned = append([]byte{}, pinned...)
	}
	p.Inference, p.BeforePatches = infer.Rules(files, s.leastFiles()), false
	if len(s.Scope.Transforms) > 0 && s.Scope.Transforms[0].Patches != "" {
		if err := p.tryBeforePatches(s, copies, files); err != nil {
			return err
		}
	}
	return past.err
}

// tryBeforePatches learns again, from upstream's bare text, for a project that rewrites it first and patches the result.
// It keeps those rules if more patches apply after them or, failing that, if fewer lines differ.
func (p *Proposal) tryBeforePatches(s *Subject, copies []*copied, files []infer.File) error {
	bare, failedBefore := slices.Clone(files), 0
	for i, c := range copies {
		if files[i].Role == infer.Unread {
			continue
		}
		content, err := s.Upstream.Content(c.base())
		if err != nil {
			return err
		}
		bare[i].Theirs = content
		_, applies, err := s.derived(c, content)
		switch {
		case err != nil:
			return err
		case !applies:
			failedBefore++
		case s.Scope.Patches().Touches(c.name):
			bare[i].Role = infer.Veto // Otherwise a rule would learn what the patch does.
		}
	}
	first, failed := infer.Rules(bare, s.leastFiles()), 0
	first.Before, first.After = p.Before, infer.Tally{}
	for i, c := range copies {
		if files[i].Role == infer.Unread {
			continue
		}
		content, applies, err := s.derived(c, first.Expected[i])
		if err != nil {
			return err
		}
		if !applies {
			failed++
		}
		if lines := infer.Distance(content, files[i].Ours); lines > 0 {
			first.After.Files, first.After.Lines = first.After.Files+1, first.After.Lines+lines
		}
		first.Expected[i] = content
	}
	isCloser := failed == failedBefore && first.After.Lines < p.After.Lines
	if len(first.Rules) > 0 && (failed < failedBefore || isCloser) {
		p.Inference, p.BeforePatches = first, true
	}
	return nil
}

// derived returns what the config's transforms make of some text in place of a copy's original. If a patch does not apply, that is the text itself.
func (s *Subject) derived(c *copied, text []byte) (content []byte, applies bool, err error) {
	original := s.Upstream.BlobOf(c.name, c.base())
	expected, err := s.Scope.DerivationOf(c.name).Expected(original.With(original.Mode, text))
	if _, isBadPatch := errors.AsType[drift.BadPatchError](err); isBadPatch {
		return text, false, nil
	} else if err != nil {
		return nil, false, err
	}
	content, err = expected.Bytes()
	return content, true, err
}

// past reads upstream's other versions when a rule is to be held against them.
type past struct {
	*Subject
	versions func() (map[string][]drift.File, error)
	err      error // Of all reads. A rule that could not be checked is not written.
}

// versionsBySource lists each original's versions on the pin's first-parent line, newest first.
func (s *Subject) versionsBySource() (map[string][]drift.File, error) {
	commits, err := s.History.Log(history.Query{From: []object.ID{s.Commit}, Paths: s.Scope.Originals(), Walk: history.FirstParents, Changes: true})
	versions := map[string][]drift.File{}
	for _, commit := range commits {
		for _, change := range commit.Changes {
			if change.After.IsRegular() {
				versions[change.Path] = append(versions[change.Path], change.After)
			}
		}
	}
	return versions, err
}

// around returns the few versions just before a copy's base, a sample of the older ones, and the tracked ref's.
func (p *past) around(c *copied) (texts [][]byte) {
	const nearest, sampled = 4, 12
	all, err := p.versions()
	p.note(err)
	older := all[c.Source][slices.Index(all[c.Source], c.base())+1:]
	near := min(nearest, len(older))
	chosen := slices.Concat(older[:near], pairing.Spread(older[near:], sampled))
	newest, err := p.Tip.File(c.Source)
	p.note(err)
	if newest.IsRegular() && newest != c.base() {
		chosen = append(chosen, newest)
	}
	p.note(object.Prefetch(p.Upstream, chosen))
	for _, version := range chosen {
		text, err := p.ExpectedContent(c.name, version)
		p.note(err)
		texts = append(texts, text)
	}
	return texts
}

func (p *past) note(err error) {
	if p.err == nil && !object.IsUnreadable(err) {
		p.err = err
	}
}
