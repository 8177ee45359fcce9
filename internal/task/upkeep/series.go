package upkeep

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// SeriesRequest says which differences to write down, and where. Its paths are as the user typed them; none stands for all.
type SeriesRequest struct {
	Workspace workspace.Options
	Folder    string
	Paths     []string
}

// Series is what was written.
type Series struct {
	Upstream, Folder string
	Files            []string
	IsConfigured     bool   // The config's patches takes them in already.
	List             string // The config's quilt series in that folder, which must name them.
}

// ExportSeries turns the differences of our copies into patch files, for a patches transform.
// It writes one for each reason, at our paths and after the transforms. It overwrites no file.
func ExportSeries(checkout *task.Checkout, request SeriesRequest) (result Series, err error) {
	request.Workspace.Pinned = true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	if len(w.Scopes) > 1 {
		return result, errors.New("a series of patches is for one upstream; add --name")
	}
	side, paths, err := pathsToExport(w, request.Paths)
	if err != nil {
		return result, err
	}
	if result.Folder, err = w.Path(request.Folder); err != nil {
		return result, err
	}
	reasons, changes, err := changesByReason(side, paths)
	if err != nil {
		return result, err
	}
	var files []worktree.File
	earlier := side.Scope.Patches()
	for i, reason := range reasons {
		name := object.Join(result.Folder, fmt.Sprintf("%04d-%s.patch", lastNumber(earlier)+i+1, slug(reason)))
		content := fmt.Appendf(nil, "Subject: %s\n\n---\n%s", quote.Line(reason), changes[reason])
		// An equal file may be from a run that was killed as it ended.
		if there, err := w.ReadFile(name); err != nil {
			files = append(files, worktree.File{Path: name, Content: content})
		} else if !bytes.Equal(there, content) {
			return result, fmt.Errorf("%s exists already; name another directory", quote.Path(name))
		}
		result.Files = append(result.Files, name)
	}
	result.Upstream = side.Scope.Name
	result.IsConfigured = slices.ContainsFunc(side.Scope.Transforms, func(t drift.Transform) bool { return t.Patches == object.Join(result.Folder, "*.patch") })
	if earlier != nil {
		if i := slices.IndexFunc(earlier.Lists, func(list string) bool { return object.Parent(list) == result.Folder }); i >= 0 {
			result.List = earlier.Lists[i]
		}
	}
	return result, checkout.Write(files...)
}

// pathsToExport returns the files that both sides hold and that differ, and any other that is named.
func pathsToExport(w *workspace.Workspace, typed []string) (*workspace.Side, []drift.Path, error) {
	selected, err := w.Select(typed)
	if err != nil {
		return nil, nil, err
	}
	side, named := selected.Sides[0], selected.Named
	paths := slices.DeleteFunc(selected.Paths[0], func(p drift.Path) bool {
		isWanted := p.State() == drift.Differs || slices.Contains(named, p.Name)
		return !p.HasOriginal() || p.Expected == p.Downstream || !isWanted
	})
	if err := side.PrefetchMerges(paths); err != nil {
		return nil, nil, err
	}
	return side, paths, refuseLosses(side, paths, named)
}

// refuseLosses holds an export to the rule of record, since its patches will vouch for the copies:
// an edit that loses a recorded patch or an upstream change is accepted only by name.
func refuseLosses(side *workspace.Side, paths []drift.Path, named []string) error {
	folders, unrecorded := slices.Clone(named), map[string]bool{}
	for i := range paths {
		p := &paths[i]
		if slices.Contains(named, p.Name) {
			folders = slices.DeleteFunc(folders, func(name string) bool { return name == p.Name })
		} else if p.Downstream != p.Recorded().Downstream && !p.Behind() {
			unrecorded[p.Name] = true
		}
	}
	if len(unrecorded) == 0 {
		return nil
	}
	if len(named) == 0 {
		folders = []string{""}
	}
	steps, err := PassedOver(side, folders)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if passed, isPassedOver := step.Causes[0].(cause.PassedOver); isPassedOver && unrecorded[step.Path] {
			why, _ := step.Subject().Words(passed.Cause)
			return fmt.Errorf("%s: %s; restore it from git, or name it to export that too", quote.Path(step.Path), why)
		}
	}
	return nil
}

// lastNumber returns the number after which a new patch's name sorts last.
func lastNumber(earlier *patch.Series) (last int) {
	if earlier == nil {
		return 0
	}
	for _, file := range earlier.Files {
		digits, _, _ := strings.Cut(path.Base(file.Path), "-")
		number, _ := strconv.Atoi(digits) // A name without one counts for nothing.
		last = max(last, number)
	}
	return max(last, len(earlier.Files))
}

func changesByReason(side *workspace.Side, paths []drift.Path) (reasons []string, changes map[string]*bytes.Buffer, err error) {
	changes = map[string]*bytes.Buffer{}
	for i := range paths {
		p, row := &paths[i], paths[i].Recorded()
		switch {
		case slices.Contains(side.Unmerged, p.Name):
			return nil, nil, cause.SettleFirst(p.Name)
		case p.Behind(), row.Kind == baseline.Deferred:
			return nil, nil, fmt.Errorf("%s lacks a change of upstream's, which its patch would undo; sync first, or name the other paths", quote.Path(p.Name))
		case p.BadPatch != "":
			return nil, nil, fmt.Errorf("%s does not apply to %s; fix that first", quote.Path(p.BadPatch), quote.Path(p.Name))
		case p.Upstream.Mode == object.Submodule, p.Downstream.Mode == object.Submodule:
			return nil, nil, fmt.Errorf("%s is a submodule, which cannot travel in a patch; name the other paths", quote.Path(p.Name))
		}
		reason := cmp.Or(row.Reason, "Change "+p.Name)
		if changes[reason] == nil {
			reasons, changes[reason] = append(reasons, reason), &bytes.Buffer{}
		}
		if err := writeChange(changes[reason], &side.Input, p); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", quote.Path(p.Name), err)
		}
	}
	return reasons, changes, nil
}

func writeChange(out *bytes.Buffer, in *drift.Input, p *drift.Path) error {
	expected, err := in.Expected(p.Name, p.Upstream)
	if err != nil {
		return err
	}
	before, err := patch.VersionOf(expected)
	if err != nil {
		return err
	}
	after, err := patch.VersionOf(in.Ours(p.Name, p.Downstream))
	if err != nil {
		return err
	}
	return patch.WriteGit(out, in.Downstream.Format, p.Name, p.Name, before, after)
}

func slug(reason string) string {
	words := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(reason), "-")
	return cmp.Or(strings.Trim(words[:min(len(words), 50)], "-"), "change")
}
