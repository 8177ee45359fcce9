package model

import "fmt"

// These are the commands that name one of upstream's commits.

// change is one upstream commit, beside its parent.
type change struct{ before, after upstreamCommit }

func (c change) touches(m mark) bool {
	return c.before.mapped(m.family()).at(m) != c.after.mapped(m.family()).at(m)
}

func (c change) deletes(f family) bool {
	was, _ := c.before.find(f)
	now, _ := c.after.find(f)
	return was != "" && now == ""
}

// recentChange returns one of the last commits and its name. If upstream has none past the pin, it makes one.
func (w *world) recentChange() (c change, name string) {
	if w.up.tip().isPinOf(w.view) || len(w.up.commits) == 1 {
		w.upstreamEdits()
	}
	age := min(pick(w.random, []int{0, 0, 0, 1, 1, 2}), len(w.up.commits)-2)
	at := len(w.up.commits) - 1 - age
	c = change{w.up.commits[at-1], w.up.commits[at]}
	if w.hasSecondUpstream() {
		return c, c.after.id
	}
	return c, fmt.Sprint("main~", age)
}

func (w *world) pickCommit() {
	c, name := w.recentChange()
	args := []string{"pick", name}
	if w.oneIn(2) {
		args = append(args, "--commit")
	}
	before, head := w.view, w.head()
	r := w.driftgate(consent{picks: c}, args...)
	w.oracle.picked(c, r.code, before, w.view)
	if w.head() != head {
		w.refuseNewMarkers(head, w.commitView("HEAD"))
	}
}

func (w *world) decline() {
	if c, name := w.recentChange(); w.driftgate(consent{}, "decline", name, "--reason", w.reason()).code == 0 {
		w.oracle.declined(c)
	}
}
