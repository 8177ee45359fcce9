package changes

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/workspace"
)

// copyOf is the place where we hold an upstream file, or should.
type copyOf struct {
	*original
	side   *workspace.Side
	path   string
	source string      // The one of the file's names that leads to path.
	file   object.File // Ours; it may be absent.
	newest object.File // Upstream's.
	// predates holds the commits whose change it plainly lacks.
	predates map[object.ID]bool
}

// part is what one of our files says about one commit.
type part struct {
	past         []Revision
	source, path string // As in a [File].
	tally        evidence.Tally
}

// judgeFiles returns the parts of each commit. Ancestry answers where the options allow it, and content elsewhere.
func judgeFiles(side *workspace.Side, files []*original, namedBy map[string]string, options Options) (map[object.ID][]part, error) {
	var copies []copyOf
	for _, o := range files {
		found, err := findCopies(side, o)
		if err != nil {
			return nil, err
		}
		copies = append(copies, found...)
	}
	for i := range copies {
		copies[i].predates = copies[i].plainlyLacks(namedBy)
	}
	j := judgement{side, map[object.ID][]part{}, options.Progress}
	if options.IsAsPinned != nil {
		var asPinned []copyOf
		asPinned, copies = divideSteps(copies, func(c copyOf, s step) bool { return options.IsAsPinned(s.commit.ID, c.path) })
		j.byAncestry(asPinned)
	}
	if options.StatesOnly {
		// The other files of a commit come first. Only if one of those is not open do the lines of all count.
		plain, others := divideSteps(copies, func(c copyOf, s step) bool { return c.predates[s.commit.ID] })
		if err := j.byContent(others); err != nil {
			return nil, err
		}
		plain, copies = divideSteps(plain, func(_ copyOf, s step) bool {
			return !slices.ContainsFunc(j.parts[s.commit.ID], func(p part) bool { return p.tally.State() != evidence.Absent })
		})
		j.byAncestry(plain)
	}
	return j.parts, j.byContent(copies)
}

// judgement gathers the parts of each commit.
type judgement struct {
	side     *workspace.Side
	parts    map[object.ID][]part
	progress io.Writer
}

func (j judgement) add(c copyOf, s step, tally evidence.Tally) {
	j.parts[s.commit.ID] = append(j.parts[s.commit.ID], part{c.past, s.Path, c.path, tally})
}

// byAncestry answers for copies that have a step exactly if the pin has it. It reads nothing.
func (j judgement) byAncestry(copies []copyOf) {
	for _, c := range copies {
		for _, s := range c.steps {
			j.add(c, s, asPinned(s))
		}
	}
}

func asPinned(s step) evidence.Tally {
	if s.inPin {
		return evidence.Fact(evidence.Present, "is upstream's own file from after it")
	}
	return evidence.Fact(evidence.Absent, "is upstream's own file from before it")
}

func (j judgement) byContent(copies []copyOf) error {
	if err := prefetch(j.side, copies); err != nil {
		return err
	}
	tallies := make([][]evidence.Tally, len(copies))
	meter := meter{out: j.progress, total: len(copies)}
	defer meter.clear()
	err := parallel.Each(len(copies), func(i int) (err error) {
		defer meter.advance()
		tallies[i], err = copies[i].judge()
		return err
	})
	if err != nil {
		return err
	}
	for i, c := range copies {
		for n, s := range c.steps {
			if c.predates[s.commit.ID] && tallies[i][n].State() != evidence.Absent {
				tallies[i][n] = asPinned(s)
			}
			j.add(c, s, tallies[i][n])
		}
	}
	return nil
}

// divideSteps returns the copies with only the steps that fit, and those with only the others.
func divideSteps(copies []copyOf, fits func(copyOf, step) bool) (fitting, others []copyOf) {
	for _, c := range copies {
		with := func(all []copyOf, wanted bool) []copyOf {
			own, narrowed := *c.original, c // Other copies share the original.
			own.steps = slices.DeleteFunc(slices.Clone(c.steps), func(s step) bool { return fits(c, s) != wanted })
			if len(own.steps) == 0 {
				return all
			}
			narrowed.original = &own
			return append(all, narrowed)
		}
		fitting, others = with(fitting, true), with(others, false)
	}
	return fitting, others
}

// findCopies returns our copies of a file, under the newest of its names that
// has any. If we hold none, it returns the places that count all the same.
func findCopies(side *workspace.Side, o *original) ([]copyOf, error) {
	newest, err := side.Upstream.File(o.newestName())
	if err != nil {
		return nil, err
	}
	var vacant []copyOf
	for _, source := range slices.Backward(o.names) {
		var held []copyOf
		for _, path := range side.CopiesOf(source) {
			c := copyOf{original: o, side: side, path: path, source: source, newest: newest}
			if c.file, err = side.Downstream.File(path); err != nil {
				return nil, err
			}
			if c.file.Exists() {
				held = append(held, c)
			} else {
				vacant = append(vacant, c)
			}
		}
		if len(held) > 0 {
			return held, nil
		}
	}
	return wantedAmong(vacant), nil
}

// wantedAmong returns the vacant places that a sync would fill, or where we have followed a deletion.
func wantedAmong(vacant []copyOf) []copyOf {
	if slices.ContainsFunc(vacant, copyOf.isOmitted) {
		return nil
	}
	return slices.DeleteFunc(vacant, func(c copyOf) bool {
		_, hasRow := c.side.Baseline.Row(c.path)
		isWanted := hasRow || c.newest.Exists() || c.isOnlyOnABranch()
		return c.source != c.newestName() || !isWanted
	})
}

func (c copyOf) isOmitted() bool {
	row, hasRow := c.side.Baseline.Row(c.path)
	onlyForCommits := row.Record().Reasons.OnlyNameCommits() // A pick can bring that file back.
	return hasRow && row.Kind == baseline.Omitted && !onlyForCommits && !c.side.IsFilled(c.path, c.newest)
}

// isOnlyOnABranch reports a file that was added on a branch which the tracked one has not merged.
func (o *original) isOnlyOnABranch() bool {
	return len(o.versions) == 0 && o.steps[0].entered == 0 && !o.steps[0].Before.Exists()
}

// prefetch spares a partial clone a round trip for each blob.
func prefetch(side *workspace.Side, copies []copyOf) error {
	var theirs, ours []object.File
	for _, c := range copies {
		if !c.file.IsRegular() {
			continue
		}
		ours = append(ours, c.file)
		for _, v := range c.versions {
			theirs = append(theirs, v.File)
		}
		for _, s := range c.steps {
			theirs = append(theirs, s.Before, s.After)
		}
	}
	if err := object.Prefetch(side.Upstream, theirs); err != nil {
		return err
	}
	return object.Prefetch(side.Downstream, ours)
}

// addOutputs gives each commit that changes a generator's input a part for each output.
// No line of an input need stand in an output, so only the rows can speak.
func addOutputs(side *workspace.Side, files []*original, ids []object.ID, parts map[object.ID][]part) error {
	if len(side.Scope.Generators) == 0 {
		return nil
	}
	ahead, err := side.Log(history.Query{From: ids, Not: []object.ID{side.Baseline.Pin()}})
	if err != nil {
		return err
	}
	isAhead := map[object.ID]bool{}
	for _, commit := range ahead {
		isAhead[commit.ID] = true
	}
	isCurrent, err := currentOutputs(side)
	if err != nil {
		return err
	}
	for _, o := range files {
		for _, s := range o.steps {
			for _, output := range outputsOf(side, o.names) {
				row, _ := side.Baseline.Row(output)
				if row.Kind != baseline.Omitted {
					parts[s.commit.ID] = append(parts[s.commit.ID], part{o.past, s.Path, output, tallyOfOutput(row, s.commit.ID, isAhead[s.commit.ID], isCurrent[output])})
				}
			}
		}
	}
	return nil
}

func outputsOf(side *workspace.Side, sources []string) (outputs []string) {
	for _, source := range sources {
		outputs = append(outputs, side.Scope.OutputsOf(source)...)
	}
	slices.Sort(outputs)
	return slices.Compact(outputs)
}

// currentOutputs returns the files that are as they were generated from the pin's inputs.
func currentOutputs(side *workspace.Side) (map[string]bool, error) {
	atPin, err := side.At(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	atPin.AllowEmpty = true
	result, err := drift.Compare(atPin)
	current := map[string]bool{}
	for _, p := range result.Paths {
		current[p.Name] = p.Finding == "" && p.IsVerbatim()
	}
	return current, err
}

func tallyOfOutput(row baseline.Row, commit object.ID, isAhead, isCurrent bool) evidence.Tally {
	switch {
	case !isCurrent:
		return evidence.Fact(evidence.Unclear, "nothing shows which inputs it was generated from")
	case !isAhead:
		return evidence.Fact(evidence.Present, "its row says that it was generated from inputs with this change")
	case row.Record().Why().HasPick(commit):
		return evidence.Fact(evidence.Present, "its row says that it was generated with this commit picked")
	}
	return evidence.Fact(evidence.Absent, "it was generated from inputs without this change")
}

// meter shows how many files are done, on one line of a terminal.
type meter struct {
	out         io.Writer
	total, done int
	mutex       sync.Mutex
}

func (m *meter) advance() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done++
	percent := 100 * m.done / m.total
	if m.out != nil && percent > 100*(m.done-1)/m.total {
		fmt.Fprintf(m.out, "\rFollowing upstream's changes: %d%% (%d/%d files)\x1b[K", percent, m.done, m.total)
	}
}

func (m *meter) clear() {
	if m.out != nil && m.done > 0 {
		fmt.Fprint(m.out, "\r\x1b[K")
	}
}
