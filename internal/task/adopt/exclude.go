package adopt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// excludeUnrelated leaves out of an only_existing map our files that upstream never had, and returns them.
// The copies from elsewhere in upstream stay in, and it returns those too.
func (d *draft) excludeUnrelated(side *workspace.Side, found *origin.Origin) (strays []pairing.Pair, unrelated []string, err error) {
	if strays, err = d.strays(side, found); err != nil {
		return nil, nil, err
	}
	if !d.Map.OnlyExisting || found.Shared == 0 || len(found.Unrelated) == 0 {
		return strays, nil, nil
	}
	if unrelated, err = withoutRenamed(side, found); err != nil {
		return nil, nil, err
	}
	unrelated = slices.DeleteFunc(unrelated, func(name string) bool {
		return slices.ContainsFunc(strays, func(stray pairing.Pair) bool { return stray.Ours == name })
	})
	related, err := foldersWithOriginals(side, unrelated)
	if err != nil {
		return nil, nil, err
	}
	patterns := make([]string, len(unrelated))
	for i, name := range unrelated {
		if patterns[i], err = outermostUnrelated(side, name, related); err != nil {
			return nil, nil, err
		}
	}
	return strays, unrelated, d.exclude(slices.Compact(patterns))
}

// withoutRenamed returns the unrelated files, less those that seem to be copies under another name.
func withoutRenamed(side *workspace.Side, found *origin.Origin) ([]string, error) {
	in, err := side.At(found.ID)
	if err != nil {
		return nil, err
	}
	in.Baseline = nil
	plan, err := repin.Plan(in, nil)
	return slices.DeleteFunc(slices.Clone(found.Unrelated), func(name string) bool {
		return slices.ContainsFunc(plan.Steps, func(step mirror.Step) bool { return step.Path == name })
	}), err
}

// foldersWithOriginals returns our folders that hold a file in scope which is not among the sorted unrelated ones.
func foldersWithOriginals(side *workspace.Side, unrelated []string) (map[string]bool, error) {
	folders, to := map[string]bool{}, side.Scope.Maps[0].To
	files := object.Walk(side.Downstream, to, to, nil)
	for files.Next() {
		name := string(files.Path)
		if _, isUnrelated := slices.BinarySearch(unrelated, name); isUnrelated || !side.Scope.Matches(name) {
			continue
		}
		for folder := object.Parent(name); folder != ""; folder = object.Parent(folder) {
			folders[folder] = true
		}
	}
	return folders, files.Err()
}

// outermostUnrelated returns the largest folder around an unrelated file that
// upstream lacks and that holds none of its files, or else the file.
func outermostUnrelated(side *workspace.Side, name string, related map[string]bool) (string, error) {
	m := side.Scope.Maps[0]
	for folder := object.Parent(name); len(folder) > len(m.To) && !related[folder]; folder = object.Parent(folder) {
		below, _ := object.Below(folder, m.To)
		if theirs, err := side.Upstream.Entry(object.Join(m.From, below)); err != nil || theirs.Exists() {
			return name, err
		}
		name = folder
	}
	return name, nil
}

// excludeContested leaves to the upstreams that were there first the files which they and the new
// one both have, such as a README. Two owners would stop every check.
func (d *draft) excludeContested(in drift.Input) error {
	var contested []string
	for _, other := range d.w.AllScopes {
		rival := in.Rivals[other.Name]
		if rival.Baseline == nil || rival.Upstream.Format == 0 {
			continue
		}
		for _, m := range in.Scope.Maps {
			names, err := contestedWith(&in, m, other, rival)
			if err != nil {
				return err
			}
			contested = append(contested, slices.DeleteFunc(names, func(name string) bool { return !d.scope().Matches(name) })...)
		}
	}
	slices.Sort(contested)
	d.contested = append(d.contested, contested...)
	return d.exclude(slices.Compact(contested))
}

func contestedWith(in *drift.Input, m drift.Map, other *drift.Scope, rival drift.Rival) (contested []string, err error) {
	files := object.Walk(in.Upstream, m.From, m.To, nil)
	for files.Next() {
		name := string(files.Path)
		if name == m.To || !in.Scope.Matches(name) || !other.Matches(name) {
			continue
		}
		c := contest{name: name, newcomer: files.File}
		if c.ours, err = in.Downstream.File(name); err != nil {
			return nil, err
		}
		c.row, c.hasRow = rival.Baseline.Row(name)
		isContested, err := c.isContested(m, other, rival)
		if err == nil && isContested {
			contested, err = append(contested, name), c.needFirstOwner(in, other, rival)
		}
		if err != nil {
			return nil, err
		}
	}
	return contested, files.Err()
}

// contest is a file of the new upstream in a folder that another has too.
type contest struct {
	name           string
	newcomer, ours drift.File
	row            baseline.Row // The other's.
	hasRow         bool
}

func (c *contest) isContested(own drift.Map, other *drift.Scope, rival drift.Rival) (bool, error) {
	if own.OnlyExisting && !c.ours.Exists() {
		return false, nil
	}
	below, _ := object.Below(c.name, own.To)
	for _, m := range other.Maps {
		passesOver := m.OnlyExisting && !c.hasRow && !c.ours.Exists()
		if m.To != own.To || passesOver {
			continue
		}
		theirs, err := rival.Upstream.File(object.Join(m.From, below))
		if err != nil || theirs.Exists() || c.row.Upstream.Exists() {
			return true, err
		}
	}
	return false, nil
}

// needFirstOwner refuses to leave a file with the first upstream if that may be wrong: the new one's fixes would never reach it.
func (c *contest) needFirstOwner(in *drift.Input, other *drift.Scope, rival drift.Rival) error {
	isVouchedFor := c.row.Upstream.Exists() && c.row.Kind != baseline.Unreviewed
	if isVouchedFor || !c.ours.Exists() {
		return nil
	}
	ours, ourErr := in.Downstream.Content(c.ours)
	first, firstErr := rival.Upstream.Content(c.row.Upstream)
	newcomer, newErr := in.Upstream.Content(c.newcomer)
	if err := errors.Join(ourErr, firstErr, newErr); err != nil {
		return err
	}
	// The best match comes first.
	if matches := merge.Similar([][]byte{ours}, [][]byte{newcomer, first}); len(matches) == 0 || matches[0].New == 1 {
		return nil
	}
	return fmt.Errorf("%q and %q both have %s, and our copy is more like that of %[2]q; exclude it from the map of %[1]q in %[4]s and run driftgate record --forget on it, or leave it there with --exclude",
		other.Name, in.Scope.Name, quote.Path(c.name), drift.ConfigFile)
}
