package needs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/references"
)

// layout says which of upstream's files we hold, and where.
type layout struct {
	in      *drift.Input
	tree    *references.Tree
	copies  map[string]string     // Our paths, by their sources.
	held    []string              // The keys of copies, in order.
	left    map[string]drift.File // The files that have neither a copy nor a row.
	old     map[string]drift.File // All files as they were before.
	oldList []string              // The keys of old, in order.
}

// leavesOutAny is the quick test. It does not enter a directory that a map takes whole.
func leavesOutAny(in *drift.Input) (bool, error) {
	var whole []string
	for _, m := range in.Scope.Maps {
		if !m.OnlyExisting && len(m.Include)+len(m.IncludeFrom)+len(m.Exclude) == 0 {
			whole = append(whole, m.From)
		}
	}
	isTaken := object.NewPlaces(whole).Hold
	files := object.Walk(in.Upstream, "", "", func(directory string) bool { return !isTaken(directory) })
	for files.Next() {
		if source := string(files.Path); !isTaken(source) && mayBeNeeded(source) {
			return true, nil
		}
	}
	return false, files.Err()
}

// mayBeNeeded is false for what nearly every repository has beside its code.
func mayBeNeeded(source string) bool {
	return !strings.HasPrefix(source, ".") && !slices.Contains([]string{"", ".md", ".rst"}, path.Ext(source))
}

func readLayout(in *drift.Input, before drift.Snapshot, changes []Change) (*layout, error) {
	l := &layout{in: in, copies: map[string]string{}, left: map[string]drift.File{}, old: map[string]drift.File{}}
	for _, c := range changes {
		l.copies[c.Source] = c.Path
		if c.Before.Exists() {
			l.copies[c.OldSource] = c.Path
		}
	}
	var sources []string
	files := object.Walk(in.Upstream, "", "", nil)
	for files.Next() {
		source := string(files.Path)
		sources = append(sources, source)
		if l.copies[source] != "" || in.IsOwnCopy(source) {
			continue
		}
		switch omittedAs, copied := in.CopyOf(source); {
		case copied:
			l.copies[source] = l.heldAt(source)
		case omittedAs == "" && files.File.Mode != object.Submodule && len(in.Scope.OutputsOf(source)) == 0:
			l.left[source] = files.File
		}
	}
	if err := files.Err(); err != nil {
		return nil, err
	}
	l.tree = references.NewTree(sources)
	for source := range l.copies {
		l.held = append(l.held, source)
	}
	slices.Sort(l.held)
	files = object.Walk(before, "", "", nil)
	for files.Next() {
		source := string(files.Path)
		l.old[source], l.oldList = files.File, append(l.oldList, source)
	}
	return l, files.Err()
}

// heldAt chooses among the places that the maps give a source.
func (l *layout) heldAt(source string) string {
	places := l.in.Scope.Places(source)
	i := slices.IndexFunc(places, func(name string) bool {
		return l.in.Baseline.Record(name).Ours.Exists() || l.in.Admits(name, source)
	})
	return places[max(i, 0)]
}

// isCopyAt reports whether one of our paths holds a copy, even one that is about to be deleted.
func (l *layout) isCopyAt(name string) bool {
	return slices.ContainsFunc(l.held, func(source string) bool { return l.copies[source] == name })
}

func (l *layout) isNew(source string) bool { return !l.old[source].Exists() }

// below returns those of some sorted paths that lie in a directory, at any depth.
func below(sorted []string, directory string) []string {
	if directory == "" {
		return sorted
	}
	start, _ := slices.BinarySearch(sorted, directory+"/")
	end, _ := slices.BinarySearch(sorted, directory+"0") // The byte after the slash.
	return sorted[start:end]
}

// shareAround returns how much we held of the files that are like one and lie around it, from 0 to 1.
//
// Those are the old files of its kind in its directory, or else all old files there. For a new directory they are all those
// of its kind below the nearest old one. It counts as none of ours unless we held most of these, or if its name is one for tests or demos.
func (l *layout) shareAround(source string, kind func(string) string) float64 {
	directory := object.Parent(source)
	isLike := func(other string) bool { return kind(other) == kind(source) }
	isBeside := func(other string) bool { return object.Parent(other) == directory }
	if around := below(l.oldList, directory); slices.ContainsFunc(around, isBeside) {
		if share, some := l.share(around, func(other string) bool { return isBeside(other) && isLike(other) }); some {
			return share
		}
		share, _ := l.share(around, isBeside)
		return share
	}
	for directory != "" && len(below(l.oldList, directory)) == 0 {
		if isAncillary().MatchString(path.Base(directory)) {
			return 0
		}
		directory = object.Parent(directory)
	}
	if share, _ := l.share(below(l.oldList, directory), isLike); share > 0.5 {
		return share
	}
	return 0
}

// isNamesake reports whether a file that only a search path leads to is more likely to share its name with
// a system's header than to be meant. It lies where we hold nothing, and is old or among the tests.
func (l *layout) isNamesake(source string) bool {
	isAside := !l.isNew(source) || isAmongTests(source)
	return isAside && l.shareAround(source, references.Language) == 0
}

// isAmongTests reports whether a file lies below a directory for tests, demos or the like.
func isAmongTests(source string) bool {
	return slices.ContainsFunc(strings.Split(object.Parent(source), "/"), isAncillary().MatchString)
}

var isAncillary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[-_.])(test(s|ing|data|suite)?|docs?|examples?|samples?|demos?|bench(es|marks?)?|fuzz(ers?|ing)?|tools)($|[-_.])`)
})

func (l *layout) share(sources []string, counts func(string) bool) (share float64, some bool) {
	all, held := 0, 0
	for _, source := range sources {
		if !counts(source) {
			continue
		}
		all++
		if l.copies[source] != "" {
			held++
		}
	}
	return float64(held) / float64(max(all, 1)), all > 0
}

// placeFor returns where a file would go: where a map puts it, or else where its nearest neighbours went.
func (l *layout) placeFor(source, neededBy string) string {
	guess := cmp.Or(l.besideNeighbours(source), object.Join(object.Parent(neededBy), path.Base(source)))
	places := l.in.Scope.Places(source)
	if len(places) == 0 {
		return guess
	}
	i := slices.IndexFunc(places, func(name string) bool { return object.Parent(name) == object.Parent(guess) })
	return places[max(i, 0)]
}

// besideNeighbours goes up from a file until it meets a directory that has a counterpart here. It returns "" if there is none.
func (l *layout) besideNeighbours(source string) string {
	for directory := source; directory != ""; {
		directory = object.Parent(directory)
		rest, _ := object.Below(source, directory)
		votes, best := map[string]int{}, ""
		for _, held := range below(l.held, directory) {
			way, _ := object.Below(object.Parent(held), directory)
			ours, keepsWay := strings.CutSuffix("/"+object.Parent(l.copies[held]), strings.TrimSuffix("/"+way, "/"))
			if !keepsWay || (references.Language(held) == "" && references.Language(source) != "") {
				continue // A licence often lies elsewhere than the code.
			}
			place := object.Join(strings.TrimPrefix(ours, "/"), rest)
			votes[place]++
			if path.Ext(held) == path.Ext(source) {
				votes[place] += len(l.held) // Headers and sources may have gone to two places.
			}
			if votes[place] > votes[best] {
				best = place
			}
		}
		if best != "" {
			return best
		}
	}
	return ""
}
