package mirror

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// lineChange is a file's SPDX line before and after. Either is "" where there is none.
type lineChange struct {
	was, is string
	isNew   bool // The file is.
}

// compareLines looks at the SPDX lines of the files that we hold, or are to get.
func (r *relicensing) compareLines(differences []object.Difference) {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d object.Difference) bool {
		_, copied := copyOf(r.Input, d.Path)
		return !copied || d.Before.Blob == d.After.Blob
	})
	var wanted []drift.File
	for _, d := range differences {
		wanted = append(wanted, d.Before, d.After)
	}
	r.before.Store = object.Either(r.before.Store, r.Downstream.Store)
	_ = object.Prefetch(r.before, wanted) // A file that cannot be had has its own step.
	changes := make([]lineChange, len(differences))
	_ = parallel.Each(len(differences), func(i int) error {
		d := differences[i]
		changes[i] = lineChange{declared(r.before, d.Before), declared(r.after, d.After), !d.Before.Exists()}
		if !d.After.Exists() || r.declinesLine(d.Path, changes[i]) {
			changes[i].is = changes[i].was
		}
		return nil
	})
	paths := map[lineChange][]string{}
	var order []lineChange
	for i, change := range changes {
		if change.was != "" {
			r.stated[change.was] = true
		}
		if change.was != change.is && paths[change] == nil {
			order = append(order, change)
		}
		paths[change] = append(paths[change], r.Scope.Places(differences[i].Path)[0])
	}
	for _, change := range order {
		r.tell(change, paths[change])
	}
}

func declared(files drift.Snapshot, file drift.File) string {
	if !file.IsRegular() {
		return ""
	}
	head, _ := object.Beginning(files, file, headBytes)
	return licence.Declared(head)
}

// declinesLine reports whether a declined commit made a change of the line, which our copy is then not to get.
func (r *relicensing) declinesLine(source string, change lineChange) bool {
	return change.was != change.is && slices.ContainsFunc(r.declined, func(c Commit) bool {
		before, _ := c.Before.File(source)
		after, _ := c.After.File(source)
		return declared(c.Before, before) == change.was && declared(c.After, after) == change.is
	})
}

func (r *relicensing) tell(change lineChange, paths []string) {
	name := func(expression string) string {
		if expression == "" {
			return "none"
		}
		return quote.Always(expression)
	}
	sentence := fmt.Sprintf("Upstream changed the SPDX licence line from %s to %s: %s.", name(change.was), name(change.is), quote.List(paths))
	if change.isNew {
		sentence = fmt.Sprintf("Upstream has new files under another licence, %s: %s.", name(change.is), quote.List(paths))
	}
	switch {
	case change.isNew && !r.isAnother(change.is):
	case change.isNew && licence.IsPermissive(change.is):
		r.notes = append(r.notes, sentence) // The files that we have keep their terms.
	case change.was != "" && change.is != "", r.isAnother(change.is):
		r.sentences = append(r.sentences, sentence)
	default:
		r.notes = append(r.notes, sentence) // A line that comes or goes leaves the licence files to speak.
	}
}

// isAnother reports whether an expression is none of those that upstream stated before, where it stated any by name.
func (r *relicensing) isAnother(expression string) bool {
	return expression != "" && len(r.stated) > 0 && !r.stated[expression]
}
