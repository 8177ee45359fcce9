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
	bodyLimit        int
	descriptionLimit int
	targetURLLimit   int
	draftPrefixes    []string // the first is the one written; none where draft is a flag
	quickActions     bool
}

func (d dialect) pullText(text PullText) PullText {
	title, _ := d.splitTitle(oneLine(text.Title, titleLimit))
	return PullText{Title: title, Body: d.body(text.Body), Draft: text.Draft}
}

func (d dialect) joinTitle(text PullText) string {
	if text.Draft {
		return d.draftPrefixes[0] + " " + text.Title
	}
	return text.Title
}

func (d dialect) splitTitle(title string) (bare string, draft bool) {
	for _, prefix := range d.draftPrefixes {
		if len(title) >= len(prefix) && strings.EqualFold(title[:len(prefix)], prefix) {
			bare, _ = d.splitTitle(strings.TrimSpace(title[len(prefix):]))
			return bare, true
		}
	}
	return title, false
}

func (d dialect) body(text string) string {
	// GitLab drops carriage returns before it looks for quick actions, and PostgreSQL stores no NUL.
	text = strings.NewReplacer("\r", "", "\x00", "").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	text = strings.TrimSpace(text)
	if d.quickActions {
		text = escapeQuickActions(text)
	}
	return cut(text, d.bodyLimit, cutNotice)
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

func (d dialect) status(status Status) Status {
	// GitHub refuses a description with a four-byte character.
	narrow := strings.Map(func(r rune) rune {
		if utf8.RuneLen(r) == utf8.UTFMax {
			return unicode.ReplacementChar
		}
		return r
	}, status.Description)
	status.Description = oneLine(narrow, d.descriptionLimit)
	// A status without its link is better than a refused one.
	if len(status.TargetURL) > d.targetURLLimit {
		status.TargetURL = ""
	}
	return status
}

func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return cut(strings.Join(words, " "), limit, "…")
}

// cut counts bytes, which is within the limit however a forge counts.
func cut(text string, limit int, ending string) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(ending)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ending
}

// optional leaves empty text out of a request.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
