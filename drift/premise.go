package drift

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// comparesText reports whether the premise of a kind is about the bytes of both sides.
func comparesText(kind baseline.Kind) bool {
	return kind == baseline.Header || kind == baseline.Whitespace
}

// PremiseHolds reports whether a row of the given kind, which keeps the given text, would be true of a path.
func (in *Input) PremiseHolds(p *Path, kind baseline.Kind, keeps string) (holds bool, err error) {
	switch kind {
	case baseline.Mirror:
		holds = p.Expected == p.Downstream
	case baseline.Patch:
		holds = cmp.Or(p.Upstream, p.Expected).Exists() && p.Downstream.Exists()
	case baseline.Omitted:
		holds = !p.Downstream.Exists()
	case baseline.Local:
		holds = !cmp.Or(p.Upstream, p.Expected).Exists()
	case baseline.Deferred, baseline.Unreviewed:
		holds = true
	case baseline.Generated:
		holds = p.Downstream.Exists()
	case baseline.Header:
		holds, err = in.looksAlike(p, lookalike.HeaderOnly)
	case baseline.Whitespace:
		holds, err = in.looksAlike(p, whitespaceOnly)
	}
	if err == nil && holds {
		holds, err = in.Scope.DerivationOf(p.Name).admits(in, p, kind)
	}
	if err != nil || !holds {
		return false, err
	}
	return in.Keeps(p, keeps)
}

func whitespaceOnly(_ string, theirs, ours []byte) bool {
	return lookalike.WhitespaceOnly(theirs, ours)
}

func haveOneRegularMode(p *Path) bool {
	return p.Expected.IsRegular() && p.Expected.Mode == p.Downstream.Mode
}

func (in *Input) looksAlike(p *Path, alike func(path string, theirs, ours []byte) bool) (bool, error) {
	if !haveOneRegularMode(p) {
		return false, nil
	}
	expected, err := in.Expected(p.Name, p.Upstream)
	if err != nil || expected.IsUnknown() {
		return false, err
	}
	theirs, err := expected.Bytes()
	if err != nil {
		return false, fmt.Errorf("upstream's %s: %w", quote.Path(p.Name), err)
	}
	ours, err := in.ourContent(p)
	if err != nil {
		return false, err
	}
	return alike(p.Name, theirs, ours), nil
}

// Keeps reports whether our copy contains a text that its row keeps.
func (in *Input) Keeps(p *Path, text string) (bool, error) {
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
