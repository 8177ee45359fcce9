// Package mbox writes local patches as a mailbox that git am applies in the upstream.
package mbox

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// Write writes one message for each reason, with the changes that share it. The author is "Name <address>".
func Write(out io.Writer, changes []mirror.Contribution, author string, date time.Time) error {
	var messages []string
	patches := map[string]*bytes.Buffer{}
	for _, change := range changes {
		message := cmp.Or(change.Reason, "Change "+quote.Path(change.Source))
		if patches[message] == nil {
			messages, patches[message] = append(messages, message), &bytes.Buffer{}
		}
		if err := writeChange(patches[message], change); err != nil {
			return fmt.Errorf("%s: %w", quote.Path(change.Source), err)
		}
	}
	var mailbox bytes.Buffer
	for i, message := range messages {
		subject, body := splitMessage(message)
		name, address, _ := strings.Cut(author, " <")
		fmt.Fprintf(&mailbox, "From %s Mon Sep 17 00:00:00 2001\nFrom: %s <%s\nDate: %s\nSubject: [PATCH %d/%d] %s\n",
			strings.Repeat("0", 40), mime.QEncoding.Encode("utf-8", name), address, date.Format(time.RFC1123Z), i+1, len(messages), mime.QEncoding.Encode("utf-8", subject))
		writeBody(&mailbox, slices.Concat([]byte(body+"---\n"), patches[message].Bytes()))
	}
	_, err := out.Write(mailbox.Bytes())
	return err
}

// splitMessage indents the lines that git am would take for a header or for the start of the patch.
func splitMessage(message string) (subject, body string) {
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

// writeBody encodes what would not survive as it is: git am drops carriage returns,
// a terminal obeys escapes, and a CI runner "##[".
func writeBody(out *bytes.Buffer, body []byte) {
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

func writeChange(out *bytes.Buffer, c mirror.Contribution) error {
	if c.Before.Mode == object.Submodule || c.After.Mode == object.Submodule {
		return fmt.Errorf("a submodule's commit %s cannot travel in a patch; export the other paths", object.Short(c.After.Blob))
	}
	if c.Before.Exists() && c.After.Exists() && c.Before.IsRegular() != c.After.IsRegular() {
		// Git writes a change of type as a deletion and an addition.
		if err := writeChange(out, mirror.Contribution{Source: c.Source, Before: c.Before, Old: c.Old}); err != nil {
			return err
		}
		c.Before, c.Old = drift.File{}, nil
	}
	a, b := patchPath("a/"+c.Source), patchPath("b/"+c.Source)
	fmt.Fprintf(out, "diff --git %s %s\n", a, b)
	zeros := strings.Repeat("00", int(max(object.FormatOf(c.Before.Blob), object.FormatOf(c.After.Blob))))
	switch {
	case !c.Before.Exists():
		a = "/dev/null"
		fmt.Fprintf(out, "new file mode %s\nindex %s..%s\n", c.After.Mode, zeros, c.After.Blob)
	case !c.After.Exists():
		b = "/dev/null"
		fmt.Fprintf(out, "deleted file mode %s\nindex %s..%s\n", c.Before.Mode, c.Before.Blob, zeros)
	case c.Before.Mode != c.After.Mode:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\nindex %s..%s\n", c.Before.Mode, c.After.Mode, c.Before.Blob, c.After.Blob)
	default:
		fmt.Fprintf(out, "index %s..%s %s\n", c.Before.Blob, c.After.Blob, c.After.Mode)
	}
	if bytes.Equal(c.Old, c.New) {
		return nil
	}
	if merge.IsBinary(c.Old) || merge.IsBinary(c.New) {
		return writeBinary(out, c.New)
	}
	hunks, err := merge.Diff(c.Old, c.New)
	fmt.Fprintf(out, "--- %s\n+++ %s\n", a, b)
	for _, hunk := range hunks {
		out.WriteString(hunk.Text)
	}
	return err
}

func patchPath(path string) string {
	if quote.Path(path) != path || strings.ContainsAny(path, ` "\`) {
		return quote.Always(path)
	}
	return path
}

// writeBinary writes the whole new content in git's own base 85, whose digits no library has.
func writeBinary(out *bytes.Buffer, content []byte) error {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	var deflated bytes.Buffer
	compressor := zlib.NewWriter(&deflated)
	_, err := compressor.Write(content)
	err = cmp.Or(err, compressor.Close())
	fmt.Fprintf(out, "GIT binary patch\nliteral %d\n", len(content))
	for line := range slices.Chunk(deflated.Bytes(), 52) {
		out.WriteByte(digits[9+len(line)]) // A to Z, then a to z, count from 1 to 52.
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := uint32(padded[0])<<24 | uint32(padded[1])<<16 | uint32(padded[2])<<8 | uint32(padded[3])
			for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
				out.WriteByte(digits[value/place%85])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
	return err
}
