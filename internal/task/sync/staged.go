package sync

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// refuseToUnstage protects the versions that only the index has, of files that the plans do not write.
func (r *run) refuseToUnstage() error {
	replacing := map[string]object.File{}
	if r.Request.Commit {
		for _, edit := range slices.Concat(r.earlier, r.own) {
			replacing[edit.Path] = edit.File
		}
	}
	writtenEarlier := sync.OnceValue(r.writtenEarlier)
	var lost []string
	for _, change := range r.status.Changes {
		if !change.Index.Exists() || change.Index == change.Head {
			continue
		}
		file, replaced := replacing[change.Path]
		var loses bool
		if owner := slices.IndexFunc(r.Upstreams, func(u *Upstream) bool { return u.Scope.Baseline == change.Path }); owner >= 0 {
			u := r.Upstreams[owner]
			replaced = replaced || u.Plan.Baseline != nil
			loses = replaced && u.hasOnlyStagedWords(change)
		} else if replaced && file != change.Index {
			loses = writtenEarlier()[change.Path] != change.Index
		}
		if loses {
			lost = append(lost, change.Path)
		}
	}
	if len(lost) == 0 || !r.hasWork() {
		return nil
	}
	return fmt.Errorf("the sync would replace a staged version that is in no file or commit, so it wrote nothing: %s; "+
		"commit that version, or give it up with git add, and sync again", quote.List(lost))
}

// hasOnlyStagedWords reports whether the staged baseline has a reason or a comment that HEAD and the disk both lack.
// Its rows and notes are no loss, nor is a reason that was replaced: each command that writes the baseline leaves the staged one behind.
func (u *Upstream) hasOnlyStagedWords(change git.Change) bool {
	staged, errStaged := u.Downstream.Content(change.Index)
	committed, _ := u.Downstream.Content(change.Head)
	if errStaged != nil {
		return change.Unstaged
	}
	only := comments(staged)
	for _, kept := range [][]byte{u.Saved, committed} {
		for comment := range comments(kept) {
			delete(only, comment)
		}
	}
	return len(only) > 0 || u.hasOnlyStagedReason(staged, committed)
}

// hasOnlyStagedReason looks for a reason that was staged for a row which is HEAD's again on disk.
func (u *Upstream) hasOnlyStagedReason(staged, committed []byte) bool {
	stagedRows, stagedErr := baseline.Parse(u.Scope.Baseline, staged)
	committedRows, committedErr := baseline.Parse(u.Scope.Baseline, committed)
	if stagedErr != nil || committedErr != nil {
		return stagedErr != nil
	}
	for row := range stagedRows.Rows("") {
		own := row.Record().AllReasons().Own()
		if len(own) == 0 {
			continue
		}
		onDisk, _ := u.Baseline.Row(row.Path)
		if old, _ := committedRows.Row(row.Path); onDisk == old && !slices.Equal(own, old.Record().AllReasons().Own()) && old.Upstream == row.Upstream {
			return true
		}
	}
	return false
}

// comments returns the comments of a baseline that no command writes.
func comments(saved []byte) map[string]bool {
	text, _, _ := encoding.Decode(saved)
	found := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		key, _, _ := strings.Cut(line, ":")
		isOurs := slices.Contains([]string{
			"# driftgate-baseline", "# upstream-commit", "# upstream-archive", "# transforms", "# declined-commit", "# accepted-advisory", "# Divergence",
		}, key)
		if strings.HasPrefix(line, "#") && !isOurs {
			found[strings.TrimSpace(line)] = true
		}
	}
	return found
}

// writtenEarlier returns what a sync from HEAD to the uncommitted pins writes. Such a file
// can be made again, so it is no loss. Where that cannot be planned, nothing counts as such.
func (r *run) writtenEarlier() map[string]object.File {
	files := map[string]object.File{}
	for _, u := range r.Upstreams {
		old, errRows := committedRows(r.w, u.Side)
		in, errPin := u.At(u.Baseline.Pin())
		if errRows != nil || errPin != nil {
			continue
		}
		in.Baseline, in.Downstream, in.AllowEmpty = old, r.w.Head.Snapshot, true
		if plan, err := mirror.Sync(in, mirror.Move{}, mirror.Choices{}); err == nil {
			for _, edit := range plan.Edits() {
				files[edit.Path] = edit.File
			}
		}
	}
	return files
}
