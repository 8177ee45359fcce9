package drift

import (
	"cmp"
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
//
// Git's tree order is the byte order of whole paths, and so is the order of the rows. So this is one merge of
// sorted streams: each map's upstream files, our files, and the rows. Most paths are judged by their ids as
// they pass. Those that need content wait until the end, and are then fetched in a batch and judged in parallel.
func Compare(in Input) (Result, error) {
	streams, err := in.streams()
	if err != nil {
		return Result{}, err
	}
	if in.Baseline == nil {
		return Result{}, errors.New("the input needs a baseline from baseline.Parse or baseline.New")
	}
	in.hasNewTransforms = !in.Baseline.TwoColumn() && in.Baseline.Transforms() != in.Scope.Digest()
	c := comparison{Input: &in, downstream: streams[len(streams)-1]}
	c.activate(streams)
	if err := join(streams, in.Baseline, in.Only, c.visit); err != nil {
		return Result{}, err
	}
	if err := c.judgeByContent(); err != nil {
		return Result{}, err
	}
	if err := in.findHidden(c.Paths); err != nil {
		return Result{}, err
	}
	if err := c.refuseEmpty(); err != nil {
		return Result{}, err
	}
	c.Unowned, err = in.unowned()
	return c.Result, err
}

type comparison struct {
	*Input
	Result
	downstream *stream
	maps       []activeMap // Innermost first.
	placed     places[*activeMap]
	waiting    []waiting
	visited    Path // One for all visits, since a derivation's methods would move each to the heap.
}

// activeMap is a map during one comparison.
type activeMap struct {
	*compiledMap
	upstream     *stream
	sawUpstream  bool // It has covered an upstream file or a row.
	sawOurs      bool // It has covered a file of the downstream.
	latestSample File
}

// activate gives each map its stream. One whose upstream is not read gets a stream that holds nothing.
func (c *comparison) activate(streams []*stream) {
	streamOf := make(map[*compiledMap]*stream, len(streams))
	for _, s := range streams {
		streamOf[s.of] = s
	}
	maps, nothing := c.comparedMaps(), &stream{}
	c.maps = make([]activeMap, len(maps))
	for i, m := range maps {
		c.maps[i] = activeMap{compiledMap: m, upstream: cmp.Or(streamOf[m], nothing)}
		c.placed.add(m.To, &c.maps[i])
	}
}

// waiting is a path whose finding depends on the content of files.
type waiting struct {
	index int // In Paths.
	owner *activeMap
}

// visit deals with one path. The streams that hold it stand at it, and row is nil if it has none.
func (c *comparison) visit(name string, row *baseline.Row) error {
	if c.Only != "" && name != c.Only {
		return nil
	}
	var room [4]cover // Keeps the usual case off the heap.
	covers, leftOutBy := c.covers(room[:0], name, row)
	for _, m := range covers {
		m.sawUpstream = m.sawUpstream || m.rank > onlyCovers
		m.sawOurs = m.sawOurs || c.downstream.here
	}
	best, err := ownerAmong(covers, name)
	if err != nil {
		return err
	}
	owner := best.activeMap
	if row == nil && best.rank != holdsFile && !c.downstream.here && !c.Scope.patches.Touches(name) {
		owner = nil // The path is only in the upstream tree of a map that does not cover it.
	}
	switch {
	case owner != nil && owner.scope == c.Scope:
		return c.visitInScope(name, row, owner)
	case row != nil:
		c.addRowOutsideScope(name, row, best)
	case owner == nil && leftOutBy != nil && object.ValidPath(name):
		c.Unlisted = append(c.Unlisted, detached(Path{Name: name, Upstream: leftOutBy.upstream.File, Derivation: c.Scope.DerivationOf(name)}, leftOutBy))
	}
	return nil
}

func (c *comparison) addRowOutsideScope(name string, row *baseline.Row, owner cover) {
	p := Path{Name: name, Row: row, Finding: StaleRow, Severity: Error}
	// A row that only calls a file ours hides nothing once another upstream answers for that file.
	isSuperseded := owner.rank >= hadOriginal && rankOf(row) == hasRow && row.Keeps == ""
	if c.Baseline.TwoColumn() || isSuperseded {
		p.Severity = Warning
	}
	c.Counts.add(Absent)
	c.list(p, nil)
}

func (c *comparison) visitInScope(name string, row *baseline.Row, owner *activeMap) error {
	if row == nil && !object.ValidPath(name) {
		return fmt.Errorf("%s is a path that git refuses to check out; add it to exclude in %s", quote.Path(name), ConfigFile)
	}
	p := &c.visited
	*p = Path{Name: name, Row: row, Derivation: c.Scope.DerivationOf(name)}
	if owner.upstream.here && !owner.isFollowedLink(name, owner.upstream.File) {
		p.Upstream = owner.upstream.File
	}
	if owner.generator != nil {
		p.Upstream = OutputID(p.Upstream).AsIn(row)
	}
	p.Expected = p.Upstream
	if c.downstream.here {
		p.Downstream = c.downstream.File
	}
	if theirs, ours := c.needsContent(p); theirs || ours {
		c.waiting = append(c.waiting, waiting{len(c.Paths), owner})
		c.list(*p, owner)
		return nil
	}
	if err := c.judge(p); err != nil {
		return err
	}
	c.tally(p, owner)
	if c.All || !isPlainMirror(p) {
		c.list(*p, owner)
	}
	return nil
}

// list adds to Paths. Its room at least doubles, because append would copy a long list five times over.
func (c *comparison) list(p Path, owner *activeMap) {
	if len(c.Paths) == cap(c.Paths) {
		c.Paths = slices.Grow(c.Paths, max(len(c.Paths), min(7*len(c.Paths), 1<<15)))
	}
	c.Paths = append(c.Paths, detached(p, owner))
}

// detached completes a path that is to outlive its visit.
func detached(p Path, owner *activeMap) Path {
	if p.Row != nil {
		p.Row = new(*p.Row)
	}
	if owner != nil {
		p.Source = cmp.Or(owner.upstream.sources[p.Name], owner.source(p.Name), ".") // A file of ours may stand where the root should.
	}
	return p
}

// tally counts a judged path, and keeps it if it is a sample.
func (c *comparison) tally(p *Path, owner *activeMap) {
	if p.Finding == StaleRow && p.Downstream == p.Row.Downstream && owner.predatesLink(p.Row) {
		p.Finding, p.Severity = OutdatedRow, Warning // No divergence has gone: the copy has been the target all along.
	}
	c.Counts.add(p.State())
	if owner.wantsSample(&p.Upstream) && isPlainMirror(p) {
		owner.latestSample = p.Upstream
		c.Samples = append(c.Samples, detached(*p, owner))
	}
}

// wantsSample reports whether a file would be the map's first sample, or its first regular one.
func (m *activeMap) wantsSample(file *File) bool {
	if m.latestSample.IsRegular() {
		return false
	}
	return file.IsRegular() || !m.latestSample.Exists()
}

// isPlainMirror reports whether a judged path equals upstream's file and its row, with no patch between them.
func isPlainMirror(p *Path) bool {
	return p.Finding == "" && p.HasOriginal() && p.IsVerbatim()
}

// judgeByContent judges the paths that waited, so that their blobs are fetched in one batch and read in parallel.
func (c *comparison) judgeByContent() error {
	if len(c.waiting) == 0 {
		return nil
	}
	if err := c.prefetchWaiting(); err != nil {
		return err
	}
	err := parallel.Each(len(c.waiting), func(i int) error { return c.transformAndJudge(&c.Paths[c.waiting[i].index]) })
	if err != nil {
		return err
	}
	for _, w := range c.waiting {
		c.tally(&c.Paths[w.index], w.owner)
	}
	c.Paths = slices.DeleteFunc(c.Paths, func(p Path) bool { return !c.All && isPlainMirror(&p) })
	return nil
}

func (c *comparison) prefetchWaiting() error {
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
	return errors.Join(object.Prefetch(c.Upstream, theirs), object.Prefetch(c.Downstream, ours))
}

// refuseEmpty keeps a mistyped map from passing because it compared nothing.
func (c *comparison) refuseEmpty() error {
	if c.Only != "" || c.AllowEmpty {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(c.maps), func(m activeMap) bool { return m.scope != c.Scope || m.link != nil })
	for _, m := range own {
		if c.isEmpty(m, own) {
			return m.place.Errorf("%s matches no file and no row of the upstream; check from, to and the globs, or remove the map", m.compiledMap)
		}
	}
	if c.Counts.Paths == 0 {
		return own[0].place.Errorf("upstream %q matches no file and no row that another upstream does not own; check its maps", c.Scope.Name)
	}
	return nil
}

// isEmpty reports whether one of the scope's own maps covered nothing that could be red.
func (c *comparison) isEmpty(m activeMap, own []activeMap) bool {
	switch {
	case m.sawUpstream:
		return false
	case !m.sawOurs:
		return true
	case c.Scope.AllowsEdits():
		return true // Files that only we hold are no findings under this rule.
	case c.Baseline.TwoColumn():
		// Nor under this one, but it passes if any map compared something, as the shell script that it comes from does.
		return !slices.ContainsFunc(own, func(other activeMap) bool { return other.sawUpstream })
	}
	return false
}
