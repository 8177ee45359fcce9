package baseline

import (
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ID names a git object. The zero ID names none, and prints as "-".
type ID = object.ID

// File is one state of a file: its Blob and its Mode. The zero File is an absent one.
type File = object.File

// Kind says how our copy relates to upstream's. Each kind has a premise that the gate verifies.
type Kind string

// The kinds of row.
const (
	Mirror     Kind = "mirror"     // Our copy equals upstream's, after transforms.
	Patch      Kind = "patch"      // Both hold the file, and we changed it.
	Header     Kind = "header"     // Only the comments above the first line of code differ.
	Whitespace Kind = "whitespace" // Only line endings and space at the ends of lines differ.
	Omitted    Kind = "omitted"    // We do not hold the file.
	Local      Kind = "local"      // Upstream does not hold the file.
	Deferred   Kind = "deferred"   // Upstream's change is not carried yet.
	Unreviewed Kind = "unreviewed" // Nobody has explained the difference yet.
	Generated  Kind = "generated"  // A command made our file from the upstream files that Upstream stands for.
)

const kindNames = "mirror, patch, header, whitespace, omitted, local, deferred, unreviewed or generated"

func (k Kind) valid() bool {
	switch k {
	case Mirror, Patch, Header, Whitespace, Omitted, Local, Deferred, Unreviewed, Generated:
		return true
	}
	return false
}

// NeedsReason reports whether a row of this kind is red without a reason.
func (k Kind) NeedsReason() bool { return k != Mirror && k != Unreviewed && k != Generated }

// Row is one line of the file: the one state of a copy that has been accounted for. [Row.Record] decodes it.
type Row struct {
	Path       string // In the downstream.
	Upstream   File
	Downstream File
	Kind       Kind
	Reason     string
	Keeps      string        // Text that our copy must contain.
	Deferral   DeferralCells // Zero unless Kind is Deferred.
}

// DeferralCells is what a deferred row remembers, so that the change can be merged later.
type DeferralCells struct {
	Until     string // The last green day, as YYYY-MM-DD.
	Base      File   // Upstream's file when it was last carried.
	Was       Kind
	WasReason string
}

const (
	versionKey    = "driftgate-baseline:"
	pinKey        = "upstream-commit:"
	archiveKey    = "upstream-archive:"
	transformsKey = "transforms:"
	reasonKey     = "Divergence:"
)

// line returns the row as the file holds it, without its reason.
func (r *Row) line() string {
	path := quote.Path(r.Path)
	if isMergeMarker(path) {
		path = quote.Always(r.Path)
	}
	options := ""
	shared := r.Upstream.Mode
	if !r.Upstream.Exists() || r.Kind == Generated {
		shared = r.Downstream.Mode
	}
	if shared != object.Regular && shared != 0 {
		options += valueCell("mode", shared.String())
	}
	if r.Downstream.Exists() && r.Downstream.Mode != shared {
		options += valueCell("downstream-mode", r.Downstream.Mode.String())
	}
	options += valueCell("keeps", r.Keeps)
	if r.Kind == Deferred {
		options += valueCell("until", r.Deferral.Until)
		options += valueCell("base", r.Deferral.Base.Blob.String())
		if base := r.Deferral.Base; base.Exists() && base.Mode != object.Regular {
			options += valueCell("base-mode", base.Mode.String())
		}
		options += valueCell("was", string(r.Deferral.Was))
		options += valueCell("was-reason", r.Deferral.WasReason)
	}
	if options == "" && r.Kind == Mirror && r.Upstream == r.Downstream {
		return path + "\t" + r.Upstream.Blob.String()
	}
	return strings.Join([]string{path, r.Upstream.Blob.String(), r.Downstream.Blob.String(), string(r.Kind)}, "\t") + options
}

func reasonLine(reason string) string {
	// A leading # is ambiguous in a path, but not here, where it is usually a ticket's number.
	if strings.HasPrefix(reason, "#") && quote.Path("x"+reason) == "x"+reason {
		return "# " + reasonKey + " " + reason
	}
	return "# " + reasonKey + " " + quote.Path(reason)
}

func isMergeMarker(line string) bool {
	for _, marker := range [...]string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"} {
		if line == marker || strings.HasPrefix(line, marker+" ") {
			return true
		}
	}
	return false
}

// needsVersion2 reports whether the row has a kind that version 1 of the format lacks.
func (r *Row) needsVersion2() bool { return r.Kind == Generated || r.Deferral.Was == Generated }
