package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// sentences collects the weakenings that apply. Each is redacted, since it quotes the config, which may have a URL's secret anywhere.
type sentences []string

func (s *sentences) add(applies bool, sentence string) {
	if applies {
		*s = append(*s, git.Redact(sentence))
	}
}

// weakenings lists how the config and the rows make the gate see less than the base's did.
// What needs history or a URL is left to the caller.
func (r *reviewer) weakenings(then []drift.Path) ([]string, error) {
	var found sentences
	found.add(len(r.leftScope) > 0, fmt.Sprintf("%s left the scope: %s.", quote.Count(len(r.leftScope), "path"), quote.List(r.leftScope)))
	for _, finding := range r.unbalanced {
		what, _ := cause.Subject{Path: finding.Path}.Words(cause.Unbalanced{Finding: finding})
		found.add(true, "In "+quote.Path(finding.Path)+", "+what+".")
	}
	for _, sentence := range r.departed {
		found.add(true, "A copy was deleted although upstream only moved its file: "+sentence+", of which we hold none.")
	}
	if err := r.narrowedMaps(&found); err != nil {
		return nil, err
	}
	looserSettings(&found, r.base.Scope, r.head.Scope)
	if err := r.changedPatches(&found); err != nil {
		return nil, err
	}
	if err := r.changedScripts(&found); err != nil {
		return nil, err
	}
	r.changedGenerators(&found)
	changedFormatters(&found, r.base.Scope, r.head.Scope)
	r.changedArchive(&found)
	for i := range then {
		looserRow(&found, then[i].Record(), r.later(then[i].Name).Record())
	}
	for _, note := range dropped(r.base.Baseline.Declined(), r.head.Baseline.Declined()) {
		stillNoted := slices.ContainsFunc(r.head.Baseline.Declined(), func(d baseline.Declined) bool { return d.Commit == note.Commit })
		found.add(!stillNoted, fmt.Sprintf("The baseline no longer says that %s was declined, or why: %s.", object.Short(note.Commit), quote.Always(note.Reason)))
	}
	return append(found, newAcceptances(r.base.Baseline, r.head.Baseline)...), nil
}

func (r *reviewer) narrowedMaps(found *sentences) error {
	byPlace := map[string][]drift.Map{}
	for _, now := range r.head.Scope.Maps {
		byPlace[now.To] = append(byPlace[now.To], now)
	}
	for _, m := range r.base.Scope.Maps {
		theMap := fmt.Sprintf("The map from %s to %s", quote.Always(cmp.Or(m.From, ".")), quote.Always(cmp.Or(m.To, ".")))
		successors := slices.DeleteFunc(slices.Clone(byPlace[m.To]), func(now drift.Map) bool { return !coversAsMuch(&now, &m) })
		found.add(len(successors) == 0, theMap+" was narrowed, moved or removed, so new files there may go unseen.")
		found.add(len(successors) > 0 && !slices.ContainsFunc(successors, func(now drift.Map) bool { return maps.Equal(now.Rename, m.Rename) }),
			theMap+" has another rename, and that decides which of our files follow upstream's.")
		for _, list := range m.IncludeFrom {
			before, err := listedIn(r.base.Downstream, list)
			if err != nil {
				return err
			}
			after, err := listedIn(r.head.Downstream, list)
			if err != nil {
				return err
			}
			lost := slices.DeleteFunc(dropped(before, after), func(line string) bool { return r.stillNames(&m, line) })
			found.add(len(lost) > 0, fmt.Sprintf("The list %s was narrowed, so files there may go unseen. It no longer has: %s.", quote.Path(list), quote.List(lost)))
		}
	}
	return nil
}

// stillNames reports whether a line that has left a list is one file, which another line covers or which is gone from both sides.
func (r *reviewer) stillNames(m *drift.Map, line string) bool {
	before := r.earlier(object.Join(m.To, line))
	if !before.InScope() {
		return false
	}
	upstream, err := r.head.Upstream.File(before.Source)
	isGone := err == nil && !upstream.Exists()
	return isGone || r.head.Scope.Matches(before.Name)
}

// listedIn returns the patterns of an include_from file.
func listedIn(files drift.Snapshot, list string) (lines []string, err error) {
	file, err := files.File(list)
	if err != nil {
		return nil, err
	}
	content, err := files.Content(file)
	if err != nil {
		return nil, err
	}
	text, _, err := encoding.Decode(content)
	for _, line := range strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' }) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func looserSettings(found *sentences, before, after *drift.Scope) {
	found.add(after.AllowsEdits() && !before.AllowsEdits(), `The policy is looser: downstream_edits is now "allow", so our edits need no reason.`)
	found.add(before.StopsAtNewLicence() && !after.StopsAtNewLicence(), `A new licence no longer stops a sync: licence_changes is now "note".`)
	isNextRelease := after.Archive != "" && before.Tags+after.Tags == "" // That is how an archive is updated.
	bothHaveRefs := !before.SameRepository && !after.SameRepository
	found.add(tracked(before) != tracked(after) && bothHaveRefs && !isNextRelease, fmt.Sprintf("The tracked ref changed from %s to %s.", tracked(before), tracked(after)))
	found.add(before.Digest() != after.Digest(), fmt.Sprintf("The transforms changed, and they decide what counts as equal. Before: %s. Now: %s.", transforms(before), transforms(after)))
	for _, path := range dropped(before.Watch, after.Watch) {
		found.add(true, "The watch on "+quote.Path(path)+" was removed.")
	}
	for _, pattern := range dropped(before.Frozen, after.Frozen) {
		found.add(true, quote.Path(pattern)+" is no longer frozen.")
	}
	for _, verify := range before.Verify {
		found.add(!slices.ContainsFunc(after.Verify, func(now drift.Verify) bool { return demandsAsMuch(now, verify) }),
			"The verify command "+quote.Always(strings.Join(verify.Run, " "))+" was removed or loosened.")
	}
}

func demandsAsMuch(now, before drift.Verify) bool {
	becameOptional := now.Optional && !before.Optional
	return slices.Equal(now.Run, before.Run) && len(dropped(before.Artifacts, now.Artifacts)) == 0 && !becameOptional
}

func looserRow(found *sentences, old, record baseline.Record) {
	if !strings.Contains(record.Keeps, old.Keeps) {
		found.add(true, fmt.Sprintf("%s no longer has keeps=%s.", quote.Path(old.Path), quote.Path(old.Keeps)))
	}
	wasNarrow := old.Kind == baseline.Header || old.Kind == baseline.Whitespace
	if wasNarrow && record.Kind == baseline.Patch {
		found.add(true, fmt.Sprintf("%s went from %s to patch, so its code may differ now.", quote.Path(old.Path), old.Kind))
	}
	if old.Deferred != nil && record.Deferred != nil && record.Deferred.Until > old.Deferred.Until {
		found.add(true, fmt.Sprintf("The deferral of %s was extended from %s to %s.", quote.Path(old.Path), old.Deferred.Until, record.Deferred.Until))
	}
}

// coversAsMuch reports whether a map plainly admits every file that an earlier one did.
func coversAsMuch(now, before *drift.Map) bool {
	includesAll := func(m *drift.Map) bool { return len(m.Include)+len(m.IncludeFrom) == 0 }
	switch {
	case now.From != before.From, now.To != before.To, len(dropped(now.Exclude, before.Exclude)) > 0:
		return false
	case now.OnlyExisting && !before.OnlyExisting:
		return false
	case includesAll(now), includesAll(before):
		return includesAll(now)
	}
	return len(dropped(before.Include, now.Include))+len(dropped(before.IncludeFrom, now.IncludeFrom)) == 0
}

// dropped returns the items that before has, and after does not.
func dropped[Item comparable](before, after []Item) []Item {
	kept := make(map[Item]bool, len(after))
	for _, item := range after {
		kept[item] = true
	}
	return slices.DeleteFunc(slices.Clone(before), func(item Item) bool { return kept[item] })
}

func tracked(scope *drift.Scope) string {
	if len(scope.TagPattern) > 0 {
		return "tags " + quote.Always(scope.Tags) + " named " + quote.Always(strings.Join(scope.TagPattern, " or "))
	}
	if scope.Tags != "" {
		return "tags " + quote.Always(scope.Tags)
	}
	return quote.Always(scope.Ref)
}

func transforms(scope *drift.Scope) string {
	return cmp.Or(strings.Join(scope.DescribeTransforms(), "; "), "none")
}

func (r *reviewer) changedArchive(found *sentences) {
	old, now, scope := r.base.Baseline.Archive(), r.head.Baseline.Archive(), r.head.Scope
	found.add(old.Version == now.Version && !old.HasFilesOf(now),
		fmt.Sprintf("The archive of version %s has other bytes now: its SHA-256 went from %s to %s.", quote.Path(now.Version), old.SHA256, now.SHA256))
	found.add(old.Version != now.Version && old.SHA256 == now.SHA256,
		fmt.Sprintf("The baseline names version %s now, but its SHA-256 is still that of %s.", quote.Path(now.Version), quote.Path(old.Version)))
	found.add(!slices.Contains([]string{"", old.Location, git.Redact(scope.ConfiguredArchive())}, now.Location),
		fmt.Sprintf("The baseline says that its archive is from %s, which is not the config's.", quote.Path(git.Redact(now.Location))))
	namesOneArchive := scope.Archive != "" && scope.Tags == "" && scope.Ref != ""
	found.add(namesOneArchive && scope.Ref != r.base.Scope.Ref && scope.Ref != now.Version && scope.Ref != now.Tag,
		fmt.Sprintf("The config names version %s now, but the copies are still those of %s; driftgate sync brings it.", quote.Path(scope.Ref), quote.Path(now.Version)))
}

// newAcceptances lists the advisories that the audit lets pass for longer, or for other files, than it did before.
func newAcceptances(before, after *baseline.Baseline) (found []string) {
	earlier := before.Accepted()
	for _, now := range after.Accepted() {
		isSame := func(then baseline.Accepted) bool { return then.Advisory == now.Advisory }
		covers := func(then baseline.Accepted) bool {
			endsNoLater := now.Until != "" && now.Until <= then.Until
			lastedAsLong := then.Until == "" || endsNoLater
			return isSame(then) && then.Files == now.Files && lastedAsLong
		}
		end := "with no end date"
		if now.Until != "" {
			end = "until " + now.Until
		}
		switch {
		case slices.ContainsFunc(earlier, covers):
		case slices.ContainsFunc(earlier, isSame):
			found = append(found, fmt.Sprintf("The acceptance of the advisory %s was extended, %s: %s", quote.Path(now.Advisory), end, quote.Line(now.Reason)))
		default:
			found = append(found, fmt.Sprintf("The advisory %s was accepted, %s: %s", quote.Path(now.Advisory), end, quote.Line(now.Reason)))
		}
	}
	return found
}
