package mirror

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/advice"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/transform"
)

// headBytes is how much of a file is searched for an LFS pointer or an SPDX line.
const headBytes = 8192

// vet holds back a write that must not be made.
func vet(in *drift.Input, e *entry, step Step) (Step, error) {
	switch {
	case in.Scope.IsFrozen(e.Name), in.Scope.IsFrozen(e.from.Name):
		return e.open(Leave, "it is frozen", advice.CarryByHand(e.Name)), nil
	case step.File.Mode == object.Submodule, e.copied().Mode == object.Submodule:
		return e.open(Leave, "it is a submodule, which a sync cannot fill", "with git submodule, "+advice.CarryByHand(e.Name)), nil
	case !e.Upstream.IsRegular(), step.Action == UpdateRow:
		return step, nil
	}
	now, err := object.Beginning(in.Upstream, e.Upstream, headBytes)
	if err != nil {
		return step, fmt.Errorf("upstream's %s: %w", quote.Path(e.Name), err)
	}
	if e.Upstream.Blob != e.copied().Blob && isLFSPointer(now) {
		return e.open(Leave, "it is a Git LFS pointer, whose content would not come along", "with git lfs, "+advice.CarryByHand(e.Name)), nil
	}
	return step, refuseDisplacing(in.Scope, e.Name, now)
}

func isLFSPointer(head []byte) bool {
	return len(head) < 1024 && bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/"))
}

// refuseDisplacing stops a prepend that would push down what only works as the first bytes of a file.
func refuseDisplacing(scope *drift.Scope, path string, head []byte) error {
	opening := transform.FirstBytes(head)
	if opening == "" || bytes.HasPrefix(scope.Transform(path, head), []byte(opening)) {
		return nil
	}
	for _, t := range scope.Transforms {
		if t.Prepend != "" && bytes.Contains(scope.Transform(path, nil), []byte(strings.TrimSpace(t.Prepend))) {
			return fmt.Errorf("%s starts with %+q, and prepend would put its text before that; write header in place of prepend in %s, which goes below it",
				quote.Path(path), opening, drift.ConfigFile)
		}
	}
	return nil
}
