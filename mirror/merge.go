package mirror

import (
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// merged is the result of a three-way merge of files.
type merged struct {
	version
	conflicts int    // The content has this many, between markers.
	refusal   string // Why there is no content at all.
}

func (m *merged) clean() bool { return m.conflicts == 0 && m.refusal == "" }

// merge3 brings the change from base to changed into copied.
func merge3(in *drift.Input, base, changed, copied version) (merged, error) {
	switch {
	case copied.File == base.File:
		return merged{version: changed}, nil
	case base.File == changed.File || copied.File == changed.File:
		return merged{version: copied}, nil
	case !base.Exists():
		return merged{refusal: "upstream added a file where we have our own"}, nil
	case !changed.Exists():
		return merged{refusal: "upstream deleted it, and we have changed it"}, nil
	case !copied.Exists():
		return merged{refusal: "upstream changed it, and we have deleted it"}, nil
	case !base.IsRegular() || !changed.IsRegular() || !copied.IsRegular():
		return merged{refusal: "both sides changed it, and it is not a plain file on both"}, nil
	}
	result := merged{version: copied}
	if copied.Blob == base.Blob {
		result.version = changed
	}
	if result.Mode = copied.Mode; copied.Mode == base.Mode {
		result.Mode = changed.Mode
	}
	if copied.Blob == base.Blob || changed.Blob == base.Blob || copied.Blob == changed.Blob {
		return result, nil
	}
	contents, err := texts(&changed, &copied, &base)
	if contents == nil {
		return merged{refusal: "both sides changed it, and it is binary"}, err
	}
	before, after := matchEndings(contents[2], contents[0], contents[1])
	labels := merge.Labels{Ours: "ours", Theirs: in.Scope.Name + " " + object.Short(in.Commit)}
	content, conflicts, err := merge.Merge(before, contents[1], after, labels)
	if err != nil {
		return merged{}, fmt.Errorf("merging %s: %w; merge it by hand, or choose a side with sync --ours or --theirs", quote.Path(copied.path), err)
	}
	edit := in.Downstream.Put(copied.path, result.Mode, content)
	result.File, result.made, result.conflicts = edit.File, edit.Content, conflicts
	return result, nil
}

// hasNewMarkers reports whether our copy holds conflict markers that upstream's file does not itself have.
func hasNewMarkers(in *drift.Input, p *drift.Path, copied drift.File) (bool, error) {
	held := ours(in, p.Name, copied)
	content, isText, err := held.text()
	if !isText || merge.Markers(content) == 0 {
		return false, err
	}
	upstream, err := in.ExpectedContent(p.Name, p.Upstream)
	return merge.Markers(content) > merge.Markers(upstream), err
}
