// Package needs finds the upstream files that our copies come to need, and that the scope leaves out. Start with [Find].
//
// A file is needed if a copy's new version includes, imports or lists it, uses a name that only it
// defines, or has lost code to it. What a needed file needs is needed too. All of that is read from
// upstream's own bytes, where the names still fit upstream's layout.
package needs

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/references"
	"github.com/driftgate/driftgate/internal/text/lookalike"
)

// Change is what upstream does to the original of one of our copies. Either version may be absent.
type Change struct {
	Path              string // Ours.
	OldSource, Source string
	Before, After     drift.File
}

// Why is the way in which a file is needed.
type Why int

// The ways.
const (
	Included Why = iota + 1
	Imported
	Listed
	Used     // It defines [Need.Name].
	TookOver // It has code that the copy loses.
)

// Need is a file that our copies need, and that we do not hold.
type Need struct {
	Source string
	File   drift.File
	Path   string // Where it would go.
	Why    Why
	By     string // Our path of a file that needs it.
	Name   string
	// IsPlain says that the file is new, and lies among files like it that we hold. Nobody has to be asked about it.
	IsPlain bool
}

// mostNewFiles bounds the new files that are read, and in a partial clone fetched, for the code that they hold.
const mostNewFiles = 2000

// Find returns what some changes make our copies need of the input's upstream, in the order of its paths.
// Before is upstream as we held it so far. Files that isSettled accepts are passed over, as are those that we omit.
func Find(in *drift.Input, before drift.Snapshot, changes []Change, isSettled func(source string) bool) ([]Need, error) {
	if len(changes) == 0 || before.Format == 0 {
		return nil, nil
	}
	if some, err := leavesOutAny(in); err != nil || !some {
		return nil, err
	}
	l, err := readLayout(in, before, changes)
	if err != nil {
		return nil, err
	}
	f := finder{layout: l, isSettled: isSettled, found: map[string]Need{}}
	if err := f.readNewCode(changes); err != nil {
		return nil, err
	}
	namesakes, err := f.namesakesOfDeleted(changes)
	if err != nil {
		return nil, err
	}
	for changes = slices.Concat(changes, f.add(namesakes)); len(changes) > 0; {
		found, err := f.neededBy(changes)
		if err != nil {
			return nil, err
		}
		changes = f.add(found)
	}
	return slices.SortedFunc(maps.Values(f.found), func(a, b Need) int { return strings.Compare(a.Source, b.Source) }), nil
}

type finder struct {
	*layout
	isSettled func(source string) bool
	found     map[string]Need // By source.

	newCode  []newFile
	definers map[string][]string // The sources of newCode, by the names that they define.
	defined  map[string]bool     // The names that the changed copies define themselves.
	// doneWithout holds, by language, the files that our copies named before too.
	doneWithout map[string]map[string]bool
}

// newFile is code that is new upstream, in a file that the scope leaves out.
type newFile struct {
	source string
	lines  map[string]bool
}

// add keeps the needs that are new, and returns their files as the changes to look at next.
func (f *finder) add(needs []Need) (next []Change) {
	for _, need := range needs {
		earlier, isKnown := f.found[need.Source]
		if isKnown && (earlier.IsPlain || !need.IsPlain) {
			continue
		}
		need.File, need.Path = f.left[need.Source], f.placeFor(need.Source, need.By)
		if f.isCopyAt(need.Path) {
			// That is another file of the same name, such as a stub that includes this one.
			need.Path = path.Join(path.Dir(need.Path), path.Base(path.Dir(need.Source)), path.Base(need.Source))
		}
		ours, err := f.in.Downstream.File(need.Path)
		hasStandIn := err == nil && ours.Exists()
		if hasStandIn || f.isSettled(need.Source) {
			continue
		}
		f.found[need.Source] = need
		next = append(next, Change{Path: need.Path, Source: need.Source, After: need.File})
	}
	return next
}

// text returns nothing for what is absent, gone, too large or no text: nothing can be said of that.
func (f *finder) text(file drift.File) ([]byte, error) {
	if !file.IsRegular() {
		return nil, nil
	}
	texts, err := object.Texts(f.in.Upstream.BlobOf("", file))
	if object.IsUnreadable(err) || (texts == nil && err == nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return texts[0], nil
}

// prefetch may fail, since a file that cannot be had says so when it is read.
func (f *finder) prefetch(files []drift.File) { _ = object.Prefetch(f.in.Upstream, files) }

// readNewCode reads the files that could hold code for the changed copies: the new ones, and the changed ones beside our copies.
func (f *finder) readNewCode(changes []Change) error {
	languages := map[string]bool{}
	for _, c := range changes {
		languages[references.Language(c.Source)] = true
	}
	var near, far []string
	for source := range f.left {
		switch language := references.Language(source); {
		case language == "", !languages[language], f.old[source] == f.left[source]:
		case f.shareAround(source, references.Language) > 0:
			near = append(near, source)
		case f.isNew(source):
			far = append(far, source)
		}
	}
	slices.Sort(near)
	slices.Sort(far)
	sources := slices.Concat(near, far)
	sources = sources[:min(len(sources), mostNewFiles)]
	var files []drift.File
	for _, source := range sources {
		files = append(files, f.left[source], f.old[source])
	}
	f.prefetch(files)
	f.newCode, f.definers, f.defined = make([]newFile, len(sources)), map[string][]string{}, map[string]bool{}
	names := make([][]string, len(sources))
	err := parallel.Each(len(sources), func(i int) error {
		source := sources[i]
		text, err := f.text(f.left[source])
		if err != nil {
			return err
		}
		old, err := f.text(f.old[source])
		lines, oldLines := codeLines(source, text), codeLines(source, old)
		maps.DeleteFunc(lines, func(line string, _ bool) bool { return oldLines[line] })
		f.newCode[i] = newFile{source, lines}
		if references.IsLinked(source) {
			oldNames := references.Defines(source, old)
			names[i] = slices.DeleteFunc(references.Defines(source, text), func(name string) bool { return slices.Contains(oldNames, name) })
		}
		return err
	})
	for i, source := range sources {
		for _, name := range names[i] {
			f.definers[name] = append(f.definers[name], source)
		}
	}
	return err
}

// reading is what one change shows.
type reading struct {
	references []references.Reference // Those that are new.
	uses       []string               // The names of new files that it comes to use,
	defines    []string               // and those that it defines itself.
	heirs      []string
}

func (f *finder) neededBy(changes []Change) (needs []Need, err error) {
	var files []drift.File
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return !references.CanRead(c.Source) && references.Language(c.Source) == ""
	})
	for _, c := range changes {
		files = append(files, c.Before, c.After)
	}
	f.prefetch(files)
	readings := make([]reading, len(changes))
	err = parallel.Each(len(changes), func(i int) (err error) {
		readings[i], err = f.read(changes[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		for _, name := range readings[i].defines {
			f.defined[name] = f.defined[name] || f.copies[c.Source] != ""
		}
	}
	for i, c := range changes {
		own, err := f.judge(c, readings[i])
		if err != nil {
			return nil, err
		}
		needs = append(needs, own...)
	}
	return needs, nil
}

func (f *finder) read(c Change) (r reading, err error) {
	after, err := f.text(c.After)
	if err != nil {
		return r, err
	}
	if c.After.IsRegular() {
		r.references = slices.DeleteFunc(references.In(c.Source, after), func(ref references.Reference) bool { return !f.isLeftOut(f.tree.Resolve(c.Source, ref)) })
	}
	if len(r.references)+len(f.newCode) == 0 {
		return r, nil
	}
	before, err := f.text(c.Before)
	if err != nil {
		return r, err
	}
	if c.Before.IsRegular() {
		old := map[string]bool{}
		for _, ref := range references.In(c.OldSource, before) {
			old[ref.Key()] = true
		}
		r.references = slices.DeleteFunc(r.references, func(ref references.Reference) bool { return old[ref.Key()] })
	}
	if len(f.definers) > 0 {
		isDefined := func(name string) bool { return f.definers[name] != nil }
		if r.uses = references.Uses(after, isDefined); len(r.uses) > 0 {
			old := references.Uses(before, isDefined)
			r.uses = slices.DeleteFunc(r.uses, func(name string) bool { return slices.Contains(old, name) })
			r.defines = references.Defines(c.Source, after)
		}
	}
	// A library runs without the examples that it has handed to its tests.
	r.heirs = slices.DeleteFunc(f.heirsOf(c, before, after), func(source string) bool {
		return isAmongTests(source) && !isAmongTests(c.Source) && f.shareAround(source, references.Language) == 0
	})
	return r, nil
}

// isLeftOut reports whether a reference leads into the upstream, and to nothing that we hold or omit.
func (f *finder) isLeftOut(target references.Target) bool {
	return len(target.Files) > 0 && !slices.ContainsFunc(target.Files, func(source string) bool { return !f.left[source].Exists() })
}

// heirsOf returns the new files that have taken over code which a change removes:
// a good part of what they hold, or most of what was removed.
func (f *finder) heirsOf(c Change, before, after []byte) (sources []string) {
	const fewestLines = 5
	if len(f.newCode) == 0 {
		return nil
	}
	removed, kept := codeLines(c.OldSource, before), codeLines(c.Source, after)
	maps.DeleteFunc(removed, func(line string, _ bool) bool { return kept[line] })
	for _, file := range f.newCode {
		shared := 0
		for line := range removed {
			if file.lines[line] {
				shared++
			}
		}
		if shared >= fewestLines && (4*shared >= len(file.lines) || 2*shared >= len(removed)) {
			sources = append(sources, file.source)
		}
	}
	return sources
}

// namesakesOfDeleted finds the files that upstream has moved out of the scope, and rewritten too much to pass for renamed:
// the only new one with a deleted file's name, if it has a line of that file.
func (f *finder) namesakesOfDeleted(changes []Change) (needs []Need, err error) {
	byName := map[string][]string{}
	for source := range f.left {
		if f.isNew(source) && mayBeNeeded(source) && !isAmongTests(source) {
			byName[path.Base(source)] = append(byName[path.Base(source)], source)
		}
	}
	for _, c := range changes {
		namesakes := byName[path.Base(c.OldSource)]
		if c.After.Exists() || len(namesakes) != 1 {
			continue
		}
		before, oldErr := f.text(c.Before)
		after, newErr := f.text(f.left[namesakes[0]])
		if err := errors.Join(oldErr, newErr); err != nil {
			return nil, err
		}
		lines := codeLines(namesakes[0], after)
		for line := range codeLines(c.OldSource, before) {
			if lines[line] {
				needs = append(needs, Need{Source: namesakes[0], Why: TookOver, By: c.Path})
				break
			}
		}
	}
	return needs, nil
}

// codeLines returns the lines below the licence that are long enough to be one file's own, without their spaces.
func codeLines(source string, text []byte) map[string]bool {
	const shortest = 10
	lines := map[string]bool{}
	for line := range bytes.Lines(lookalike.Body(source, text)) {
		if line = bytes.Join(bytes.Fields(line), nil); len(line) >= shortest && !bytes.HasPrefix(line, []byte("#include")) {
			lines[string(line)] = true
		}
	}
	return lines
}

// judge turns what a change shows into needs. What a doubtful file needs is doubtful too.
func (f *finder) judge(c Change, r reading) (needs []Need, err error) {
	asker, isNeeded := f.found[c.Source]
	add := func(source string, why Why, name string, isPlain bool) {
		isPlain = isPlain && (!isNeeded || asker.IsPlain)
		needs = append(needs, Need{Source: source, Why: why, By: c.Path, Name: name, IsPlain: isPlain})
	}
	for _, ref := range r.references {
		target := f.tree.Resolve(c.Source, ref)
		if target.IsGuess {
			target.Files = target.Files[:1]
		}
		why := map[references.How]Why{references.Includes: Included, references.Imports: Imported, references.Lists: Listed}[ref.How]
		for _, source := range target.Files {
			switch {
			case why == Listed:
				// A build file also lists tests and demos, and files for platforms that we have left out.
				if share := f.shareAround(source, path.Ext); share > 0 && f.isNew(source) {
					add(source, why, "", share >= 0.5)
				}
			case target.IsGuess && f.isNamesake(source):
			case f.isNew(source):
				add(source, why, "", true)
			default:
				isKnown, err := f.wasDoneWithout(source, references.Language(c.Source))
				if err != nil {
					return nil, err
				}
				if !isKnown {
					add(source, why, "", false)
				}
			}
		}
	}
	for _, source := range r.heirs {
		add(source, TookOver, "", f.isNew(source) && f.shareAround(source, references.Language) > 0)
	}
	for _, name := range r.uses {
		for _, source := range f.definersFor(c, name, needs) {
			add(source, Used, name, f.isNew(source) && f.shareAround(source, references.Language) > 0)
		}
	}
	return needs, nil
}

// definersFor returns the files from which a change may take a name. Far from our copies, that is only
// the source of a header which it needs, or a file that bears the name, as that of a class does.
func (f *finder) definersFor(c Change, name string, needs []Need) []string {
	if f.defined[name] {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.definers[name]), func(source string) bool {
		hasHeader := slices.ContainsFunc(needs, func(need Need) bool { return withoutExtension(need.Source) == withoutExtension(source) })
		bearsName := path.Base(withoutExtension(source)) == name && !isAmongTests(source)
		isMeant := hasHeader || bearsName || f.shareAround(source, references.Language) > 0
		return !isMeant || source == c.Source || references.Language(source) != references.Language(c.Source)
	})
}

func withoutExtension(source string) string { return strings.TrimSuffix(source, path.Ext(source)) }

// wasDoneWithout reports whether a copy named an old file before too. We have then found a way without it, as with a config.h.
func (f *finder) wasDoneWithout(source, language string) (bool, error) {
	if named, isRead := f.doneWithout[language]; isRead {
		return named[source], nil
	}
	var sources []string
	var files []drift.File
	for held := range f.copies {
		if references.Language(held) == language && references.CanRead(held) {
			sources, files = append(sources, held), append(files, f.old[held])
		}
	}
	f.prefetch(files)
	named := map[string]bool{}
	for i, held := range sources {
		text, err := f.text(files[i])
		if err != nil {
			return false, err
		}
		if !files[i].Exists() {
			continue
		}
		for _, ref := range references.In(held, text) {
			for _, file := range f.tree.Resolve(held, ref).Files {
				named[file] = true
			}
		}
	}
	if f.doneWithout == nil {
		f.doneWithout = map[string]map[string]bool{}
	}
	f.doneWithout[language] = named
	return named[source], nil
}
