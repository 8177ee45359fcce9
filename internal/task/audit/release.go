package audit

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// readsAsRelease reports a commit whose subject or files show that it only marks a version.
func (h *graph) readsAsRelease(id object.ID) (bool, error) {
	if isReleaseSubject(strings.TrimSpace(h.entry(id).Subject)) {
		return true, nil
	}
	paths, err := h.changedPaths(id)
	return all(paths, func(source string) bool { return h.isNotesIn(id, source) }), err
}

// isRelease reports a commit that a record may name for its version, and not for its change.
func (h *graph) isRelease(id object.ID) (bool, error) {
	if len(h.tagsOf[id]) > 0 {
		return true, nil
	}
	return h.readsAsRelease(id)
}

// onlyBoundsAFix reports a release, or a commit that changes no code: bisection can end on any commit after the fix.
func (h *graph) onlyBoundsAFix(id object.ID) (bool, error) {
	if isRelease, err := h.isRelease(id); err != nil || isRelease {
		return true, err
	}
	paths, err := h.changedPaths(id)
	return all(paths, func(source string) bool { return h.isAsideIn(id, source) }), err
}

// releases lists the commits that have the tag of a finished version, newest first.
func (h *graph) releases() (commits []object.ID) {
	isFinished := func(tag string) bool { return isVersionTag(tag) && !isPreReleaseTag(tag) }
	for id, tags := range h.tagsOf {
		if _, known := h.index[id]; known && slices.ContainsFunc(tags, isFinished) {
			commits = append(commits, id)
		}
	}
	slices.SortFunc(commits, func(a, b object.ID) int { return h.index[a] - h.index[b] })
	return commits
}

// before keeps those of some commits that a later one descends from.
func (h *graph) before(later object.ID, commits []object.ID) []object.ID {
	return slices.DeleteFunc(slices.Clone(commits), func(id object.ID) bool { return id == later || !h.contains(later, id) })
}

// tagged returns the commit of a version's tag, such as v1.2.3 or curl-1_2_3 for 1.2.3. It is zero unless just one fits.
func (h *graph) tagged(version string) (only object.ID) {
	for _, name := range []string{version, "v" + version} {
		if id, exists := h.tags[name]; exists {
			return id
		}
	}
	dotted := strings.NewReplacer("_", ".", "-", ".")
	for name, id := range h.tags {
		if start := strings.IndexAny(name, "0123456789"); start < 0 || dotted.Replace(name[start:]) != dotted.Replace(version) {
			continue
		}
		if !only.IsZero() && only != id {
			return object.ID{}
		}
		only = id
	}
	return only
}
