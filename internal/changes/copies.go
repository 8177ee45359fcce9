package changes

import (
	"io"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/evidence"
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
}

// part is what one of our files says about one commit.
type part struct {
	source, newest, path string // As in a [File].
	tally                evidence.Tally
}

// judgeFiles returns the parts of each commit.
func judgeFiles(side *workspace.Side, files []*original, progress io.Writer) (map[object.ID][]part, error) {
	var copies []copyOf
	for _, o := range files {
		found, err := findCopies(side, o)
		if err != nil {
			return nil, err
		}
		copies = append(copies, found...)
	}
	if err := prefetch(side, copies); err != nil {
		return nil, err
	}
	tallies := make([][]evidence.Tally, len(copies))
	meter := meter{out: progress, total: len(copies)}
	defer meter.clear()
	err := parallel.Each(len(copies), func(i int) (err error) {
		defer meter.advance()
		tallies[i], err = copies[i].judge()
		return err
	})
	if err != nil {
		return nil, err
	}
	parts := make(map[object.ID][]part)
	for i, c := range copies {
		for n, s := range c.steps {
			parts[s.commit.ID] = append(parts[s.commit.ID], part{s.Path, c.newestName(), c.path, tallies[i][n]})
		}
	}
	return parts, nil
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
	return hasRow && row.Kind == baseline.Omitted && !onlyForCommits
}

// isOnlyOnABranch reports a file that a branch adds which the tracked one has not merged.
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
