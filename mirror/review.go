package mirror

import (
	"cmp"

	"github.com/driftgate/driftgate/drift"
)

type reviewer struct {
	Audit
	head, base drift.Input
	now, then  map[string]*drift.Path
	atOldPin   bool // The base's upstream is its own pin, and not a stand-in.
	leftScope  []string
	departed   []string          // A sentence for each copy that is deleted although upstream only moved its file.
	newName    map[string]string // By the base's name, where upstream or a map has renamed a file.
}

// Review audits the step from base to head, each of which is compared with its own pin.
//
// Base is nil where the upstream is new. If its pin cannot be read, give it
// head's upstream and commit: only the rows then tell what changed.
func Review(head drift.Input, base *drift.Input) (Audit, error) {
	now, err := everyPath(head)
	if err != nil {
		return Audit{}, err
	}
	r := reviewer{head: borrowing(head), now: byName(now), newName: map[string]string{}}
	r.Adoption, r.NewPin = true, head.Baseline.Pin()
	if base == nil {
		err := r.compareRows(now, nil)
		return r.Audit, err
	}
	then, err := everyPath(*base)
	if err != nil {
		return Audit{}, err
	}
	r.base, r.then, r.atOldPin = *base, byName(then), base.Commit == base.Baseline.Pin()
	r.Adoption, r.OldPin = base.Baseline.TwoColumn(), base.Baseline.Pin()
	r.followMaps(now, then)
	if err := r.findChanges(now, then); err != nil {
		return Audit{}, err
	}
	if err := r.compareRows(now, then); err != nil {
		return Audit{}, err
	}
	if r.atOldPin {
		found, err := findRelicensing(&r.head, base.Upstream, head.Upstream, nil)
		if err != nil {
			return Audit{}, err
		}
		r.Relicensed = found.sentences
	}
	r.Weakenings, err = r.weakenings(then)
	return r.Audit, err
}

func everyPath(in drift.Input) ([]drift.Path, error) {
	in.All, in.Only, in.AllowEmpty = true, "", true
	result, err := drift.Compare(in)
	return result.Paths, err
}

func byName(paths []drift.Path) map[string]*drift.Path {
	named := make(map[string]*drift.Path, len(paths))
	for i := range paths {
		named[paths[i].Name] = &paths[i]
	}
	return named
}

// earlier returns a path as the base had it, which may be not at all.
func (r *reviewer) earlier(name string) *drift.Path {
	if p := r.then[name]; p != nil {
		return p
	}
	return &drift.Path{Name: name}
}

// later returns what a path of the base has become, which may be nothing.
func (r *reviewer) later(name string) *drift.Path {
	if p := r.now[cmp.Or(r.newName[name], name)]; p != nil {
		return p
	}
	return &drift.Path{Name: name}
}

func (r *reviewer) rename(before, p *drift.Path) {
	r.then[p.Name], r.newName[before.Name] = before, p.Name
}

// followMaps takes a copy that a map puts elsewhere now for the same copy.
func (r *reviewer) followMaps(now, then []drift.Path) {
	left := map[string]*drift.Path{}
	for i := range then {
		if before := &then[i]; before.InScope() && !r.later(before.Name).InScope() {
			left[before.Source] = before
		}
	}
	for i := range now {
		p := &now[i]
		if before := left[p.Source]; before != nil && !r.earlier(p.Name).InScope() {
			r.rename(before, p)
			delete(left, p.Source)
		}
	}
}
