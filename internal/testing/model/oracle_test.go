package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// oracle knows where each side has put each mark, and which differences a person has accepted. It promises:
//
//   - While the gate is green, each mark is in our copy where upstream has it, and is gone if upstream
//     has removed it. The exceptions are the user's own edits, what a command showed as it passed
//     over it, and what a deferral still waits for.
//   - No command undoes an edit of ours, unless the user gave that file up by name.
//   - Under "record", a recorded edit that a checkout or a merge loses keeps the gate red until its file is named.
//   - While the gate is green, our copy has each line that the patch files add, and none that they remove.
//   - No command takes a line of ours out of the patch files, unless upstream has it or the user named that file.
//   - After a sync that ends green, the copies are spelled as the config's transforms give, unless the user kept another spelling.
//   - While the gate is green, a generated file is what upstream's inputs give, unless a person has vouched for it.
//   - No command takes our formatting out of a copy, or our edit out of a generated file, or writes to an original.
//
// Under "allow", whatever the user does to a copy is his right, even by accident. The tool has no such right.
type oracle struct {
	allowsEdits bool
	up          *upstream
	marks       map[family][]mark

	upstreamHad map[placement]bool
	weChose     map[placement]bool
	accepted    map[placement]bool // Our copy may differ while upstream has the mark there.
	unwanted    map[mark]bool      // Our copy may lack it, wherever upstream has it.
	// halfMerged is what a sync carried into a file that it left in conflict. The row stays
	// behind, so those changes are edits of ours until the resolution is recorded.
	halfMerged    map[family][]placement
	omitted       map[family]bool     // We may lack the whole file.
	adopted       map[family]bool     // We may hold the file after upstream has deleted it.
	lost          map[placement]bool  // Recorded edits that are gone by accident.
	withdrawn     map[mark]bool       // Those in a patch file that the user has changed or deleted.
	reapplied     map[mark]bool       // Lost edits that a command has put back from a patch file, so that an abort takes them out again.
	picks         []change            // Those that a row names as picked or restored.
	ownSpelling   map[family]bool     // The user has had a hand in how the copy is spelled.
	vouched       map[string][]string // For a text of the generated file, the outputs in whose place it may stand.
	hasBackport   bool
	claimsEarlier bool            // Another tool's record names a commit before the one that we copied.
	printed       strings.Builder // All that driftgate has said.
}

type placement struct {
	mark  mark
	place place
}

func newOracle(up *upstream, allowsEdits bool) *oracle {
	return &oracle{
		allowsEdits: allowsEdits, up: up, marks: map[family][]mark{}, upstreamHad: map[placement]bool{}, weChose: map[placement]bool{},
		accepted: map[placement]bool{}, unwanted: map[mark]bool{}, halfMerged: map[family][]placement{},
		omitted: map[family]bool{}, adopted: map[family]bool{}, lost: map[placement]bool{}, withdrawn: map[mark]bool{},
		reapplied: map[mark]bool{}, ownSpelling: map[family]bool{}, vouched: map[string][]string{},
	}
}

// A fault is a broken promise. Its kind is what a shorter history must still show.
type fault struct{ kind, detail string }

func (f *fault) Error() string { return f.kind + ": " + f.detail }

func faultf(kind, format string, args ...any) *fault {
	return &fault{kind, fmt.Sprintf(format, args...)}
}

// isOurs reports whether only we have ever put a mark there.
func (o *oracle) isOurs(p placement) bool { return o.weChose[p] && !o.upstreamHad[p] }

// whyRed returns a reason for which the gate must not be green, or nil.
func (o *oracle) whyRed(v *view) *fault {
	return cmp.Or(o.missingChange(sortedKeys(o.marks), v), o.staleOutput(v))
}

// missingChange returns a change of upstream's to some files that our copy lacks without an excuse.
func (o *oracle) missingChange(families []family, v *view) *fault {
	for _, f := range families {
		if mayLack := o.omitted[f] || v.onlyExisting; mayLack && !v.holdsInScope(f) {
			continue
		}
		if isOurOwn := o.adopted[f] || !v.holdsInScope(f); isOurOwn && o.isOutOfScope(f, v) {
			continue
		}
		for _, m := range o.marks[f] {
			if want := (placement{m, o.up.tip().mapped(f).at(m)}); !v.has(m, want.place) && !o.excuses(v, want) {
				return faultf("false green", "upstream has %s %s, and we have it %s", m, want.place, v.places(m)[0])
			}
		}
	}
	return nil
}

// isOutOfScope reports whether upstream has no file of a family that the gate would ask for, or only one that we omit.
func (o *oracle) isOutOfScope(f family, v *view) bool {
	path, _ := o.up.tip().find(f)
	ours := v.ourPath(path)
	unlisted := v.onlyExisting && !slices.ContainsFunc(v.rows, func(r row) bool { return r.path == ours })
	isOmitted := slices.ContainsFunc(v.rows, func(r row) bool { return r.path == ours && r.omits() })
	return !isMapped(path) || unlisted || isOmitted
}

func (o *oracle) excuses(v *view, want placement) bool {
	m := want.mark
	switch {
	case o.accepted[want], slices.Contains(o.halfMerged[m.family()], want):
		return true
	case o.unwanted[m] && v.has(m, absent):
		return true
	case slices.ContainsFunc(o.picks, func(c change) bool { return c.touches(m) && v.names(c) }):
		return true // A picked commit is ours until a sync has passed it.
	case v.disputes(m):
		return true // The file itself shows it.
	}
	return slices.ContainsFunc(v.rowsOf(m.family()), func(r row) bool { return r.deferred && (r.base == nil || r.base.at(m) != want.place) })
}

// leftoverPick returns a pick that a complete sync has not passed, and so would keep for ever if upstream reverted it.
func (o *oracle) leftoverPick(v *view) *fault {
	defers := slices.ContainsFunc(v.rows, func(r row) bool { return r.deferred })
	for _, c := range o.picks {
		if short := c.after.id[:12]; !defers && strings.Contains(v.baseline, "Picked "+short) {
			return faultf("leftover pick", "a row still names %s after a sync", short)
		}
	}
	return nil
}

// stillLost returns a recorded edit that is gone, and that nobody has given up.
func (o *oracle) stillLost(v *view) *fault {
	var details []string
	for p := range o.lost {
		if o.isOurs(p) && !o.withdrawn[p.mark] && !v.has(p.mark, p.place) {
			details = append(details, fmt.Sprintf("we had %s %s, and nobody gave that up", p.mark, p.place))
		}
	}
	if len(details) == 0 {
		return nil
	}
	return &fault{"green over a lost patch", slices.Min(details)}
}

// damage returns what a command did to the copies that it had no right to do.
func (o *oracle) damage(before, after *view, agreed consent) *fault {
	for _, f := range sortedKeys(o.marks) {
		if slices.Contains(agreed.givesUp, f) || len(before.copies(f)) == 0 || agreed.picks.deletes(f) {
			continue
		}
		if path, _ := o.up.tip().find(f); len(after.copies(f)) == 0 && !o.mayDelete(path) && !agreed.undoes {
			return faultf("silent deletion", "our %s is gone, and upstream has it at %s", f, path)
		}
		for _, m := range o.marks[f] {
			if found := o.damageTo(m, before, after, agreed); found != nil {
				return found
			}
		}
	}
	return nil
}

// mayDelete reports whether a command may delete our copy of a file that upstream has at a path, or nowhere.
func (o *oracle) mayDelete(path string) bool {
	wasNamed := !isMapped(path) && strings.Contains(o.printed.String(), repositoryOf(path).own(path))
	return path == "" || wasNamed
}

func (o *oracle) damageTo(m mark, before, after *view, agreed consent) *fault {
	doubles := func(s *source) bool { return slices.Contains(s.doubled, m) }
	f := m.family()
	switch {
	case o.withdrawn[m]:
		return nil
	case before.conflicted(f) || after.conflicted(f):
		// A conflict shows both sides, so all that can be asked is that our own lines are still there.
		isHeld := func(v *view) bool { return slices.ContainsFunc(v.places(m), func(p place) bool { return p != absent }) }
		if strings.Contains(string(m), "_our") && !o.upstreamKnows(m) && isHeld(before) && !isHeld(after) {
			return faultf("lost edit", "%s is gone from a file in conflict", m)
		}
		return nil
	case slices.ContainsFunc(before.copies(f), doubles):
		return nil
	case slices.ContainsFunc(after.copies(f), doubles):
		return faultf("doubled line", "a merge left %s in the file twice", m)
	case agreed.picks.touches(m), agreed.undoes && o.reapplied[m]:
		return nil
	}
	if slices.ContainsFunc(after.places(m), func(at place) bool { return o.isOurs(placement{m, at}) && !before.has(m, at) }) {
		o.reapplied[m] = true
	}
	for _, at := range before.places(m) {
		if o.isOurs(placement{m, at}) && !after.has(m, at) && !o.yields(placement{m, at}, before, after) {
			return faultf("lost edit", "we had %s %s, and now it is %s", m, at, after.places(m)[0])
		}
	}
	return nil
}

// yields reports whether an edit of ours may give way to upstream's change.
func (o *oracle) yields(ours placement, before, after *view) bool {
	m := ours.mark
	if ours.place == absent {
		// A removal is no edit against a merge base that never had the line.
		return slices.ContainsFunc(before.bases(m.family()), func(base *source) bool { return base.at(m) == absent })
	}
	// A line that we only moved is still upstream's to remove.
	return o.upstreamHad[placement{m, absent}] && after.has(m, absent)
}
