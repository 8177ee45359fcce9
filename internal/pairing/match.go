package pairing

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// Files are paired in three steps: by name, by place, and by content alone. Each takes the files that the earlier ones left.

// pairByName compares each of our files with those that have its blob or its stem. It reads for all versions at once,
// so that a partial clone makes one round trip.
func (m *Matcher) pairByName(matches ...*Match) error {
	candidates := make([][]Pair, len(matches))
	var wanted []blob
	for i, match := range matches {
		candidates[i] = match.namesakesAndTwins()
		for _, pair := range candidates[i] {
			if ours, theirs := match.blobs(pair); ours.Blob != theirs.Blob {
				wanted = append(wanted, ours, theirs)
			} else {
				wanted = append(wanted, ours)
			}
		}
	}
	if err := m.read(wanted); err != nil {
		return err
	}
	for i, match := range matches {
		match.choose(match.convincing(candidates[i]))
	}
	return nil
}

func (m *Match) namesakesAndTwins() (candidates []Pair) {
	const most = 12 // A tree may have thousands of index.js.
	byStem, byBlob := map[string][]string{}, map[object.ID][]string{}
	for _, name := range m.theirs.Paths() {
		if file := m.theirs.Files[name]; file.IsRegular() {
			byStem[stemOf(name)] = append(byStem[stemOf(name)], name)
			byBlob[file.Blob] = append(byBlob[file.Blob], name)
		}
	}
	for _, name := range m.ours.Paths() {
		file := m.ours.Files[name]
		if !file.IsRegular() {
			continue
		}
		var found []string
		lists := [][]string{byBlob[file.Blob]}
		for _, stem := range stemsFor(name) {
			lists = append(lists, byStem[stem])
		}
		for _, similar := range lists {
			similar = slices.DeleteFunc(slices.Clone(similar), func(theirs string) bool { return !mayBecome(theirs, name) })
			if len(similar) > most {
				slices.SortStableFunc(similar, func(a, b string) int { return sharedEnd(name, b) - sharedEnd(name, a) })
				similar = similar[:most]
			}
			found = append(found, similar...)
		}
		slices.Sort(found)
		for _, theirs := range slices.Compact(found) {
			candidates = append(candidates, Pair{Ours: name, Theirs: theirs})
		}
	}
	return candidates
}

// convincing returns the candidates whose content shows a copy, with their likeness. They must have been read.
func (m *Match) convincing(candidates []Pair) (pairs []Pair) {
	for _, pair := range candidates {
		var isCopy bool
		if pair.Likeness, isCopy = m.compare(m.blobs(pair)); isCopy {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// complete adds the copies that their names do not give away, and drops the pairs that are there by chance.
func (m *Match) complete() error {
	m.dropStrayChores()
	if err := m.pairByPlace(); err != nil {
		return err
	}
	before := len(m.Pairs)
	if err := m.pairByContent(); err != nil {
		return err
	}
	if len(m.Pairs) == before {
		return nil
	}
	return m.pairByPlace()
}

// choose gives each file one of its convincing originals.
//
// Upstream may hold a file several times: in an example, a bundle, or an old version's folder. Of the originals that are
// about as like as the best, a file takes the one in the folder that fits most of our other files too.
// An original has one copy, unless we hold it twice under its own name, with any extension, or it is a sample that we use as it is.
func (m *Match) choose(candidates []Pair) {
	const margin = 0.15
	candidates = m.withoutFrozenCopies(candidates)
	best := map[string]float64{}
	for _, c := range candidates {
		best[c.Ours] = max(best[c.Ours], c.Likeness)
	}
	candidates = slices.DeleteFunc(candidates, func(c Pair) bool { return c.Likeness < best[c.Ours]-margin })
	votes := map[placement]int{}
	for _, c := range slices.Concat(m.sorted(), candidates) {
		if !isChore(c.Ours) {
			votes[m.placementOf(c)] += int(c.Likeness * 1e6)
		}
	}
	rank := func(a, b Pair) int {
		return cmp.Or(
			prefer(keepsName(a), keepsName(b)),
			votes[m.placementOf(b)]-votes[m.placementOf(a)],
			cmp.Compare(b.Likeness, a.Likeness),
			prefer(m.keepsPath(a), m.keepsPath(b)),
			sharedEnd(b.Ours, b.Theirs)-sharedEnd(a.Ours, a.Theirs),
			prefer(!isAside(a.Theirs), !isAside(b.Theirs)),
		)
	}
	slices.SortStableFunc(candidates, func(a, b Pair) int {
		return cmp.Or(rank(a, b), strings.Count(a.Theirs, "/")-strings.Count(b.Theirs, "/"))
	})
	taken, tied := m.originals(), map[string]Pair{}
	for _, c := range candidates {
		chosen, isPaired := m.Pairs[c.Ours]
		isHeldTwice := stemOf(c.Ours) == stemOf(c.Theirs) && c.Likeness >= 0.5 && !isChore(c.Ours)
		isSampleInUse := isSampleOf(c.Theirs, c.Ours) && c.Likeness == 1
		switch {
		case isPaired:
			if rank(chosen, c) == 0 && path.Dir(c.Theirs) != path.Dir(chosen.Theirs) && !isChore(c.Ours) {
				tied[c.Ours] = c
			}
		case !taken[c.Theirs], isHeldTwice, isSampleInUse:
			m.Pairs[c.Ours], taken[c.Theirs] = c, true
		}
	}
	maps.DeleteFunc(tied, func(name string, rival Pair) bool {
		// A project may keep its past releases in a folder within the live one.
		outer, inner := m.placementOf(m.Pairs[name]).from, m.placementOf(rival).from
		return object.Within(inner, outer) || m.isOriginalOfAnother(rival)
	})
	deciding := m.substance()
	if code := slices.DeleteFunc(slices.Clone(deciding), func(p Pair) bool { return !IsCode(p.Ours) }); len(code) > 0 {
		deciding = code
		maps.DeleteFunc(tied, func(name string, _ Pair) bool { return !IsCode(name) })
	}
	if 2*len(tied) > len(deciding) {
		first := slices.Min(slices.Collect(maps.Keys(tied)))
		m.Tie = []string{m.placementOf(m.Pairs[first]).from, m.placementOf(tied[first]).from}
	}
}

// withoutFrozenCopies drops the originals among upstream's tests and benchmarks, where its live file of that name convinces too.
// A past release that is kept there fits a copy of it better than any later version does, and never gets a fix.
func (m *Match) withoutFrozenCopies(candidates []Pair) []Pair {
	hasLive := map[string]bool{}
	for _, c := range candidates {
		if slices.Contains(stemsFor(c.Ours), stemOf(c.Theirs)) && !isAside(c.Theirs) {
			hasLive[c.Ours] = true
		}
	}
	return slices.DeleteFunc(candidates, func(c Pair) bool { return hasLive[c.Ours] && m.mayBeFrozen(c) })
}

// mayBeFrozen reports whether an original lies aside, and its copy does not.
func (m *Matcher) mayBeFrozen(pair Pair) bool {
	own, _ := object.Below(pair.Ours, m.place)
	return isAside(pair.Theirs) && !isAside(own)
}

func (m *Match) isOriginalOfAnother(rival Pair) bool {
	p := m.placementOf(m.Pairs[rival.Ours])
	rest, isBelow := object.Below(rival.Theirs, p.from)
	return isBelow && m.Pairs[object.Join(p.to, rest)].Theirs == rival.Theirs
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func keepsName(pair Pair) bool { return path.Base(pair.Ours) == path.Base(pair.Theirs) }

func (m *Matcher) keepsPath(pair Pair) bool { return pair.Ours == object.Join(m.place, pair.Theirs) }

// sharedEnd counts the last parts that two paths have in common.
func sharedEnd(a, b string) (parts int) {
	for ; a != "" && b != "" && path.Base(a) == path.Base(b); parts++ {
		a, b = object.Parent(a), object.Parent(b)
	}
	return parts
}

func (m *Match) originals() map[string]bool {
	taken := map[string]bool{}
	for _, pair := range m.Pairs {
		taken[pair.Theirs] = true
	}
	return taken
}

// dropStrayChores keeps a licence, note or build file only where it came with the code: it is in the code's place, or it lies above
// the code on both sides. Licences differ in little but the holder's name, so among files of our own it must be unchanged.
func (m *Match) dropStrayChores() {
	substance := m.substance()
	if len(substance) == 0 {
		return
	}
	placed, aboveOurs, aboveTheirs := map[placement]bool{}, map[string]bool{}, map[string]bool{}
	for _, pair := range substance {
		placed[m.placementOf(pair)] = true
		markFolders(aboveOurs, pair.Ours)
		markFolders(aboveTheirs, pair.Theirs)
	}
	isAmongOurs := !m.isMostlyCopies(m.place)
	maps.DeleteFunc(m.Pairs, func(name string, pair Pair) bool {
		switch {
		case !isChore(name), placed[m.placementOf(pair)] && isBuildFile(name):
			return false
		case isAmongOurs && pair.Likeness < 1:
			return true
		}
		isAbove := aboveOurs[object.Parent(name)] && aboveTheirs[object.Parent(pair.Theirs)]
		return !placed[m.placementOf(pair)] && !isAbove
	})
}

// markFolders marks each folder above a file, and the root.
func markFolders(marks map[string]bool, name string) {
	for name != "" {
		name = object.Parent(name)
		marks[name] = true
	}
}

// isMostlyCopies reports whether at least half of our files in a folder have an original, not counting chores.
func (m *Match) isMostlyCopies(folder string) bool {
	balance := 0
	for name := range m.ours.Files {
		switch _, isPaired := m.Pairs[name]; {
		case isChore(name), !object.Within(name, folder):
		case isPaired:
			balance++
		default:
			balance--
		}
	}
	return balance >= 0
}

// pairByPlace adds the files that stand where their neighbours' originals put a file of upstream's. These are the copies that
// are too short or too much changed to convince alone. It trusts no placement under which most such files have failed to convince.
func (m *Match) pairByPlace() error {
	for _, g := range m.groups(m.substance()) {
		candidates := m.inPlace(&g)
		doubtful := 0
		var wanted []blob
		for _, pair := range candidates {
			ours, theirs := m.blobs(pair)
			if ours.IsRegular() && theirs.IsRegular() {
				wanted = append(wanted, ours, theirs)
			}
			if IsCode(pair.Ours) && ours.Blob != theirs.Blob {
				doubtful++
			}
		}
		if doubtful > 2*len(g.pairs) {
			continue
		}
		if err := m.read(wanted); err != nil {
			return err
		}
		isAmongOurs := len(candidates) > 0 && !m.isMostlyCopies(g.to)
		for _, pair := range candidates {
			ours, theirs := m.blobs(pair)
			var isCopy bool
			if pair.Likeness, isCopy = m.compareInPlace(ours, theirs, isAmongOurs); isCopy {
				pair.ByPlace = true
				m.Pairs[pair.Ours] = pair
			}
		}
	}
	return nil
}

// inPlace returns our unpaired files, each with the unpaired file that a group's folders and renames put there.
// Where upstream has a symlink or a submodule and we hold a folder, the pair names that folder.
func (m *Match) inPlace(g *group) (candidates []Pair) {
	taken := m.originals()
	renaming, _ := glob.NewRenaming(g.renames()) // One that is invalid renames nothing.
	for _, name := range m.Unpaired() {
		rest, isBelow := object.Below(name, g.to)
		for part := rest; isBelow && part != ""; part = object.Parent(part) {
			origins, _ := renaming.Origins(part)
			i := slices.IndexFunc(append(origins, part), func(origin string) bool {
				original, exists := m.theirs.Files[object.Join(g.from, origin)]
				standsThere := part == rest || !original.IsRegular()
				return exists && standsThere && !taken[object.Join(g.from, origin)]
			})
			if i >= 0 {
				source := object.Join(g.from, append(origins, part)[i])
				candidates, taken[source] = append(candidates, Pair{Ours: object.Join(g.to, part), Theirs: source}), true
			}
		}
	}
	return candidates
}

// pairByContent looks up the lines of upstream's code in an index of our unpaired code. That finds renamed files, and amalgamations.
func (m *Match) pairByContent() error {
	const fewestShared, mostHolders = 3, 32
	own, languages := m.unexplainedCode(), map[string]bool{}
	for _, ours := range own {
		languages[languageOf(ours.path)] = true
	}
	originals := m.codeIn(languages)
	if len(originals) == 0 {
		return nil
	}
	if err := m.read(slices.Concat(own, originals)); err != nil {
		return err
	}
	holders := map[uint64][]int{}
	for i, ours := range own {
		for _, line := range m.textOf(ours).lines {
			holders[line] = append(holders[line], i)
		}
	}
	var candidates []Pair
	for _, theirs := range originals {
		shared := map[int]int{}
		for _, line := range m.textOf(theirs).lines {
			if len(holders[line]) > mostHolders {
				continue
			}
			for _, i := range holders[line] {
				if shared[i]++; shared[i] == fewestShared && mayBecome(theirs.path, own[i].path) {
					candidates = append(candidates, Pair{Ours: own[i].path, Theirs: theirs.path})
				}
			}
		}
	}
	m.findAmalgamations(candidates)
	m.choose(m.convincing(slices.DeleteFunc(candidates, func(c Pair) bool {
		_, isPaired := m.Pairs[c.Ours]
		return isPaired || m.Amalgamations[c.Ours] != nil
	})))
	return nil
}

// unexplainedCode returns our code that has no original, or one that accounts for little of it.
func (m *Match) unexplainedCode() (own []blob) {
	for _, name := range m.ours.Paths() {
		if ours := m.ours.blob(name); ours.IsRegular() && IsCode(name) && m.Pairs[name].Likeness < 0.6 {
			own = append(own, ours)
		}
	}
	return own
}

// codeIn returns upstream's files in some languages. In a huge upstream, only the folders of known originals count, if there are any.
func (m *Match) codeIn(languages map[string]bool) (code []blob) {
	const huge = 3000
	for _, name := range m.theirs.Paths() {
		if theirs := m.theirs.blob(name); theirs.IsRegular() && languages[languageOf(name)] {
			code = append(code, theirs)
		}
	}
	folders := map[string]bool{}
	for _, pair := range m.substance() {
		folders[object.Parent(pair.Theirs)] = true
	}
	if len(code) <= huge || len(folders) == 0 {
		return code
	}
	return slices.DeleteFunc(code, func(b blob) bool { return !folders[object.Parent(b.path)] })
}
