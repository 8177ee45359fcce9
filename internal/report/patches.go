package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Diffs prints the change to each path, under its row's kind and reason.
func (p *Printer) Diffs(diffs []inspect.FileDiff) {
	for i := range diffs {
		p.diff(&diffs[i].Path, diffs[i].Delta, diffs[i].Patches)
	}
}

func (p *Printer) diff(path *drift.Path, d threeway.Delta, patches []string) {
	switch row := path.Recorded(); {
	case row.Reason != "":
		p.Linef("# %s (%s): %s", quote.LogPath(path.Name), row.Kind, row.Reason)
	case row.Kind != baseline.Mirror:
		p.Linef("# %s (%s)", quote.LogPath(path.Name), row.Kind)
	default:
		p.Linef("# %s", quote.LogPath(path.Name))
	}
	for _, reason := range patches {
		p.Linef("# patched by %s", reason)
	}
	if d.Note != "" {
		p.Linef("# %s", d.Note)
	}
	if len(d.Hunks) > 0 {
		p.Linef("--- %s", quote.LogPath("a/"+path.Name))
		p.Linef("+++ %s", quote.LogPath("b/"+path.Name))
		p.delta("", threeway.Delta{Hunks: d.Hunks})
	}
}

// Series prints the patch files that were written, and how to add them to the config.
func (p *Printer) Series(result *upkeep.Series) {
	if len(result.Files) == 0 {
		p.Linef("No copy differs, so no patch was written.")
		return
	}
	for _, path := range result.Files {
		p.Linef("Wrote %s.", quote.LogPath(path))
	}
	if result.List != "" {
		p.Linef("Add each name to the end of %s.", quote.LogPath(result.List))
	} else if !result.IsConfigured {
		p.Linef("Add this to %s, as the last transform of %s:", drift.ConfigFile, result.Upstream)
		p.Linef("  [[upstream.transform]]")
		p.Linef("  patches = %s", tomlfile.String(object.Join(result.Folder, "*.patch")))
	}
	p.Linef("Then let the patches take the place of the rows' reasons: driftgate record --all --kind mirror")
}

// Mailbox writes local patches as a mailbox that git am applies in the upstream: one message for each reason,
// with the changes that share it. The author is "Name <address>".
func Mailbox(out io.Writer, changes []inspect.Contribution, author string, date time.Time) error {
	var messages []string
	patches := map[string]*bytes.Buffer{}
	for _, change := range changes {
		message := cmp.Or(change.Reason, "Change "+quote.Path(change.Source))
		if patches[message] == nil {
			messages, patches[message] = append(messages, message), &bytes.Buffer{}
		}
		if err := writeMailPatch(patches[message], change); err != nil {
			return fmt.Errorf("%s: %w", quote.Path(change.Source), err)
		}
	}
	var mailbox bytes.Buffer
	for i, message := range messages {
		subject, body := splitMailMessage(message)
		name, address, _ := strings.Cut(author, " <")
		fmt.Fprintf(&mailbox, "From %s Mon Sep 17 00:00:00 2001\nFrom: %s <%s\nDate: %s\nSubject: [PATCH %d/%d] %s\n",
			strings.Repeat("0", 40), mime.QEncoding.Encode("utf-8", name), address, date.Format(time.RFC1123Z), i+1, len(messages), mime.QEncoding.Encode("utf-8", subject))
		writeMailBody(&mailbox, slices.Concat([]byte(body+"---\n"), patches[message].Bytes()))
	}
	_, err := out.Write(mailbox.Bytes())
	return err
}

// splitMailMessage indents the lines that git am would take for a header or for the start of the patch.
func splitMailMessage(message string) (subject, body string) {
	subject, rest, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(strings.TrimSpace(rest)) {
		for _, start := range []string{"From", "Subject:", "Date:", "---", "diff -", "Index: "} {
			if strings.HasPrefix(line, start) {
				line = " " + line
			}
		}
		body += quote.Line(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return quote.Line(subject), body
}

// writeMailBody encodes what would not survive as it is: git am drops carriage returns,
// a terminal obeys escapes, and a CI runner "##[".
func writeMailBody(out *bytes.Buffer, body []byte) {
	out.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: ")
	if text := string(body); quote.Block(text) == text && !strings.Contains(text, "##[") {
		fmt.Fprintf(out, "8bit\n\n%s\n", body)
		return
	}
	out.WriteString("base64\n\n")
	for line := range slices.Chunk(body, 57) {
		fmt.Fprintln(out, base64.StdEncoding.EncodeToString(line))
	}
	out.WriteString("\n")
}

func writeMailPatch(out *bytes.Buffer, c inspect.Contribution) error {
	if c.Before.Mode == object.Submodule || c.After.Mode == object.Submodule {
		return fmt.Errorf("a submodule's commit %s cannot travel in a patch; export the other paths", object.Short(c.After.Blob))
	}
	format := max(object.FormatOf(c.Before.Blob), object.FormatOf(c.After.Blob))
	return patch.WriteGit(out, format, c.Source, c.Source, patch.Version{Mode: c.Before.Mode, Content: c.Old}, patch.Version{Mode: c.After.Mode, Content: c.New})
}
