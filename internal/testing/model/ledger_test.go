package model

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file tells the oracle what has happened, and so decides what counts as a person's word.

func (o *oracle) newMark(f family, side string) mark {
	m := mark(fmt.Sprintf("%s_%s%d", f, side, len(o.marks[f])+1))
	o.marks[f] = append(o.marks[f], m)
	return m
}

func (o *oracle) upstreamCommitted() {
	for f, marks := range o.marks {
		file := o.up.tip().mapped(f)
		for _, m := range marks {
			if file.at(m) != absent || o.upstreamKnows(m) {
				o.upstreamHad[placement{m, file.at(m)}] = true
			}
		}
	}
}

func (o *oracle) upstreamKnows(m mark) bool {
	return slices.ContainsFunc(o.up.commits, func(c upstreamCommit) bool { return c.mapped(m.family()).at(m) != absent })
}

// edited notes a deliberate edit of ours.
func (o *oracle) edited(e edit) {
	o.weChose[placement{e.mark, e.to}] = true
	o.accepted[placement{e.mark, e.from}] = true
	o.unwanted[e.mark] = o.unwanted[e.mark] || e.to == absent
	// A new line in the place of a lost one reads as a rewording of that patch.
	maps.DeleteFunc(o.lost, func(p placement, _ bool) bool { return p.mark == e.mark || (e.to != absent && p.place == e.to) })
}

// accept notes that the user knows what one version of upstream's file does with a mark, and keeps our copy as it is.
func (o *oracle) accept(m mark, theirs *source, v *view) {
	if at := theirs.at(m); !v.has(m, at) {
		o.accepted[placement{m, at}] = true
		o.unwanted[m] = o.unwanted[m] || v.has(m, absent)
	}
}

// pinned returns upstream's file at the pin, which is what record and a conflict show.
func (o *oracle) pinned(f family, v *view) *source {
	return o.up.pin(o.up.homes[f], v).mapped(f)
}

// resolved notes that the user has decided each mark of a conflict.
func (o *oracle) resolved(conflict *source, after *view) {
	o.keptSpelling(conflict.family(), after)
	for _, m := range conflict.marks {
		if !conflict.disputed[m] && !slices.Contains(conflict.doubled, m) {
			continue
		}
		// The conflict may be older than the pin.
		for _, c := range o.up.commits {
			o.accept(m, c.mapped(m.family()), after)
		}
		o.edited(edit{m, conflict.at(m), after.places(m)[0]})
	}
}

var changedLine = regexp.MustCompile(`(?m)^\s*[-+]\s*` + markCall)

// keptAsOurOwn is how a choice says that our file is no longer upstream's.
var keptAsOurOwn = regexp.MustCompile(`as chosen(; .*(where no fix of upstream's can reach it|which we omit)|\)\n.*\n\(the file is deleted)`)

// passedOver notes a command by which the user keeps our side of some files. It excuses the lines that it showed.
func (o *oracle) passedOver(named []family, output string, v *view) {
	for _, shown := range changedLine.FindAllStringSubmatch(output, -1) {
		if m := mark(shown[1]); slices.Contains(named, m.family()) {
			o.accept(m, o.pinned(m.family(), v), v)
			o.accept(m, v.bases(m.family())[0], v) // A conflict may be with another version than the pin.
		}
	}
	for _, f := range named {
		if f == generated {
			o.vouchForOutput(v)
			continue
		}
		o.keptSpelling(f, v)
		if keptAsOurOwn.MatchString(output) {
			o.adopted[f] = true
		}
		// That a whole file is missing on one side needs no lines to show it.
		if len(v.copies(f)) == 0 {
			o.omitted[f] = true
		} else if o.pinned(f, v) == nil {
			o.adopted[f] = true
			for _, m := range o.marks[f] {
				o.accept(m, nil, v)
			}
		}
	}
}

// settledDoubt notes that the user has recorded by name a copy that init could not place. All its differences are then his word.
func (o *oracle) settledDoubt(named []family, before, after *view) {
	isDoubtful := func(r row) bool {
		return strings.Contains(r.text, "\tuntil=2000-01-01\t") && strings.HasSuffix(r.text, "was=unreviewed")
	}
	for _, f := range named {
		if !slices.ContainsFunc(before.rowsOf(f), isDoubtful) || slices.ContainsFunc(after.rowsOf(f), isDoubtful) {
			continue
		}
		for _, m := range o.marks[f] {
			o.accept(m, before.bases(f)[0], after)
		}
	}
}

// gaveUp notes that the user has named some files, whose lost patches are then his word.
func (o *oracle) gaveUp(named []family) {
	maps.DeleteFunc(o.lost, func(p placement, _ bool) bool { return slices.Contains(named, p.mark.family()) })
}

// commandRan notes the changes that a command carried into the files which it left in conflict.
func (o *oracle) commandRan(output string, before, after *view) {
	o.printed.WriteString(output)
	for _, c := range o.picks {
		if strings.Contains(output, `replaces the reason "Restored `+c.after.id[:12]) {
			o.ownPick(c)
		}
	}
	for _, r := range after.rows {
		if strings.Contains(output, "row      "+r.path+" (omitted") {
			o.omitted[r.base.family()] = true // The user gave a reason, and was told for which file.
		}
	}
	for f, marks := range o.marks {
		hasProposal := slices.ContainsFunc(sortedKeys(after.files), func(path string) bool {
			return after.files[path].belongsTo(f) && regexp.MustCompile(regexp.QuoteMeta(path)+` \(.*\d+ proposal`).MatchString(output)
		})
		if isNewConflict := !before.conflicted(f) && after.conflicted(f); !isNewConflict && !hasProposal {
			continue
		}
		for _, m := range marks {
			if was := before.places(m)[0]; !after.has(m, was) {
				o.halfMerged[f] = append(o.halfMerged[f], placement{m, was})
			}
		}
	}
}

// accident notes a checkout, a revert, a merge or an overwrite, in which the user looked at no line.
func (o *oracle) accident(before, after *view) {
	o.patchesChanged(before.patches, after.patches)
	o.spellingDisturbed(before, after)
	o.outputDisturbed(after)
	for f, marks := range o.marks {
		if before.state(f) == after.state(f) {
			continue
		}
		if o.allowsEdits && len(after.copies(f)) == 0 {
			o.omitted[f] = o.omitted[f] || after.bases(f)[0] != nil
		}
		if o.allowsEdits && after.hasUnlistedCopy(f) {
			o.renamed(f)
		}
		o.gaveUp([]family{f})
		for _, m := range marks {
			o.noteLoss(m, after)
			for _, base := range after.bases(f) {
				if o.allowsEdits || !o.undoesUpstream(m, base, after) {
					o.accept(m, base, after)
				}
			}
		}
	}
}

// noteLoss remembers an edit that a row vouches for, and that our copy no longer has.
func (o *oracle) noteLoss(m mark, v *view) {
	if o.allowsEdits || o.weChose[placement{m, v.places(m)[0]}] {
		return
	}
	for _, r := range v.rowsOf(m.family()) {
		claimed := placement{m, r.recorded.at(m)}
		isCopy := r.recorded != nil && r.base != nil // A file of our own has no patch to lose.
		if isCopy && claimed.place != r.base.at(m) && !v.has(m, claimed.place) {
			o.lost[claimed] = true
		}
	}
}

// undoesUpstream reports whether our copy has a mark as upstream had it before the merge base.
// Any other difference from the merge base is, for all that anyone can tell, an edit of ours.
func (o *oracle) undoesUpstream(m mark, base *source, v *view) bool {
	if base == nil {
		return false
	}
	for _, c := range o.up.reachable() {
		then := c.mapped(m.family())
		if then != nil && slices.Equal(then.lines, base.lines) {
			return false
		}
		if then != nil && v.has(m, then.at(m)) {
			return true
		}
	}
	return false
}

// recorded notes that some rows have caught up with their half-merged files, unless the pin has moved on meanwhile.
func (o *oracle) recorded(named []family, v *view) {
	for _, f := range named {
		o.halfMerged[f] = slices.DeleteFunc(o.halfMerged[f], func(p placement) bool { return v.has(p.mark, o.pinned(f, v).at(p.mark)) })
	}
}

// renamed notes that we have given a copy a name of our own. Under "allow" it needs no row,
// so it is a file of ours once upstream has deleted the original.
func (o *oracle) renamed(f family) { o.adopted[f] = o.allowsEdits }

// initialised notes what no init can tell. A copy that has half of a later change, which upstream then
// reverted, is as well explained by the earlier file and an edit of ours. Where a later version fits better,
// init must have named its doubt, and upstream must still have the change: the row is then behind, as after a backport.
func (o *oracle) initialised(output string, v *view) {
	for f, marks := range o.marks {
		o.keptSpelling(f, v)
		distance := func(theirs *source) int {
			return len(slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return v.has(m, theirs.at(m)) }))
		}
		base := v.bases(f)[0]
		fitsBetter := func(c upstreamCommit) bool { return c.mapped(f) != nil && distance(c.mapped(f)) < distance(base) }
		if o.hasBackport && cmp.Or(base, o.pinned(f, v)) != nil && len(v.copies(f)) == 0 {
			o.omitted[f] = true // A backport can make ours look like a later copy that left this file out.
		}
		if base == nil || len(v.copies(f)) == 0 {
			continue
		}
		fitsBest := !slices.ContainsFunc(o.up.reachable(), fitsBetter)
		doubted := strings.Contains(output, "doubt") || strings.Contains(output, "may lack an upstream fix")
		for _, m := range marks {
			isAhead := v.has(m, o.up.tip().mapped(f).at(m)) || base.at(m) == absent
			likeBackport := doubted && isAhead
			if o.up.publishes || o.claimsEarlier {
				o.accept(m, base, v) // The origin is a person's word, and by that word the difference is an edit of ours.
			}
			if o.weChose[placement{m, v.places(m)[0]}] {
				o.accept(m, base, v) // Our own edit there may as well be what made the difference.
			}
			if o.emptiedPartOf(m, base, v) {
				o.accept(m, base, v) // What upstream has put into a passage that we deleted whole goes with it.
			}
			if explained := fitsBest || likeBackport; explained && !o.undoesUpstream(m, base, v) {
				o.accept(m, base, v)
			}
		}
	}
}

// emptiedPartOf reports whether we have deleted a mark from the part where a base has another, and hold none of the base's there.
func (o *oracle) emptiedPartOf(m mark, base *source, v *view) bool {
	part := base.at(m)
	neighbours := slices.DeleteFunc(slices.Clone(o.marks[m.family()]), func(other mark) bool { return base.at(other) != part })
	isDeleted := func(other mark) bool { return o.weChose[placement{other, absent}] }
	isHeld := func(other mark) bool { return !v.has(other, absent) }
	return part != absent && slices.ContainsFunc(neighbours, isDeleted) && !slices.ContainsFunc(neighbours, isHeld)
}

// picked notes a pick.
func (o *oracle) picked(c change, code int, before, after *view) {
	o.picks = append(o.picks, c)
	if code != 0 {
		o.stoppedPick(before, after)
	}
}

// stoppedPick notes a pick that waits for a person. It leaves edits of ours, which no row ties to the commit.
func (o *oracle) stoppedPick(before, after *view) {
	for _, marks := range o.marks {
		for _, m := range marks {
			if was := before.places(m)[0]; !after.has(m, was) {
				o.accepted[placement{m, was}] = true
			}
		}
	}
}

// ownPick notes that the user has given a restored commit a reason of his own, which makes it our patch.
func (o *oracle) ownPick(c change) {
	for f, marks := range o.marks {
		for _, m := range marks {
			if c.touches(m) {
				o.accepted[placement{m, c.before.mapped(f).at(m)}] = true
			}
		}
	}
}

// declined notes that the user has passed over one commit by its name.
func (o *oracle) declined(c change) {
	for f, marks := range o.marks {
		before, after := c.before.mapped(f), c.after.mapped(f)
		if before == nil && after != nil {
			o.omitted[f] = true
		}
		_, movedOut := c.after.find(f)
		for _, m := range marks {
			if before != nil && after == nil && movedOut.at(m) != before.at(m) {
				o.accepted[placement{m, movedOut.at(m)}] = true // Its edit stays declined if the file comes back.
			}
			if c.touches(m) {
				o.accepted[placement{m, after.at(m)}] = true
				o.unwanted[m] = o.unwanted[m] || before.at(m) == absent
			}
		}
	}
}
