package baseline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Topic is what a reason is about.
type Topic int

// The topics. Only a reason about an edit holds a person's words alone; driftgate words the others.
const (
	AboutEdit     Topic = iota // Why we changed the file.
	AboutPick                  // Our copy has an upstream commit ahead of its merge base.
	AboutDecline               // Our copy lacks an upstream commit on purpose.
	AboutOverrule              // A person took upstream's file, although it has a declined commit.
	AboutConflict              // A person settled a conflict, and gave no reason.
	AboutContent               // Only the header or white space differed, when the row was written.
	AboutMode                  // Only the mode differed, when the row was written.
)

// Reason is one reason why a copy differs.
type Reason struct {
	Topic  Topic
	Commit string // The abbreviated id of the picked or declined commit.
	text   string
}

// Reasons is all the reasons of one row, in the order in which they were given.
// They share one line of the file, so that they move together.
type Reasons []Reason

const (
	separator      = " | "
	keptOursMark   = "Kept ours over the change in "
	resolvedMark   = "Resolved a conflict with "
	byHandMark     = " (by hand)"
	modeMark       = "Only the mode differs"
	onlyHeader     = "Only the comments above the code differ."
	onlyWhitespace = "Only line endings or trailing space differ."
)

var commitMark = regexp.MustCompile(`^(Picked|Declined|Took the declined) ([0-9a-f]{12,64}):`)

// ParseReasons decodes the reasons of a row's line.
func ParseReasons(line string) Reasons {
	if line == "" {
		return nil
	}
	var all Reasons
	for text := range strings.SplitSeq(line, separator) {
		all = append(all, parseReason(text))
	}
	return all
}

func parseReason(text string) Reason {
	reason := Reason{text: text}
	switch match := commitMark.FindStringSubmatch(text); {
	case match != nil && match[1] == "Picked":
		reason.Topic, reason.Commit = AboutPick, match[2]
	case match != nil && match[1] == "Declined":
		reason.Topic, reason.Commit = AboutDecline, match[2]
	case match != nil:
		reason.Topic, reason.Commit = AboutOverrule, match[2]
	case strings.HasPrefix(text, keptOursMark), strings.HasPrefix(text, resolvedMark):
		reason.Topic = AboutConflict
	case strings.HasPrefix(text, modeMark):
		reason.Topic = AboutMode
	case text == onlyHeader, text == onlyWhitespace:
		reason.Topic = AboutContent
	}
	return reason
}

// PickReason is the reason of a copy that has an upstream commit ahead of its merge base.
func PickReason(commit ID, why string) Reason { return commitReason("Picked", commit, why) }

// BackportReason is [PickReason] for a commit that a person has backported by hand, whose licence driftgate has not checked.
func BackportReason(commit ID, why string) Reason { return PickReason(commit, why+byHandMark) }

// IsByHand reports whether the reason is a [BackportReason].
func (r Reason) IsByHand() bool { return r.Topic == AboutPick && strings.HasSuffix(r.text, byHandMark) }

// DeclineReason is the reason of a copy that lacks a declined commit.
func DeclineReason(commit ID, why string) Reason { return commitReason("Declined", commit, why) }

// OverruleReason is the remark on a mirror that a person took with a declined commit.
func OverruleReason(commit ID) Reason {
	return commitReason("Took the declined", commit, "upstream's file was chosen.")
}

func commitReason(mark string, commit ID, why string) Reason {
	why = strings.ReplaceAll(" "+why+" ", " |", " /") // A subject must not split into two reasons.
	return parseReason(strings.TrimSpace(mark + " " + object.Short(commit) + ":" + why))
}

// KeptOursReason stands in where a person kept our side of a conflict, and gave no reason.
func KeptOursReason(upstream string, commit ID) Reason {
	return parseReason(keptOursMark + upstream + " " + object.Short(commit) + ".")
}

// ResolvedReason stands in where a person resolved a conflict, and gave no reason.
func ResolvedReason(upstream string, commit ID) Reason {
	return parseReason(resolvedMark + upstream + " " + object.Short(commit) + ".")
}

// ModeReason describes a copy that differs only in its mode.
func ModeReason(upstream, ours object.Mode) Reason {
	return parseReason(fmt.Sprintf("%s: %s upstream, %s here.", modeMark, upstream, ours))
}

// ProvenReasons returns the reason for a kind that content alone can prove, or none.
func ProvenReasons(kind Kind) Reasons {
	switch kind {
	case Header:
		return ParseReasons(onlyHeader)
	case Whitespace:
		return ParseReasons(onlyWhitespace)
	default:
		return nil
	}
}

func (r Reason) String() string { return r.text }

// IsPickOf reports whether the reason says that a commit was picked.
func (r Reason) IsPickOf(commit ID) bool { return r.Topic == AboutPick && r.names(commit) }

// IsDeclineOf reports whether the reason says that a commit was declined.
func (r Reason) IsDeclineOf(commit ID) bool { return r.Topic == AboutDecline && r.names(commit) }

func (r Reason) names(commit ID) bool { return strings.HasPrefix(commit.String(), r.Commit) }

// String encodes the reasons as a row's line.
func (r Reasons) String() string {
	texts := make([]string, len(r))
	for i, reason := range r {
		texts[i] = reason.text
	}
	return strings.Join(texts, separator)
}

// With returns the reasons followed by those of some others that are new.
func (r Reasons) With(more ...Reason) Reasons {
	all := slices.Clone(r)
	for _, reason := range more {
		if !slices.Contains(all, reason) {
			all = append(all, reason)
		}
	}
	return all
}

// Without returns the reasons but for those that drop accepts.
func (r Reasons) Without(drop func(Reason) bool) Reasons {
	return slices.DeleteFunc(slices.Clone(r), drop)
}

// About returns the reasons that have one of some topics.
func (r Reasons) About(topics ...Topic) Reasons {
	return r.Without(func(reason Reason) bool { return !slices.Contains(topics, reason.Topic) })
}

// NotAbout returns the reasons that [Reasons.About] leaves out.
func (r Reasons) NotAbout(topics ...Topic) Reasons {
	return r.Without(func(reason Reason) bool { return slices.Contains(topics, reason.Topic) })
}

// allAbout reports whether there are reasons, and each has one of some topics.
func (r Reasons) allAbout(topics ...Topic) bool { return len(r) > 0 && len(r.NotAbout(topics...)) == 0 }

// Own returns the reasons for our own edits: those that name no upstream commit.
func (r Reasons) Own() Reasons { return r.NotAbout(AboutPick, AboutDecline) }

// OfCommits returns the reasons that name an upstream commit.
func (r Reasons) OfCommits() Reasons { return r.About(AboutPick, AboutDecline) }

// OnlyNameCommits reports whether there are reasons, and none of them is for an edit of ours.
func (r Reasons) OnlyNameCommits() bool { return r.allAbout(AboutPick, AboutDecline) }

// ExplainNoEdit reports whether there are reasons, and each only says what became of an upstream change.
func (r Reasons) ExplainNoEdit() bool { return r.allAbout(AboutPick, AboutDecline, AboutConflict) }

// Picks returns the abbreviated ids of the picked commits, in the order in which they were applied.
func (r Reasons) Picks() []string {
	var ids []string
	for _, reason := range r.About(AboutPick) {
		ids = append(ids, reason.Commit)
	}
	return ids
}

// HasPick reports whether a reason says that a commit was picked.
func (r Reasons) HasPick(commit ID) bool {
	return slices.ContainsFunc(r, func(reason Reason) bool { return reason.IsPickOf(commit) })
}

// HasDecline reports whether a reason says that a commit was declined.
func (r Reasons) HasDecline(commit ID) bool {
	return slices.ContainsFunc(r, func(reason Reason) bool { return reason.IsDeclineOf(commit) })
}

// Decide reports whether a reason says what became of a declined commit in this file.
func (r Reasons) Decide(declined ID) bool {
	return slices.ContainsFunc(r.About(AboutDecline, AboutOverrule), func(reason Reason) bool { return reason.names(declined) })
}

// Overrule reports whether a reason says that this file may have a declined commit.
func (r Reasons) Overrule(declined ID) bool { return r.About(AboutOverrule).Decide(declined) }

// NewSince returns the reasons that some earlier ones did not have.
func (r Reasons) NewSince(earlier Reasons) Reasons {
	return r.Without(func(reason Reason) bool { return slices.Contains(earlier, reason) })
}

// LostIn returns the reasons that some later ones no longer say. One that a person has only extended is not lost.
func (r Reasons) LostIn(later Reasons) Reasons {
	line := later.String()
	return r.Without(func(reason Reason) bool { return strings.Contains(line, reason.text) })
}
