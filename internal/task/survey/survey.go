// Package survey is driftgate scan: it says which of a project's copies are gated, and adopts the others.
// Start with [Run]. Package scan finds the copies, and package adopt tries an upstream on each.
package survey

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/scan"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Request says where to look, and whether to adopt.
type Request struct {
	workspace.Options
	Paths   []string // As typed. Without any, all of the project.
	Against []string // Repositories, as typed.
	Adopt   bool
	// Announce is called with each URL from the project's files or the catalogue, before it is contacted.
	Announce func(url string)
}

// Found is a copy, and how it stands to the gate.
type Found struct {
	scan.Copy
	Gated bool

	Adopted  *adopt.Adopted // Set if this run has adopted it.
	Refusal  error          // Why this run has not.
	FreeName string         // What init must call it, if its own name is taken.
}

// IsOpen reports whether nothing watches the copy.
func (f *Found) IsOpen() bool { return !f.Gated && !f.Managed }

// Result is every copy, in the order of their paths.
type Result struct {
	Copies  []Found
	Unread  []error
	Against []string // The repositories that were looked for, as a config names them.
	// Unreached is set if one of the repositories to look for could not be read, so that copies may be missing.
	Unreached error

	Files        []worktree.File // What was written.
	Covers, Ours []string        // What those keys of the config have gained.
	Doubtful     []string        // The files that now need an owner, and bear another's copyright.
}

// Open returns the copies that nothing watches.
func (r *Result) Open() []Found {
	return slices.DeleteFunc(slices.Clone(r.Copies), func(f Found) bool { return !f.IsOpen() })
}

// survey is one run.
type survey struct {
	*adopt.Project
	ours  glob.Set
	paths []string // From the root.
}

// Run scans the working tree. It writes only to adopt, and then once.
func Run(checkout *task.Checkout, request Request) (result Result, err error) {
	request.History = true
	batch, err := adopt.NewBatch(checkout, request.Options)
	if err != nil {
		return result, err
	}
	s := &survey{Project: batch.Project}
	if err := s.choosePaths(request.Paths); err != nil {
		return result, err
	}
	a := &adopter{survey: s, batch: batch, announce: request.Announce, named: map[string]string{}, reached: map[string]error{}, joined: map[string]bool{}}
	var matches []scan.Match
	for _, typed := range request.Against {
		match, err := a.match(typed)
		matches, result.Against = append(matches, match), append(result.Against, match.Upstream)
		result.Unreached = errors.Join(result.Unreached, err)
	}
	found, err := s.find(matches)
	if err != nil {
		return result, err
	}
	result.Copies, result.Unread = s.judge(found.Copies), found.Unread
	if !request.Adopt {
		return result, nil
	}
	if err := a.adoptAll(&result, &found); err != nil {
		return result, err
	}
	return result, checkout.Write(result.Files...)
}

// Ungated returns the copies in a workspace's snapshot that nothing watches.
func Ungated(w *workspace.Workspace) ([]Found, error) {
	project, err := adopt.ReadProject(w)
	if err != nil {
		return nil, err
	}
	s := &survey{Project: project}
	found, err := s.find(nil)
	result := Result{Copies: s.judge(found.Copies)}
	return result.Open(), err
}

// choosePaths resolves the typed paths. It refuses one that holds nothing, so that a typo does not read as "no copies".
func (s *survey) choosePaths(typed []string) (err error) {
	if s.paths, err = s.Workspace.Paths(typed); err != nil {
		return err
	}
	for _, name := range s.paths {
		if entry, err := s.Files.Entry(name); err != nil {
			return err
		} else if name != "" && !entry.Exists() {
			return fmt.Errorf("git holds no file at %s; check the path, which starts at the current directory, and git's ignore list", quote.Path(name))
		}
	}
	return nil
}

func (s *survey) find(matches []scan.Match) (scan.Result, error) {
	if s.Config != nil {
		_, ours, err := drift.ParseCoverage(s.Config)
		for _, pattern := range ours {
			err = errors.Join(err, s.ours.Add(pattern))
		}
		if err != nil {
			return scan.Result{}, err
		}
	}
	found, err := scan.Find(scan.Input{Files: s.Files, Messages: s.Messages, Remotes: s.Workspace.Repo.RemoteURLs(), Libraries: catalogue.All(), Matches: matches})
	for _, c := range found.Copies {
		for i := range c.Candidates {
			c.Candidates[i].URL = git.Redact(c.Candidates[i].URL)
		}
	}
	return found, err
}

// match looks for a repository's code in all of the project.
func (a *adopter) match(typed string) (match scan.Match, err error) {
	if match.Upstream, err = a.batch.Location(typed); err != nil {
		return match, err
	}
	location := match.Upstream
	if git.IsURL(typed) {
		location = typed // It may hold a login.
	}
	a.named[match.Upstream] = location
	match.Name = path.Base(strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(match.Upstream, "/"), ".git"), "/"))
	match.Originals, err = a.batch.CopiesOf(location)
	return match, err
}

// judge says of each copy whether it is gated. It drops those that the config lists as ours, and adds those that only the config knows.
func (s *survey) judge(copies []scan.Copy) (all []Found) {
	for _, c := range copies {
		c.Core = slices.DeleteFunc(slices.Clone(c.Core), s.ours.Covers)
		if !c.IsFolder && !c.Managed {
			c.Paths = c.Core
		}
		if len(c.Core) > 0 || c.Managed {
			all = append(all, s.split(Found{Copy: c})...)
		}
	}
	listed := map[*drift.Scope]bool{}
	for _, f := range all {
		for _, name := range f.Core {
			if f.Gated {
				listed[s.OwnerOf(name)] = true
			}
		}
	}
	for _, scope := range s.Scopes {
		if !listed[scope] {
			all = append(all, s.configured(scope)...)
		}
	}
	slices.SortStableFunc(all, func(a, b Found) int { return strings.Compare(a.Paths[0], b.Paths[0]) })
	return slices.DeleteFunc(all, func(f Found) bool { return !s.touches(f.Paths...) })
}

// split returns a copy with its state. A directory is gated if most of its code is; a list of files falls into those that are and the rest.
func (s *survey) split(f Found) []Found {
	var gated, open []string
	for _, name := range f.Core {
		if s.OwnerOf(name) != nil {
			gated = append(gated, name)
		} else {
			open = append(open, name)
		}
	}
	if len(gated) == 0 || (f.IsFolder && !s.isMost(gated, open)) {
		return []Found{f}
	}
	rest := f
	f.Gated, f.Refusal = true, nil
	if f.Adopted == nil && !f.Managed {
		// A sync leaves our notes as they are, so only a gated file can tell the version.
		f.Version = ""
		if s.OwnerOf(f.Declared.Path) != nil {
			f.Version = f.Declared.Version
		}
	}
	// The config's URL replaces the guesses, unless this copy is nested in another, and so has an upstream of its own.
	owner := s.OwnerOf(gated[0])
	cameWithAnother := slices.ContainsFunc(owner.Copies(), func(place string) bool { return place != f.Paths[0] && object.Within(f.Paths[0], place) })
	if !cameWithAnother {
		f.Candidates = []scan.Candidate{{URL: git.Redact(owner.Location()), Trust: scan.ByRecord}}
	}
	if f.IsFolder || len(open) == 0 {
		return []Found{f}
	}
	f.Paths, f.Core = gated, gated
	rest.Paths, rest.Core, rest.Adopted = open, open, nil
	return []Found{f, rest}
}

// isMost reports whether some files are most of a directory's code, or the rest is only the glue that a single header needs.
func (s *survey) isMost(some, rest []string) bool {
	const mostGlue, timesLarger = 2, 10
	if len(some) > len(rest) || len(rest) > mostGlue {
		return len(some) > len(rest)
	}
	size := 0
	for _, name := range some {
		size += s.sizeOf(name)
	}
	return !slices.ContainsFunc(rest, func(name string) bool {
		own := s.sizeOf(name)
		return own > size || (timesLarger*own > size && !scan.IsCalledGlue(name))
	})
}

// sizeOf takes a file that cannot be read for a huge one.
func (s *survey) sizeOf(name string) int {
	file, fileErr := s.Files.File(name)
	content, err := s.Files.Content(file)
	if fileErr != nil || err != nil {
		return object.MaxContent
	}
	return len(content)
}

// configured returns the copy of an upstream that has a baseline, where nothing else tells of it.
func (s *survey) configured(scope *drift.Scope) []Found {
	c := scan.Copy{Name: scope.Name, Evidence: []string{drift.ConfigFile + " has it"}}
	c.Candidates = []scan.Candidate{{URL: git.Redact(scope.Location()), Trust: scan.ByRecord}}
	for _, place := range scope.Copies() {
		files := object.Walk(s.Files, place, place, nil)
		for files.Next() {
			if s.OwnerOf(string(files.Path)) == scope {
				c.Paths = append(c.Paths, path.Clean(place))
				break
			}
		}
	}
	if len(c.Paths) == 0 {
		return nil
	}
	c.Paths = slices.Compact(slices.Sorted(slices.Values(c.Paths)))
	return []Found{{Copy: c, Gated: true}}
}

// touches reports whether one of some places lies in a path that the user gave, or holds one.
func (s *survey) touches(places ...string) bool {
	holdsPath := func(place string) bool {
		return slices.ContainsFunc(s.paths, func(name string) bool { return object.Within(name, place) })
	}
	return slices.ContainsFunc(places, s.isChosen) || slices.ContainsFunc(places, holdsPath)
}

// isChosen reports whether a place lies in a path that the user gave.
func (s *survey) isChosen(place string) bool {
	return len(s.paths) == 0 || slices.ContainsFunc(s.paths, func(name string) bool { return object.Within(place, name) })
}
