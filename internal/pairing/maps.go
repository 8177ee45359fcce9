package pairing

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// Options says what the maps are to take besides the pairs.
type Options struct {
	// OneFile is set if the user named a file, so that nothing beside it is wanted.
	OneFile bool
	// OnlyExisting leaves it to that key to keep upstream's other files out.
	OnlyExisting bool
	// Awaited lists upstream files that we lack only because our copy is behind. No map excludes them.
	Awaited []string
}

// Maps words the pairs as maps: one for each upstream folder that stands at one of ours, and one for each file that stands alone.
// They take every pair, and no other file that either side has now. See [scope] for the files that upstream adds later.
func (m *Match) Maps(options Options) (all []drift.Map) {
	var single []Pair
	originals, own := m.originals(), m.Unpaired()
	for _, g := range m.groups(m.sorted()) {
		// A map gives an original one name, so a second copy needs a map of its own.
		seen := map[string]bool{}
		slices.SortStableFunc(g.pairs, func(a, b Pair) int { return prefer(keepsName(a), keepsName(b)) })
		g.pairs = slices.DeleteFunc(g.pairs, func(pair Pair) bool {
			if seen[pair.Theirs] {
				single = append(single, pair)
				return true
			}
			seen[pair.Theirs] = true
			return false
		})
		g.placement = g.narrowed()
		mapped := drift.Map{From: g.from, To: g.to, Rename: g.renames(), OnlyExisting: options.OnlyExisting}
		s := newScope(&g, mapped.Rename)
		s.addUpstream(m.theirs, originals, options)
		s.addOwn(own)
		mapped.Include, mapped.Exclude = s.globs()
		isOneName := len(g.pairs) == 1 && slices.Equal(mapped.Include, []string{literal(path.Base(g.pairs[0].Theirs))})
		isRenamedAlone := len(g.pairs) == 1 && len(mapped.Rename) > 0
		// A map must start at something that this version has.
		if exists := m.theirs.Files[g.pairs[0].Theirs].Exists(); options.OneFile || (exists && (isOneName || isRenamedAlone)) {
			single = append(single, g.pairs...)
		} else {
			all = append(all, mapped)
		}
	}
	for _, pair := range single {
		all = append(all, drift.Map{From: pair.Theirs, To: pair.Ours})
	}
	return all
}

// names returns a pair's paths below the group's folders.
func (g *group) names(pair Pair) (theirs, ours string) {
	theirs, _ = object.Below(pair.Theirs, g.from)
	ours, _ = object.Below(pair.Ours, g.to)
	return theirs, ours
}

// renames returns a rename table that gives each original its copy's name. A change that several names share, such as
// a prefix or another extension, becomes a pattern, so that upstream's new files get it too.
func (g *group) renames() map[string]string {
	votes := map[[2]string]int{}
	for _, pair := range g.pairs {
		for _, rule := range renameRules(g.names(pair)) {
			votes[rule]++
		}
	}
	rules := slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int {
		hasExtension, isForAll := path.Ext(a[0]) != "", strings.HasPrefix(a[0], "**")
		return cmp.Or(votes[b]-votes[a], prefer(hasExtension, path.Ext(b[0]) != ""), prefer(isForAll, strings.HasPrefix(b[0], "**")), slices.Compare(a[:], b[:]))
	})
	table := map[string]string{}
	misnamed := g.misnamed(table)
	for _, rule := range rules {
		if _, isTaken := table[rule[0]]; isTaken || votes[rule] < 2 {
			continue
		}
		table[rule[0]] = rule[1]
		if left := g.misnamed(table); len(left)+1 < len(misnamed) {
			misnamed = left
		} else {
			delete(table, rule[0])
		}
	}
	maps.Copy(table, misnamed)
	if len(table) == 0 {
		return nil
	}
	return table
}

// misnamed returns, by upstream's name, our names that a table gets wrong. An invalid table renames nothing.
func (g *group) misnamed(table map[string]string) map[string]string {
	renaming, _ := glob.NewRenaming(table)
	wrong := map[string]string{}
	for _, pair := range g.pairs {
		if theirs, ours := g.names(pair); renaming.Apply(theirs) != ours {
			wrong[theirs] = ours
		}
	}
	return wrong
}

// renameRules returns the patterns that would turn one name into another of the same folder: for that folder, and for all.
func renameRules(theirs, ours string) (rules [][2]string) {
	if theirs == ours {
		return nil
	}
	old, now := path.Base(theirs), path.Base(ours)
	oldStem, nowStem := strings.TrimSuffix(old, path.Ext(old)), strings.TrimSuffix(now, path.Ext(now))
	kept := oldStem
	if !strings.Contains(nowStem, oldStem) {
		// One prefix gave way to another. What is kept starts after a separator.
		for kept != "" && !strings.HasSuffix(nowStem, kept) {
			kept = kept[strings.IndexAny(kept[1:]+"-", "-_.")+1:]
		}
	}
	if kept = strings.TrimLeft(kept, "-_."); kept == "" {
		return nil
	}
	pattern := func(name, stem string) string {
		at := strings.LastIndex(stem, kept)
		return name[:at] + "*" + name[at+len(kept):]
	}
	from, to := pattern(old, oldStem), pattern(now, nowStem)
	oldPrefix, oldRest, _ := strings.Cut(from, "*")
	newPrefix, newRest, _ := strings.Cut(to, "*")
	for _, folder := range []string{"**", object.Parent(theirs)} {
		rules = append(rules, [2]string{object.Join(folder, from), object.Join(folder, to)})
		if oldRest == newRest && oldRest != "" {
			// A prefix holds for every extension.
			rules = append(rules, [2]string{object.Join(folder, oldPrefix+"*"), object.Join(folder, newPrefix+"*")})
		}
	}
	return rules
}
