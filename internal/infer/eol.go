package infer

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/drift"
)

func (s *study) findLineEndings() {
	for _, style := range []string{"lf", "crlf"} {
		rule := Rule{Kind: LineEndings, Transform: drift.Transform{EOL: style}}
		apply := rewriting(rule.Transform)
		if !slices.ContainsFunc(s.texts, func(t *text) bool { return t.isEvidence() && byEndings(t, apply).explained > 0 }) {
			continue
		}
		found := s.narrow(trial(s.texts, apply, byEndings))
		if rule.Transform = found.limit(rule.Transform); found.explained >= several {
			s.accept(rule, byEndings)
		}
	}
}

// byEndings is the probe for line endings, which explain a file only if all of our lines have them.
func byEndings(t *text, apply rewriter) effect {
	changed := len(apply(t.Theirs)) - len(t.Theirs)
	changed = max(changed, -changed)
	switch {
	case changed == 0, !bytes.Contains(t.Ours, []byte("\n")):
		return effect{}
	case bytes.Equal(apply(t.Ours), t.Ours):
		return effect{explained: changed}
	}
	return effect{spoiled: changed}
}
