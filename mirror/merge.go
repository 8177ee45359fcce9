package mirror

import (
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// merged is the result of a three-way merge of files.
type merged struct {
	version
	conflicts  int    // The content has this many, between markers.
	doubled    bool   // They are blocks that our copy has in another place.
	refusal    string // Why there is no content at all.
	unresolved bool   // The refusal is for the markers of an earlier merge.
}

func (m *merged) clean() bool { return m.conflicts == 0 && m.refusal == "" }

// marked describes the conflicts, with those that the merged change brought along.
func (m *merged) marked(brought int) string {
	text := quote.Count(m.conflicts+brought, "conflict") + ", marked in the file"
	if m.doubled {
		text += ": our copy has upstream's new lines already, in another place"
	}
	return text
}

func labelsFor(scope *drift.Scope, commit object.ID) merge.Labels {
	return merge.Labels{Ours: "ours", Theirs: scope.Name + " " + object.Short(commit)}
}

// merge3 brings the change from base to changed into copied.
func merge3(labels merge.Labels, base, changed, copied version) (result merged, err error) {
	switch {
	case copied.File == base.File:
		return merged{version: changed}, nil
	case base.File == changed.File, copied.File == changed.File:
		return merged{version: copied}, nil
	case !base.Exists():
		return merged{refusal: "upstream added a file where we have our own"}, nil
	case !changed.Exists():
		return merged{refusal: "upstream deleted it, and we have changed it"}, nil
	case !copied.Exists():
		return merged{refusal: "upstream changed it, and we have deleted it"}, nil
	case !base.IsRegular(), !changed.IsRegular(), !copied.IsRegular():
		return merged{refusal: "both sides changed it, and it is not a plain file on both"}, nil
	case copied.Blob == base.Blob:
		result.version = changed
	case changed.Blob == base.Blob, copied.Blob == changed.Blob:
		result.version = copied
	default:
		if result, err = mergeLines(labels, base, changed, copied); err != nil || result.refusal != "" {
			return result, err
		}
	}
	result.Mode = copied.Mode
	if copied.Mode == base.Mode {
		result.Mode = changed.Mode
	}
	return result, nil
}

func mergeLines(labels merge.Labels, base, changed, copied version) (result merged, err error) {
	t, isText, err := readThree(base, changed, copied)
	if !isText {
		return merged{refusal: "both sides changed it, and it is binary"}, err
	}
	content, conflicts, err := merge.Merge(t.before, t.copied, t.after, labels)
	if err == nil && conflicts == 0 {
		content, conflicts, err = markDoubled(t, content, labels)
		result.doubled = conflicts > 0
	}
	if err != nil {
		return merged{}, fmt.Errorf("%s: %w", quote.Path(copied.path), err)
	}
	result.version, result.conflicts = copied.holding(content), conflicts
	return result, nil
}

// markDoubled makes a conflict of each block that a clean merge has added although we had backported it nearby.
func markDoubled(t threeTexts, content []byte, labels merge.Labels) ([]byte, int, error) {
	blocks, err := evidence.Doubled(t.before, t.after, t.copied)
	if err != nil || len(blocks) == 0 {
		return content, 0, err
	}
	return merge.Dispute(t.copied, content, labels, blocks)
}

// hasNewMarkers reports whether our copy holds conflict markers that upstream's file does not itself have.
func hasNewMarkers(in *drift.Input, p *drift.Path, copied drift.File) (bool, error) {
	held := ours(in, p.Name, copied)
	content, isText, err := held.text()
	if isTooLarge(err) {
		return false, nil // No merge wrote it.
	}
	if !isText || merge.Markers(content) == 0 {
		return false, err
	}
	upstream, err := in.ExpectedContent(p.Name, p.Upstream)
	return merge.Markers(content) > merge.Markers(upstream), err
}
