package apply

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// backlog is how an upstream's baseline on disk is ahead of HEAD's.
type backlog struct {
	pin   object.ID // HEAD's; zero if it has none.
	paths []string  // Those whose rows differ. Their files belong in the same commit as the rows.
	sync  bool      // It is a sync that was not committed, and not only recorded edits.
}

func findBacklog(w *workspace.Workspace, side *workspace.Side, status gitrepo.Status) (backlog, error) {
	path := side.Scope.Baseline
	committed, err := w.Head.File(path)
	if err != nil {
		return backlog{}, err
	}
	if committed.Exists() && !slices.ContainsFunc(status.Changes, func(c gitrepo.Change) bool { return c.Path == path }) {
		return backlog{pin: side.Baseline.Pin()}, nil
	}
	old := baseline.New(object.ID{})
	if content, err := w.ReadFrom(w.Head.Snapshot, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return backlog{}, err
	} else if parsed, parseErr := baseline.Parse(path, content); parseErr == nil && !parsed.TwoColumn() {
		old = parsed
	}
	b := backlog{pin: old.Pin(), sync: !old.TwoColumn() && (old.Pin() != side.Baseline.Pin() || old.Transforms() != side.Baseline.Transforms())}
	for row := range side.Baseline.Rows("") {
		before, _ := old.Row(row.Path)
		if before == *row {
			continue
		}
		b.paths = append(b.paths, row.Path)
		if !b.sync && (before.Upstream != row.Upstream || before.Deferral.Base != row.Deferral.Base) {
			file, err := w.Head.File(row.Path)
			if err != nil {
				return backlog{}, err
			}
			b.sync = file != row.Downstream
		}
	}
	for row := range old.Rows("") {
		if _, kept := side.Baseline.Row(row.Path); !kept && side.Scope.Matches(row.Path) {
			b.paths, b.sync = append(b.paths, row.Path), b.sync || row.Upstream.Exists()
		}
	}
	return b, nil
}

func (r *syncRun) findBacklogFiles() error {
	written := map[string]bool{}
	for i := range r.writes {
		written[r.writes[i].Path] = true
	}
	for _, s := range r.Upstreams {
		for _, path := range s.backlog.paths {
			file, err := s.Downstream.File(path)
			if err != nil {
				return err
			}
			if !written[path] {
				r.backlogs = append(r.backlogs, object.Edit{Path: path, File: file})
			}
		}
	}
	return nil
}

// withBacklogAdvice explains a stop whose obstacles may be the files of an earlier sync, to another commit.
func (r *syncRun) withBacklogAdvice(stop error) error {
	for _, s := range r.Upstreams {
		if pin := s.Baseline.Pin(); stop != nil && s.Backlog && pin != s.Commit {
			return fmt.Errorf("%w; an earlier sync is not committed yet, and driftgate sync --name %s --ref %s --commit finishes it", stop, s.Scope.Name, pin)
		}
	}
	return stop
}
