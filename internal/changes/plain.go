package changes

import (
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
)

// This file finds the commits that ids alone show to be open. A copy that is byte for byte a version of
// upstream's lacks each change that builds on that version, unless upstream comes back to it.
// That holds whatever single lines suggest, so a count of states and a listing agree.

func predating() evidence.Tally {
	return evidence.Fact(evidence.Absent, "is upstream's own file from before it")
}

// plainlyOpen returns the commits of which each file is plainly lacking. One that a commit of ours names is not among them.
func plainlyOpen(copies []copyOf, namedBy map[string]string) map[object.ID]bool {
	isOpen := map[object.ID]bool{}
	for _, c := range copies {
		for n, lacks := range c.plainlyLacks() {
			id := c.steps[n].commit.ID
			if others, isKnown := isOpen[id]; isKnown {
				isOpen[id] = lacks && others
			} else {
				isOpen[id] = lacks && namedBy[id.String()] == ""
			}
		}
	}
	return isOpen
}

// plainlyLacks answers for each step.
func (c copyOf) plainlyLacks() []bool {
	lacks := make([]bool, len(c.steps))
	if len(c.side.Scope.Generators) > 0 {
		return lacks // The outputs have a say too.
	}
	if !c.file.Exists() {
		for n, s := range c.steps {
			lacks[n] = c.judgeVacant(s).State() == evidence.Absent
		}
		return lacks
	}
	if len(c.side.Scope.RulesFor(c.path)) > 0 {
		return lacks // A transform may undo a change.
	}
	buildsOnOurs := map[object.ID]bool{c.file.Blob: true}
	for _, change := range c.changes {
		if change.After.Blob == c.file.Blob && change.Before.Blob != c.file.Blob {
			return lacks
		}
		if buildsOnOurs[change.Before.Blob] && change.After.Exists() {
			buildsOnOurs[change.After.Blob] = true
		}
	}
	for n, s := range c.steps {
		lacks[n] = buildsOnOurs[s.Before.Blob] && s.Before.Blob != s.After.Blob && s.Before.Mode == c.file.Mode && !s.inPin
	}
	return lacks
}
