package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
)

// Source is an upstream repository: a local one, read in place, or the cache of a URL.
type Source interface {
	Resolve(revision string) (gitrepo.Commit, error)
	Commit(id object.ID) (gitrepo.Commit, error)
	Tags() ([]string, error)
	Branch() (string, error)
	// Everything makes all branches and tags readable, and returns their ids.
	Everything() ([]object.ID, error)
	// Repo holds the commits that the other methods have returned.
	Repo() *gitrepo.Repo
	String() string
}

// Source opens an upstream's repository.
func (w *Workspace) Source(scope *drift.Scope) (Source, error) {
	if scope.URL == "" {
		return nil, fmt.Errorf("upstream %q has no url; add one to %s, or pass --upstream", scope.Name, drift.ConfigFile)
	}
	return w.connect(scope.URL)
}

func (w *Workspace) connect(location string) (Source, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if source, open := w.sources[location]; open {
		return source, nil
	}
	source, err := w.openSource(location)
	if err == nil {
		w.sources[location] = source
	}
	return source, err
}

func (w *Workspace) openSource(location string) (Source, error) {
	if w.options.Connect != nil {
		return w.options.Connect(location)
	}
	if gitrepo.IsURL(location) {
		remote, err := gitrepo.OpenRemote(w.ctx, location, w.options.Access, w.options.History, w.Trees)
		if err != nil {
			return nil, err
		}
		w.closers = append(w.closers, remote.Close)
		return remote, nil
	}
	if !filepath.IsAbs(location) {
		location = filepath.Join(cmp.Or(w.Repo.Root, w.Repo.GitDir), location)
	}
	repo, err := gitrepo.Open(w.ctx, location, w.Trees)
	if err != nil {
		return nil, err
	}
	w.closers = append(w.closers, repo.Close)
	return repo, nil
}

// Tracked returns the commit that an upstream's ref or range of tags stands for now, and its name.
func Tracked(source Source, scope *drift.Scope) (commit gitrepo.Commit, name string, err error) {
	if scope.Tags == "" {
		commit, err = source.Resolve(scope.Ref)
		return commit, scope.Ref, err
	}
	tags, err := source.Tags()
	if err != nil {
		return commit, "", err
	}
	if name = highestTag(tags, scope.Tags); name == "" {
		return commit, "", fmt.Errorf("no tag of %s is in the range %q; widen tags in %s, or fetch the tags there", source, scope.Tags, drift.ConfigFile)
	}
	commit, err = source.Resolve("refs/tags/" + name)
	return commit, name, err
}

func highestTag(tags []string, versionRange string) (best string) {
	constraint, err := semver.NewConstraint(versionRange)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	// Sorted, so that of two spellings of one version the same one always wins.
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		version, err := semver.NewVersion(tag)
		// A bare number such as 20240101 is a date or a build, unless a v marks it as a version.
		isVersion := err == nil && strings.ContainsAny(tag, "v.")
		if isVersion && constraint.Check(version) && (highest == nil || !version.LessThan(highest)) {
			best, highest = tag, version
		}
	}
	return best
}
