package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
)

// Verdict is the outcome of a check. The zero Verdict is not a pass.
type Verdict string

// The verdicts, from best to worst.
const (
	Pass   Verdict = "PASS"
	Fail   Verdict = "FAIL"
	NotRun Verdict = "NOT_RUN"
)

// Result is the verdict on one downstream snapshot.
type Result struct {
	Verdict   Verdict // The worst of the upstreams' verdicts.
	Snapshot  string  // What was judged, in words.
	Upstreams []Upstream
}

// Upstream is the verdict on the copies of one upstream.
type Upstream struct {
	Name      string
	URL       string // Without any password.
	Ref       string // The name that led to Commit.
	Commit    string
	PinAsRef  string // What a sync takes as --ref to stay at the pin, if a person has asked for a verdict on that.
	Baseline  string // The downstream path of its baseline.
	TwoColumn bool   // The baseline has the older format, and so the weaker rule.

	Verdict    Verdict
	Err        error // Why the verdict is NotRun.
	Counts     drift.Counts
	HeaderOnly int // How many of Counts.Differs differ only in their leading comments.
	Findings   []Finding
	Controls   []controls.Control
}

// Finding is one path that needs attention.
type Finding struct {
	Path           string
	Kind           drift.Kind
	Severity       drift.Severity
	State          drift.State
	UpstreamBlob   string // "-" where the file is absent.
	DownstreamBlob string
	Message        string // What happened, in one line.
	Cause          Cause  // Set where Kind alone does not say what to do.
	Commit         string // The abbreviated id of the upstream commit that the advice names, if it names one.
}

// Cause tells apart findings of one kind that need different advice. Most findings have none.
type Cause string

// The causes.
const (
	OutsideScope Cause = "outside-scope" // No map covers the path of a stale row.
	TooLarge     Cause = "too-large"     // A transform or a premise needs the text of a file that is past the size limit.
	Unmerged     Cause = "unmerged"      // The file is a conflict that nobody has settled.
	Held         Cause = "held"          // The row waits for a person, whatever the date.
	Needed       Cause = "needed"        // Our copies need the file, and nobody has said whether to take it.
	Declined     Cause = "declined"      // Our copy has a commit that the baseline declines.
	Reverted     Cause = "reverted"      // Upstream has reverted a picked commit, and no release has that yet.
	Generated    Cause = "generated"     // The file is the output of a generator.
	Transforms   Cause = "transforms"    // Our copy lacks a change of the transforms or the patch files.
	Patches      Cause = "patches"       // Our copy and the patch files disagree.
	StalePatch   Cause = "stale-patch"   // A patch applies only with fuzz, and then gives our copy.
)

// ErrBrokenControl marks a check that would have passed, but could not show that it can fail.
var ErrBrokenControl = errors.New("a control is broken")

// Errors returns how many findings fail the gate.
func (u *Upstream) Errors() (count int) {
	for _, finding := range u.Findings {
		if finding.Severity == drift.Error {
			count++
		}
	}
	return count
}

// Conclude derives every verdict from the findings and the controls. It is for
// callers that put together, or add findings to, what [Judge] returned.
func Conclude(snapshot string, upstreams []Upstream) (Result, error) {
	if len(upstreams) == 0 {
		return Result{Verdict: NotRun, Snapshot: snapshot}, errors.New("no upstream was checked")
	}
	result := Result{Verdict: Pass, Snapshot: snapshot, Upstreams: upstreams}
	var failures []error
	for i := range upstreams {
		u := &upstreams[i]
		u.conclude()
		switch {
		case u.Verdict == NotRun && len(upstreams) > 1:
			failures = append(failures, fmt.Errorf("%s: %w", u.Name, u.Err))
		case u.Verdict == NotRun:
			failures = append(failures, u.Err)
		case u.Verdict == Fail:
			result.Verdict = Fail
		}
	}
	if len(failures) > 0 {
		result.Verdict = NotRun
	}
	return result, errors.Join(failures...)
}

func (u *Upstream) conclude() {
	ended := func(result controls.Result) int {
		return slices.IndexFunc(u.Controls, func(c controls.Control) bool { return c.Result == result })
	}
	switch broken := ended(controls.Broken); {
	case u.Err != nil && !errors.Is(u.Err, ErrBrokenControl):
		u.Verdict = NotRun
	case u.Errors() > 0:
		u.Verdict, u.Err = Fail, nil
	case broken >= 0:
		u.Verdict, u.Err = NotRun, fmt.Errorf("%w: %s", ErrBrokenControl, u.Controls[broken].Detail)
	case ended(controls.Red) < 0 || u.Counts.Paths == 0:
		u.Verdict, u.Err = NotRun, errors.New("nothing was compared, or no control went red")
	default:
		u.Verdict = Pass
	}
}

// SelfTest returns the verdict on the gate itself. It is the check's, but a
// broken control makes it [Fail] where the check had to say [NotRun].
func (r *Result) SelfTest() Verdict {
	undecided := func(u Upstream) bool { return u.Verdict == NotRun && !errors.Is(u.Err, ErrBrokenControl) }
	if r.Verdict != NotRun || len(r.Upstreams) == 0 || slices.ContainsFunc(r.Upstreams, undecided) {
		return r.Verdict
	}
	return Fail
}
