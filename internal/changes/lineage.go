package changes

import (
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// lineage is one upstream file, through its renames.
type lineage struct {
	names    []string  // Oldest first.
	versions []version // Along the main line, oldest first.
	pinned   int       // Which of them the pin has.
	steps    []step    // Of the commits in question.
}

type version struct {
	object.File
	entered int // As in a revision. The first version is older than all of them.
}

// step is what one commit did to a file.
type step struct {
	*revision
	git.FileChange
	from string // Its path before a rename; otherwise "".
}

// followFiles returns the files that the commits in question change.
func (h *history) followFiles() ([]*lineage, error) {
	if err := h.findRenames(); err != nil {
		return nil, err
	}
	var asked []*lineage
	current := make(map[string]*lineage)
	for _, r := range h.commits {
		for _, s := range r.steps() {
			l := lineageOf(s, current)
			if r.onMainLine {
				l.addVersion(s)
			}
			if r.asked && len(l.steps) == 0 {
				asked = append(asked, l)
			}
			if r.asked {
				l.steps = append(l.steps, s)
			}
		}
	}
	return asked, nil
}

// steps returns a commit's changes, with the two halves of each rename as one.
func (r *revision) steps() (steps []step) {
	renamed := make(map[string]bool)
	for _, old := range r.renames {
		renamed[old.Source] = true
	}
	for _, change := range r.Changes {
		if old, isRename := r.renames[change.Path]; isRename {
			change.Before = old.File
			steps = append(steps, step{r, change, old.Source})
		} else if !renamed[change.Path] {
			steps = append(steps, step{r, change, ""})
		}
	}
	return steps
}

// lineageOf goes by the file that was last seen at each path. An old path keeps
// its file, which a branch may still change there, until a new file takes the path.
func lineageOf(s step, current map[string]*lineage) *lineage {
	name := s.Path
	if s.from != "" {
		name = s.from
	}
	l := current[name]
	isReused := l != nil && !s.Before.Exists() && l.newestName() != name
	if isReused && s.inPin {
		l.forget(name) // Our file of that name is the new one.
	}
	if l == nil || isReused {
		l = &lineage{names: []string{name}}
	}
	if s.from != "" {
		l.forget(s.Path)
		l.names = append(l.names, s.Path)
	}
	current[name], current[s.Path] = l, l
	return l
}

func (l *lineage) forget(name string) {
	l.names = slices.DeleteFunc(l.names, func(old string) bool { return old == name })
}

func (l *lineage) newestName() string { return l.names[len(l.names)-1] }

func (l *lineage) addVersion(s step) {
	if len(l.versions) == 0 && s.Before.Exists() {
		l.versions = append(l.versions, version{File: s.Before})
	}
	if s.After.Exists() {
		l.versions = append(l.versions, version{s.After, s.entered})
	}
	if s.inPin {
		l.pinned = max(len(l.versions)-1, 0)
	}
}

// divide returns how many versions came before a step, and the first that came of it.
func (l *lineage) divide(s step) (earlier, later int) {
	if s.entered == 0 {
		return 0, len(l.versions)
	}
	at, _ := slices.BinarySearchFunc(l.versions, s.entered, func(v version, entered int) int { return v.entered - entered })
	return at, at
}
