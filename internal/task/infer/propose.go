package infer

import (
	"cmp"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Subject is an upstream to infer config for.
type Subject struct {
	drift.Input                 // At the pin.
	Tip         drift.Snapshot  // Upstream's files at the tracked ref.
	Scopes      []*drift.Scope  // All of the config's.
	History     history.History // Upstream's. It shows which rules would undo a commit.
	// Adopting is set while init has not written the rows, so that no edit counts as unrecorded.
	Adopting bool

	// Distrusted lists the copies that lack a commit of upstream's. A rule that was learned from them could undo it.
	Distrusted []string

	spared []string // The files that no rule may cover.
}

// leastFiles says in how many files a rule must show. Only upstream's own commits, all of them,
// could tell a rule in one file from a fix that this file has missed.
func (s *Subject) leastFiles() int {
	if s.Archive != (baseline.Archive{}) || s.Scope.SameRepository || (s.History != nil && s.History.IsShallow()) {
		return 2
	}
	return 1
}

// Proposal is the config to add to one upstream.
type Proposal struct {
	Scope *drift.Scope // As it is without the proposal.
	infer.Inference
	infer.Layout
	Namesakes []string // Our files that share only their name with upstream's, and are to leave the scope.
	// BeforePatches is set if the rules are to run before the config's transforms, since its patch files are written for their result.
	BeforePatches bool

	Unrecorded []string // The files whose unrecorded edits were not learned from.
	Waiting    []string // The namesakes that stay in the scope, because they are red.

	exclusions map[int][]exclusion // By map. The moves count on from the config's maps.
	copies     []*copied
}

// exclusion is a glob for a map's exclude.
type exclusion struct{ pattern, why string }

// Empty reports whether nothing was found.
func (p *Proposal) Empty() bool { return len(p.Rules)+len(p.Moves)+len(p.Namesakes) == 0 }

// Propose compares each copy with the version that its row names.
func Propose(subject Subject) (*Proposal, error) {
	paths, err := subject.paths()
	if err != nil {
		return nil, err
	}
	pairs, err := subject.pairs(paths)
	if err != nil {
		return nil, err
	}
	p := &Proposal{Scope: subject.Scope, Layout: infer.Moves(subject.Scope.Maps, paths, pairs), exclusions: map[int][]exclusion{}}
	p.excludeMoved(paths)
	p.copies = copiesAmong(paths, p.Names)
	return p, p.study(&subject)
}

// Relearn replaces the rules with those that another pin gives. The subject's config has the proposal's maps and excludes, and none of its rules.
func (p *Proposal) Relearn(subject Subject) error {
	paths, err := subject.paths()
	if err != nil {
		return err
	}
	texts, files, err := subject.read(copiesAmong(paths, nil))
	if err != nil {
		return err
	}
	return p.learn(&subject, texts, files)
}

// WithoutRules returns the part of the proposal that is about maps.
func (p *Proposal) WithoutRules() *Proposal {
	rest := *p
	rest.Inference = infer.Inference{}
	return &rest
}

// study reads the proposal's copies, learns the rules, and finds the files that share only a name with upstream's.
func (p *Proposal) study(subject *Subject) error {
	texts, files, err := subject.read(p.copies)
	if err != nil {
		return err
	}
	isNamesake := make([]bool, len(files))
	_ = parallel.Each(len(files), func(i int) error {
		if f := &files[i]; f.Role != infer.Unread && pairing.IsNamesake(f.Path, f.Theirs, f.Ours) {
			isNamesake[i], f.Role = true, infer.Veto
		}
		return nil
	})
	if err := p.learn(subject, texts, files); err != nil {
		return err
	}
	for i, c := range texts {
		if subject.hasUnrecordedEdit(c) {
			p.Unrecorded = append(p.Unrecorded, c.name)
		}
		if !isNamesake[i] || !pairing.IsNamesake(c.name, p.Expected[i], files[i].Ours) {
			continue
		}
		if err := p.excludeNamesake(subject, c); err != nil {
			return err
		}
	}
	return nil
}

// maps returns the config's maps, and then the new ones.
func (p *Proposal) maps() []drift.Map {
	all := slices.Clone(p.Scope.Maps)
	for _, move := range p.Moves {
		all = append(all, move.Map)
	}
	return all
}

func (p *Proposal) exclude(owner int, name, why string) {
	rest, _ := object.Below(name, p.maps()[owner].To)
	p.exclusions[owner] = append(p.exclusions[owner], exclusion{glob.Literal(rest), why})
}

// excludeMoved takes each move out of its old map, and keeps a new folder from bringing files of our own into the scope.
func (p *Proposal) excludeMoved(paths []drift.Path) {
	joined := map[string]bool{}
	for _, name := range p.Names {
		joined[name] = true
	}
	for i, move := range p.Moves {
		p.exclude(move.Parent, move.Old, "we hold it as "+quote.Path(move.To))
		for _, own := range paths {
			if move.Folder && !own.InScope() && !joined[own.Name] && object.Within(own.Name, move.To) {
				p.exclude(len(p.Scope.Maps)+i, own.Name, "ours")
			}
		}
	}
}

func (p *Proposal) excludeNamesake(subject *Subject, c *copied) error {
	owner := infer.NewOwners(p.maps()).Of(c.name, c.Source)
	isRecorded := c.Row != nil && c.Row.Kind != baseline.Unreviewed && c.Row.Kind != baseline.Mirror && !subject.Adopting
	isLookedAfter := isRecorded || c.Recorded().Keeps != "" || p.Scope.IsFrozen(c.name) || slices.Contains(p.Scope.Watch, c.name)
	if owner < 0 || isLookedAfter || !utf8.ValidString(c.name) {
		return nil
	}
	atTip, err := subject.Tip.File(c.Source)
	if err != nil {
		return err
	}
	// Excluding a red file would turn it green. While adopting, only an older version of it counts.
	isRed := c.Severity == drift.Error || atTip != c.Upstream
	if subject.Adopting {
		isRed = c.base() != c.Upstream
	}
	if isRed {
		p.Waiting = append(p.Waiting, c.name)
		return nil
	}
	p.Namesakes = append(p.Namesakes, c.name)
	p.exclude(owner, c.name, "ours shares only its name")
	return nil
}

// WouldHelp reports whether a sample of the copies gives a rule or a namesake. It reads few files, however many there are.
func WouldHelp(subject Subject) (bool, error) {
	const mostDiffering, mostEqual = 100, 200
	subject.All, subject.History = true, nil
	result, err := drift.Compare(subject.Input)
	if err != nil {
		return false, err
	}
	all := copiesAmong(result.Paths, nil)
	differing := slices.DeleteFunc(slices.Clone(all), func(c *copied) bool { return c.State() != drift.Differs })
	equal := slices.DeleteFunc(all, func(c *copied) bool { return c.State() != drift.Same })
	if len(differing) == 0 {
		return false, nil
	}
	p := &Proposal{Scope: subject.Scope, exclusions: map[int][]exclusion{}, copies: append(sample(differing, mostDiffering), sample(equal, mostEqual)...)}
	err = p.study(&subject)
	return !p.Empty(), err
}

// sample returns at most so many copies, evenly spread.
func sample(copies []*copied, most int) (some []*copied) {
	for i := 0; i < len(copies); i += (len(copies) + most - 1) / most {
		some = append(some, copies[i])
	}
	return some
}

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

// copiesAmong pairs upstream's files with ours. Names has the new path of each moved file, by its old one.
func copiesAmong(paths []drift.Path, names map[string]string) (copies []*copied) {
	ours := map[string]drift.File{}
	for i := range paths {
		ours[paths[i].Name] = paths[i].Downstream
	}
	for i := range paths {
		name := cmp.Or(names[paths[i].Name], paths[i].Name)
		c := &copied{Path: &paths[i], name: name, ours: ours[name]}
		if c.isMoved() || c.base().Exists() {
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
	case slices.Contains(s.Distrusted, c.name):
		return c.ours, infer.Veto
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
			texts = append(texts, c)
			bases = append(bases, c.base())
			ours = append(ours, file)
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
			kept = append(kept, texts[i])
			files = append(files, *file)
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
