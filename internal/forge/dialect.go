package forge

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	titleLimit = 240 // leaves room for a draft prefix within every forge's 255
	cutNotice  = "\n\n(Cut here: the rest is over this forge's size limit.)"
)

// dialect is what one forge accepts as text. Text is put into the form that the
// forge would store, so that comparing with what it returns finds no false change.
type dialect struct {
	BodyLimit        int
	DescriptionLimit int
	DraftPrefixes    []string // the first is the one written
	QuickActions     bool     // a line such as "/close" in a body is a command
	Subgroups        bool     // an owner can have slashes in its name
}

func (d dialect) PullText(text PullText) PullText {
	title, _ := d.splitTitle(oneLine(text.Title, titleLimit))
	return PullText{Title: title, Body: d.Body(text.Body), Draft: text.Draft}
}

func (d dialect) joinTitle(text PullText) string {
	if text.Draft {
		return d.DraftPrefixes[0] + " " + text.Title
	}
	return text.Title
}

func (d dialect) splitTitle(title string) (bare string, draft bool) {
	for _, prefix := range d.DraftPrefixes {
		if len(title) >= len(prefix) && strings.EqualFold(title[:len(prefix)], prefix) {
			bare, _ = d.splitTitle(strings.TrimSpace(title[len(prefix):]))
			return bare, true
		}
	}
	return title, false
}

func (d dialect) Body(text string) string {
	// GitLab drops carriage returns before it looks for quick actions, and PostgreSQL stores no NUL.
	text = strings.NewReplacer("\r", "", "\x00", "").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	text = strings.TrimSpace(text)
	if d.QuickActions {
		text = escapeQuickActions(text)
	}
	return Cut(text, d.BodyLimit, cutNotice)
}

// escapeQuickActions puts a backslash before a slash and a letter that start a
// line. Code blocks are not spared, since GitLab's idea of one varies by version.
func escapeQuickActions(text string) string {
	var escaped strings.Builder
	for line := range strings.Lines(text) {
		rest := strings.TrimLeftFunc(line, unicode.IsSpace)
		escaped.WriteString(line[:len(line)-len(rest)])
		if command, slash := strings.CutPrefix(rest, "/"); slash {
			if first, _ := utf8.DecodeRuneInString(command); unicode.IsLetter(first) {
				escaped.WriteByte('\\')
			}
		}
		escaped.WriteString(rest)
	}
	return escaped.String()
}

func (d dialect) Status(status Status) Status {
	// GitHub refuses a description with a four-byte character.
	narrow := strings.Map(func(r rune) rune {
		if utf8.RuneLen(r) == utf8.UTFMax {
			return unicode.ReplacementChar
		}
		return r
	}, status.Description)
	status.Description = oneLine(narrow, d.DescriptionLimit)
	return status
}

// optional leaves empty text out of a request.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// oneLine joins the words of text with single spaces, and cuts it to limit bytes.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return Cut(strings.Join(words, " "), limit, "…")
}

// Cut shortens text to limit, with ending at its end. It counts bytes, which is
// within the limit however a forge counts.
func Cut(text string, limit int, ending string) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(ending)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ending
}
