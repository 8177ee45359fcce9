package sbom

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/check"
	"github.com/driftgate/driftgate/internal/text/quote"
)

const (
	headerBytes    = 2 << 10 // Where a file's SPDX line is looked for.
	longestLicence = 64 << 10
)

// licences returns what upstream declares for the files that we hold: each
// file's own SPDX line, or else the licence files of the nearest folder above it that has any.
func licences(copies *check.Judged) (*cdx.Licenses, error) {
	in := &copies.Side.Input
	held := slices.DeleteFunc(slices.Clone(copies.Compared.Paths), func(p drift.Path) bool { return !p.Upstream.IsRegular() || !p.Downstream.Exists() })
	inputs, err := inputsOfOutputs(copies)
	if err != nil {
		return nil, err
	}
	held = append(held, inputs...)
	// A mirror is read from our side, which spares a fetch.
	var theirs, ours []drift.File
	for _, p := range held {
		if p.Upstream.Blob == p.Downstream.Blob {
			ours = append(ours, p.Upstream)
		} else {
			theirs = append(theirs, p.Upstream)
		}
	}
	if err := errors.Join(object.Prefetch(in.Upstream, theirs), object.Prefetch(in.Downstream, ours)); err != nil {
		return nil, err
	}
	search := licenceSearch{upstream: in.Upstream, found: map[string]bool{}, visited: map[string]bool{}}
	for _, p := range held {
		side := in.Upstream
		if p.Upstream.Blob == p.Downstream.Blob {
			side = in.Downstream
		}
		header, err := object.Beginning(side, p.Upstream, headerBytes)
		if err != nil {
			return nil, err
		}
		if declared := spdxLine(string(header)); declared != "" {
			search.found[declared] = true
		} else if err := search.above(p.Source); err != nil {
			return nil, err
		}
	}
	return choices(slices.Sorted(maps.Keys(search.found))), nil
}

// inputsOfOutputs returns the upstream files that our generated ones are made from, whose licences come along.
func inputsOfOutputs(copies *check.Judged) (paths []drift.Path, err error) {
	scope, seen := copies.Side.Scope, map[*drift.Generator]bool{}
	for _, p := range copies.Compared.Paths {
		generator := scope.GeneratorOf(p.Name)
		if generator == nil || seen[generator] || !p.Downstream.Exists() {
			continue
		}
		seen[generator] = true
		inputs, err := generator.InputFiles(copies.Side.Upstream)
		if err != nil {
			return nil, err
		}
		for _, input := range inputs {
			if input.File.IsRegular() {
				paths = append(paths, drift.Path{Source: input.Path, Upstream: input.File})
			}
		}
	}
	return paths, nil
}

type licenceSearch struct {
	upstream drift.Snapshot
	found    map[string]bool // SPDX expressions, and pointers to files.
	visited  map[string]bool // Folders.
}

func (s *licenceSearch) above(source string) error {
	folder := object.Parent(source)
	if s.visited[folder] {
		return nil
	}
	s.visited[folder] = true
	entry, err := s.upstream.Entry(folder)
	if err != nil {
		return err
	}
	tree, err := object.ReadTree(s.upstream, entry.Blob)
	if err != nil {
		return err
	}
	var file object.Entry
	hasLicence := false
	for object.NextEntry(&tree, &file) {
		if file.Mode != object.Folder && isLicenceFile(file.Name) {
			hasLicence = true
			if err := s.read(object.Join(folder, file.Name), file.File); err != nil {
				return err
			}
		}
	}
	if hasLicence || folder == "" {
		return nil
	}
	return s.above(folder)
}

func (s *licenceSearch) read(name string, file drift.File) error {
	id := ""
	if file.IsRegular() {
		if err := object.Prefetch(s.upstream, []drift.File{file}); err != nil {
			return err
		}
		text, err := s.upstream.Store.Blob(file.Blob, longestLicence)
		if err != nil && !errors.Is(err, object.ErrTooLarge) {
			return err
		}
		if id = spdxLine(string(text)); id == "" {
			id = licence.Identify(string(text))
		}
	}
	if id == "" {
		id = "see " + quote.LogPath(name) + " in the upstream"
	}
	s.found[id] = true
	return nil
}

// isLicenceFile accepts LICENSE, COPYING.md and LICENSE-MIT, but not a source file such as license.go.
func isLicenceFile(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem, _, _ = strings.Cut(stem, "-")
	extension := path.Ext(name)
	return slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "UNLICENSE"}, stem) &&
		(strings.HasPrefix(name, stem) || slices.Contains([]string{"", ".txt", ".md", ".rst"}, extension))
}

// spdxLine returns the expression of a text's only SPDX line. It must stand
// near the top, after nothing but a comment's marks, or it may be about some other file.
func spdxLine(text string) string {
	const tag = "SPDX-License-Identifier:"
	before, rest, found := strings.Cut(text, tag)
	expression, _, whole := strings.Cut(rest, "\n")
	marks := before[strings.LastIndexByte(before, '\n')+1:]
	if !found || !whole || strings.Contains(rest, tag) || strings.Count(before, "\n") > 10 || strings.Trim(marks, " \t/*#;%<!-.") != "" {
		return ""
	}
	return quote.LogLine(strings.Join(strings.Fields(strings.TrimRight(expression, " \t\r*/->")), " "))
}

// choices gives an id or an expression only where SPDX is sure to know it.
// CycloneDX allows an expression only by itself.
func choices(found []string) *cdx.Licenses {
	if len(found) == 0 {
		return nil
	}
	var list cdx.Licenses
	for _, name := range found {
		switch {
		case isKnownID(name):
			list = append(list, cdx.LicenseChoice{License: &cdx.License{ID: name}})
		case len(found) == 1 && isKnownExpression(name):
			list = append(list, cdx.LicenseChoice{Expression: name})
		default:
			list = append(list, cdx.LicenseChoice{License: &cdx.License{Name: name}})
		}
	}
	return &list
}

const knownIDs = "0BSD AGPL-3.0-only AGPL-3.0-or-later Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 BUSL-1.1 CC0-1.0 EPL-2.0 " +
	"GPL-2.0 GPL-2.0+ GPL-2.0-only GPL-2.0-or-later GPL-3.0 GPL-3.0+ GPL-3.0-only GPL-3.0-or-later ISC " +
	"LGPL-2.1 LGPL-2.1+ LGPL-2.1-only LGPL-2.1-or-later LGPL-3.0-only LGPL-3.0-or-later MIT MIT-0 MPL-2.0 Unlicense Zlib"

func isKnownID(id string) bool { return slices.Contains(strings.Fields(knownIDs), id) }

// isKnownExpression accepts known ids joined by AND and OR, without brackets.
func isKnownExpression(expression string) bool {
	words := strings.Fields(expression)
	for i, word := range words {
		fits := isKnownID(word)
		if i%2 == 1 {
			fits = word == "AND" || word == "OR"
		}
		if !fits {
			return false
		}
	}
	return len(words)%2 == 1
}
