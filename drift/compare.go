package drift

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Compare applies the rule to every path in scope or in the baseline. An error
// means that it could not: an object is unreadable, say, or a map matches nothing.
func Compare(in Input) (Result, error) {
	if in.Scope == nil || in.Baseline == nil {
		return Result{}, errors.New("the input needs a scope and a baseline")
	}
	streams, err := in.streams()
	if err != nil {
		return Result{}, err
	}
	c := comparison{Input: &in, downstream: streams[len(streams)-1]}
	for _, m := range in.Scope.claims {
		claim := claim{mount: m, upstream: &stream{}}
		if i := slices.IndexFunc(streams, func(s *stream) bool { return s.mount == m }); i >= 0 {
			claim.upstream = streams[i]
		}
		c.claims = append(c.claims, claim)
	}
	if err := join(streams, in.Baseline, in.Only, c.visit); err != nil {
		return Result{}, err
	}
	if err := c.judgeByContent(); err != nil {
		return Result{}, err
	}
	if err := c.refuseEmpty(); err != nil {
		return Result{}, err
	}
	return c.Result, nil
}

type comparison struct {
	*Input
	Result
	downstream *stream
	claims     []claim
	waiting    []waiting
}

// claim is a map during one comparison.
type claim struct {
	*mount
	upstream *stream
	matched  bool // A file or a row.
	compared bool // An upstream file or a row.
	sample   File // The latest of its plain mirrors in Samples.
}

// waiting is a path whose finding depends on the content of files.
type waiting struct {
	index int // In Paths.
	owner *claim
}

func (c *comparison) visit(name string, row *baseline.Row) error {
	if c.Only != "" && name != c.Only {
		return nil
	}
	owner, passedOver, err := c.owner(name, row != nil)
	if err != nil {
		return err
	}
	if owner != nil && row == nil && !owner.upstream.here && !c.downstream.here {
		owner = nil // Only the tree of a map that does not cover it brought it up.
	}
	if owner == nil || owner.scope != c.Scope {
		if row != nil {
			p := Path{Name: name, Row: row, Finding: StaleRow, Severity: Error}
			if c.Baseline.TwoColumn() {
				p.Severity = Warning
			}
			c.Counts.add(Absent)
			c.Paths = append(c.Paths, detached(p, nil))
		} else if owner == nil && passedOver != nil && object.ValidPath(name) {
			c.Unlisted = append(c.Unlisted, detached(Path{Name: name, Upstream: passedOver.upstream.File}, passedOver))
		}
		return nil
	}
	if row == nil && !object.ValidPath(name) {
		return fmt.Errorf("%s is a path that git refuses to check out; add it to exclude in %s", quote.Path(name), ConfigFile)
	}

	p := Path{Name: name, Row: row}
	if owner.upstream.here {
		p.Upstream, p.Expected = owner.upstream.File, owner.upstream.File
	}
	if c.downstream.here {
		p.Downstream = c.downstream.File
	}
	if theirs, ours := c.needsContent(&p); theirs || ours {
		c.waiting = append(c.waiting, waiting{len(c.Paths), owner})
		c.Paths = append(c.Paths, detached(p, owner))
		return nil
	}
	if err := c.judge(&p); err != nil {
		return err
	}
	if c.tally(&p, owner) {
		c.Paths = append(c.Paths, detached(p, owner))
	}
	return nil
}

// detached completes a path that is to outlive its visit.
func detached(p Path, owner *claim) Path {
	if p.Row != nil {
		p.Row = new(*p.Row)
	}
	if owner != nil {
		p.Source = owner.source(p.Name)
	}
	return p
}

// tally counts a judged path, and reports whether the result lists it.
func (c *comparison) tally(p *Path, owner *claim) bool {
	state := p.State()
	c.Counts.add(state)
	plain := state == Same && p.Finding == ""
	if plain && !owner.sample.IsRegular() && (p.Upstream.IsRegular() || !owner.sample.Exists()) {
		owner.sample = p.Upstream
		c.Samples = append(c.Samples, detached(*p, owner))
	}
	return c.All || !plain
}

// owner returns the map that governs a path, if any, and one of ours that would but for only_existing.
func (c *comparison) owner(name string, hasRow bool) (owner, passedOver *claim, err error) {
	if slices.Contains(c.Scope.reserved, name) {
		return nil, nil, nil
	}
	ownerRank := -1
	for i := range c.claims {
		claim := &c.claims[i]
		if !claim.matches(name) {
			continue
		}
		holds, listed := claim.upstream.here, hasRow
		if claim.scope != c.Scope {
			listed = false
			if rows := c.Rivals[claim.scope.Name].Baseline; rows != nil {
				_, listed = rows.Row(name)
			}
		}
		if claim.OnlyExisting && !listed && !c.downstream.here {
			if holds && claim.scope == c.Scope {
				passedOver = claim
			}
			continue
		}
		claim.compared = claim.compared || holds || listed
		claim.matched = claim.matched || claim.compared || c.downstream.here
		if owner != nil && len(claim.To) < len(owner.To) {
			continue
		}
		if holds && owner != nil && owner.upstream.here && (owner.scope != claim.scope || owner.From != claim.From) {
			return nil, nil, claim.place.Errorf("%s has two owners: %s and %s both hold it; exclude it from one", quote.Path(name), owner.mount, claim.mount)
		}
		rank := 0
		if holds {
			rank = 2
		} else if listed {
			rank = 1
		}
		if rank > ownerRank {
			owner, ownerRank = claim, rank
		}
	}
	return owner, passedOver, nil
}

func (c *comparison) judgeByContent() error {
	if len(c.waiting) == 0 {
		return nil
	}
	var theirs, ours []File
	for _, w := range c.waiting {
		p := &c.Paths[w.index]
		needsTheirs, needsOurs := c.needsContent(p)
		if needsTheirs {
			theirs = append(theirs, p.Upstream)
		}
		if needsOurs {
			ours = append(ours, p.Downstream)
		}
	}
	if err := errors.Join(object.Prefetch(c.Upstream, theirs), object.Prefetch(c.Downstream, ours)); err != nil {
		return err
	}
	err := parallel.Each(len(c.waiting), func(i int) (err error) {
		p := &c.Paths[c.waiting[i].index]
		if p.Expected, _, err = c.Expect(p.Name, p.Upstream); err != nil {
			return err
		}
		return c.judge(p)
	})
	if err != nil {
		return err
	}
	for _, w := range c.waiting {
		if p := &c.Paths[w.index]; !c.tally(p, w.owner) {
			p.Name = ""
		}
	}
	c.Paths = slices.DeleteFunc(c.Paths, func(p Path) bool { return p.Name == "" })
	return nil
}

// refuseEmpty keeps a mistyped map from passing because it compared nothing.
func (c *comparison) refuseEmpty() error {
	if c.Only != "" || c.AllowEmpty {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(c.claims), func(claim claim) bool { return claim.scope != c.Scope })
	anyCompared := slices.ContainsFunc(own, func(claim claim) bool { return claim.compared })
	for _, claim := range own {
		// Under these two rules, files that only the downstream holds are not findings.
		silent := c.Scope.AllowsEdits() && !claim.compared || c.Baseline.TwoColumn() && !anyCompared
		if !claim.matched || silent {
			return claim.place.Errorf("%s matches no file and no row of the upstream; check from, to and the globs, or remove the map", claim.mount)
		}
	}
	if c.Counts.Paths == 0 {
		return own[0].place.Errorf("upstream %q matches no file and no row that another upstream does not own; check its maps", c.Scope.Name)
	}
	return nil
}
