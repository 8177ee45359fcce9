package drift

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var noRow = baseline.Row{Kind: baseline.Mirror}

// judge sets the finding of a path in scope.
func (in *Input) judge(p *Path) (err error) {
	row := p.Row
	if row == nil {
		row = &noRow
	}
	switch {
	case in.Baseline.TwoColumn():
		p.Finding, p.Severity = twoColumnRule(p, row)
	case in.Scope.AllowsEdits():
		p.Finding, p.Severity, err = in.allowRule(p, row)
	default:
		p.Finding, p.Severity, err = in.recordRule(p, row)
	}
	return err
}

// recordRule lets a row excuse one exact state of both sides.
func (in *Input) recordRule(p *Path, row *baseline.Row) (Kind, Severity, error) {
	switch {
	case p.Expected == p.Downstream && row.Kind != baseline.Mirror:
		return StaleRow, Error, nil
	case p.Expected == p.Downstream && outdated(p, row):
		return OutdatedRow, Warning, nil
	case p.Expected == p.Downstream:
		return "", "", nil
	case p.Upstream != row.Upstream:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error, nil
	case p.Downstream != row.Downstream:
		return move(row.Downstream, p.Downstream, DownstreamAdded, DownstreamChanged, DownstreamDeleted), Error, nil
	case row.Kind.NeedsReason() && row.Reason == "":
		return NoReason, Error, nil
	}
	if holds, err := in.PremiseHolds(p, row.Kind, row.Keeps); err != nil || !holds {
		return PremiseFailed, Error, err
	}
	switch {
	case in.Expired(row):
		return Expired, Error, nil
	case row.Kind == baseline.Unreviewed:
		return Unreviewed, Warning, nil
	}
	return "", "", nil
}

// allowRule lets the downstream move freely, as long as it keeps what it promised to.
func (in *Input) allowRule(p *Path, row *baseline.Row) (Kind, Severity, error) {
	if kept, err := in.keeps(p, row.Keeps); err != nil || !kept {
		return PremiseFailed, Error, err
	}
	switch {
	case in.Expired(row):
		return Expired, Error, nil
	case p.Expected == p.Downstream && (row.Kind != baseline.Mirror || outdated(p, row)):
		return OutdatedRow, Warning, nil
	case p.Expected == p.Downstream:
		return "", "", nil
	case p.Upstream != row.Upstream:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error, nil
	case row.Kind == baseline.Unreviewed:
		return Unreviewed, Warning, nil
	}
	return "", "", nil
}

// twoColumnRule is the shell gate's, with a warning for what that misses.
func twoColumnRule(p *Path, row *baseline.Row) (Kind, Severity) {
	switch {
	case p.Upstream.Exists() && p.Expected.Blob != p.Downstream.Blob && p.Upstream.Blob != row.Upstream.Blob:
		return move(row.Upstream, p.Upstream, UpstreamAdded, UpstreamChanged, UpstreamDeleted), Error
	case !p.Upstream.Exists() && row.Upstream.Exists():
		return UpstreamDeleted, Warning
	case p.State() == Differs && p.Expected.Mode != p.Downstream.Mode:
		return UpstreamChanged, Warning
	case p.Row != nil && p.Upstream.Blob != row.Upstream.Blob:
		return OutdatedRow, Warning
	}
	return "", ""
}

func outdated(p *Path, row *baseline.Row) bool {
	return row.Upstream != p.Upstream || row.Downstream != p.Downstream || !p.Upstream.Exists()
}

func move(from, to File, added, changed, deleted Kind) Kind {
	switch {
	case !from.Exists():
		return added
	case !to.Exists():
		return deleted
	}
	return changed
}

// Expired reports whether a row is a deferral whose last day has passed.
func (in *Input) Expired(row *baseline.Row) bool {
	return row.Kind == baseline.Deferred && (in.Today == "" || in.Today > row.Deferral.Until)
}

// needsContent reports which sides of a path judge will read.
func (in *Input) needsContent(p *Path) (theirs, ours bool) {
	theirs = in.Scope.transforms(p.Name, p.Upstream)
	if row := p.Row; row != nil && (row.Kind != baseline.Mirror || row.Keeps != "") {
		unmoved := p.Upstream == row.Upstream && p.Downstream == row.Downstream
		both := unmoved && !in.Scope.AllowsEdits() && (row.Kind == baseline.Header || row.Kind == baseline.Whitespace)
		return theirs || both, both || row.Keeps != "" && (unmoved || in.Scope.AllowsEdits())
	}
	return theirs, false
}

// PremiseHolds reports whether a row of the given kind, which keeps the given text, would be true of a path.
func (in *Input) PremiseHolds(p *Path, kind baseline.Kind, keeps string) (holds bool, err error) {
	switch kind {
	case baseline.Mirror:
		holds = p.Expected == p.Downstream
	case baseline.Patch:
		holds = p.Upstream.Exists() && p.Downstream.Exists()
	case baseline.Omitted:
		holds = !p.Downstream.Exists()
	case baseline.Local:
		holds = !p.Upstream.Exists()
	case baseline.Deferred, baseline.Unreviewed:
		holds = true
	case baseline.Header, baseline.Whitespace:
		holds, err = in.looksAlike(p, kind)
	}
	if err != nil || !holds {
		return false, err
	}
	return in.keeps(p, keeps)
}

func (in *Input) looksAlike(p *Path, kind baseline.Kind) (bool, error) {
	if !p.Expected.IsRegular() || p.Expected.Mode != p.Downstream.Mode {
		return false, nil
	}
	theirs, err := in.ExpectedContent(p.Name, p.Upstream)
	if err != nil {
		return false, err
	}
	ours, err := in.ourContent(p)
	if err != nil {
		return false, err
	}
	if kind == baseline.Header {
		return lookalike.HeaderOnly(p.Name, theirs, ours), nil
	}
	return lookalike.WhitespaceOnly(theirs, ours), nil
}

func (in *Input) keeps(p *Path, text string) (bool, error) {
	if text == "" {
		return true, nil
	}
	ours, err := in.ourContent(p)
	return bytes.Contains(ours, []byte(text)), err
}

func (in *Input) ourContent(p *Path) ([]byte, error) {
	content, err := in.Downstream.Content(p.Downstream)
	if err != nil {
		return nil, fmt.Errorf("our %s: %w", quote.Path(p.Name), err)
	}
	return content, nil
}

// Classify returns, for each path, the narrowest kind that its content proves:
// mirror, omitted, local, one of the given kinds (header, whitespace), or else patch.
func (in *Input) Classify(paths []Path, kinds ...baseline.Kind) ([]baseline.Kind, error) {
	var theirs, ours []File
	for i := range paths {
		if paths[i].State() == Differs {
			theirs, ours = append(theirs, paths[i].Upstream), append(ours, paths[i].Downstream)
		}
	}
	if err := errors.Join(object.Prefetch(in.Upstream, theirs), object.Prefetch(in.Downstream, ours)); err != nil {
		return nil, err
	}
	kinds = append([]baseline.Kind{baseline.Mirror, baseline.Omitted, baseline.Local}, kinds...)
	found := make([]baseline.Kind, len(paths))
	err := parallel.Each(len(paths), func(i int) error {
		found[i] = baseline.Patch
		for _, kind := range kinds {
			holds, err := in.PremiseHolds(&paths[i], kind, "")
			if holds {
				found[i] = kind
			}
			if holds || err != nil && !errors.Is(err, object.ErrTooLarge) {
				return err
			}
		}
		return nil
	})
	return found, err
}
