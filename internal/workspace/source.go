package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
)

// Source opens an upstream.
func (w *Workspace) Source(scope *drift.Scope) (source.Source, error) {
	switch {
	case scope.SameRepository:
		changes, err := w.changes()
		return source.Itself(changes.snapshot, w.Repo, w.Head), err
	case scope.Archive != "":
		return w.archives(scope)
	case scope.URL == "":
		return nil, fmt.Errorf("upstream %q has no url; add one to %s, or pass --upstream", scope.Name, drift.ConfigFile)
	}
	return w.Connect(scope.URL)
}

// archives opens an upstream's archives, once for a workspace and all that follow from it.
func (w *Workspace) archives(scope *drift.Scope) (source.Source, error) {
	if w.options.Parent != nil {
		return w.options.Parent.archives(scope)
	}
	return w.once(fmt.Sprintf("%q", []string{scope.Archive, scope.URL, scope.Baseline, fmt.Sprint(scope.TagPattern)}), func() (source.Source, error) {
		archives, err := source.OpenArchives(w.ctx, scope, w.Repo.Format, w.sourceOptions())
		if err != nil {
			return nil, err
		}
		if scope.URL != "" {
			archives.Repository = func() (source.Source, error) { return w.Connect(scope.URL) }
		}
		archives.Earlier = sync.OnceValue(func() []baseline.Archive { return w.earlierArchives(scope) })
		w.closers = append(w.closers, archives.Close)
		return archives, nil
	})
}

// earlierArchives looks in the baseline's history for the releases from which a deferred or unmerged row may be.
func (w *Workspace) earlierArchives(scope *drift.Scope) (releases []baseline.Archive) {
	const mostCommits, mostReleases = 200, 8
	commits, _ := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Paths: []string{scope.Baseline}, Walk: history.FullHistory, Limit: mostCommits})
	for i := 0; i < len(commits) && len(releases) < mostReleases; i++ {
		content, _ := w.ReadFrom(commits[i].Snapshot, scope.Baseline)
		rows, err := baseline.Parse(scope.Baseline, content)
		if err != nil || rows.Archive().Version == "" {
			continue
		}
		release := rows.Archive()
		if release.Location == "" {
			release.Location = w.archiveAt(commits[i].Snapshot, scope)
		}
		if !slices.Contains(releases, release) {
			releases = append(releases, release)
		}
	}
	return releases
}

// archiveAt returns the archive that an earlier config gave the same baseline, or "".
func (w *Workspace) archiveAt(files object.Snapshot, scope *drift.Scope) string {
	read := func(path string) ([]byte, error) { return w.ReadFrom(files, path) }
	config, _ := read(drift.ConfigFile)
	scopes, _ := drift.ParseConfig(config, read)
	if i := slices.IndexFunc(scopes, func(s *drift.Scope) bool { return s.Baseline == scope.Baseline }); i >= 0 {
		return scopes[i].Archive
	}
	return ""
}

// WantHistory is [Options.History] for one upstream. It must come before anything is loaded.
func (w *Workspace) WantHistory(scope *drift.Scope) { w.deep[scope.URL] = true }

// Connect opens the repository at a location, once for a workspace and all that follow from it.
func (w *Workspace) Connect(location string) (source.Source, error) {
	if w.options.Parent != nil {
		return w.options.Parent.Connect(location)
	}
	return w.once(location, func() (source.Source, error) {
		if w.options.Connect != nil {
			return w.options.Connect(location)
		}
		options := w.sourceOptions()
		options.History = options.History || w.deep[location]
		src, err := source.Open(w.ctx, location, options)
		if err == nil {
			w.closers = append(w.closers, src.Close)
		}
		return src, err
	})
}

func (w *Workspace) once(key string, open func() (source.Source, error)) (source.Source, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if src, isOpen := w.sources[key]; isOpen {
		return src, nil
	}
	src, err := open()
	if err == nil {
		w.sources[key] = src
	}
	return src, err
}

func (w *Workspace) sourceOptions() source.Options {
	options := source.Options{Root: cmp.Or(w.Repo.Root, w.Repo.GitDir), History: w.options.History, Access: w.options.Access, Trees: w.Trees, AdmitArchive: w.options.AdmitArchive}
	options.Access.Downstream, options.Access.Terminal = w.Repo, &w.terminal
	options.RefIsNamed = w.options.Ref != ""
	return options
}
