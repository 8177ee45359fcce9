package drift

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/internal/transform"
)

// step is a compiled transform.
type step struct {
	transform.Step
	patterns, exceptions []string
	paths, excluded      glob.Set
	patches              string // If set, the step is those patches, and Step changes nothing.
	place                tomlfile.Place
}

func (t *Transform) compile(at tomlfile.Place) (compiled step, err error) {
	var keys []string
	for key, value := range map[string]string{"replace": t.Replace, "regex": t.Regex, "prepend": t.Prepend, "header": t.Header, "eol": t.EOL, "patches": t.Patches} {
		if value != "" {
			keys = append(keys, key)
		}
	}
	if t.Words != nil {
		keys = append(keys, "words")
	}
	if len(keys) != 1 {
		return step{}, at.Errorf("a transform takes exactly one of replace, regex, words, prepend, header, eol and patches, and not an empty one; start another [[upstream.transform]] for the next")
	}
	switch rewrites := t.Replace+t.Regex != ""; {
	case rewrites && t.With == nil:
		err = fmt.Errorf(`%s needs with = "the new text", or with = "" to delete what matches`, keys[0])
	case !rewrites && t.With != nil:
		err = errors.New("with goes only with replace or regex; delete it")
	case strings.Contains(t.Regex, "\b"):
		err = errors.New(`in double quotes, \b is a backspace; put the pattern in 'single quotes'`)
	case t.Replace != "":
		compiled.Step, err = transform.Replace(t.Replace, *t.With)
	case t.Regex != "":
		compiled.Step, err = transform.Regex(t.Regex, *t.With)
	case t.Words != nil:
		compiled.Step, err = transform.Words(t.Words)
	case t.Prepend != "":
		compiled.Step, err = transform.Prepend(t.Prepend)
	case t.Patches != "":
		compiled.patches, err = t.Patches, new(glob.Set).Add(t.Patches)
	case t.Header != "":
		compiled.Step, err = transform.Header(t.Header)
	default:
		compiled.Step, err = transform.EOL(t.EOL)
	}
	if err != nil {
		return step{}, at.Key(keys[0]).Errorf("%w", err)
	}
	compiled.patterns, compiled.exceptions, compiled.place = t.Paths, t.Exclude, at
	if err := addGlobs(&compiled.paths, t.Paths, at, "paths"); err != nil {
		return step{}, err
	}
	err = addGlobs(&compiled.excluded, t.Exclude, at, "exclude")
	return compiled, err
}

func (s *step) appliesTo(path string) bool {
	isNamed := len(s.patterns) == 0 || s.paths.Covers(path)
	return isNamed && !s.excluded.Covers(path)
}

// addStep takes a step whose globs are known to be valid.
func (s *Scope) addStep(compiled step) {
	patterns := compiled.patterns
	if len(patterns) == 0 {
		patterns = []string{"**"}
	}
	for _, pattern := range patterns {
		_ = s.stepPaths.Add(len(s.steps), pattern)
	}
	s.steps = append(s.steps, compiled)
	s.hasPatchSteps = s.hasPatchSteps || compiled.patches != ""
}

// textStepsFor returns the positions of the steps, but the patches, that apply to a path.
func (s *Scope) textStepsFor(path string) []int {
	if len(s.steps) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.stepPaths.Covering(path), func(i int) bool { return s.steps[i].patches != "" || s.steps[i].excluded.Covers(path) })
}

// canTransform is false for a nil scope, a literal one whose transforms were never compiled, and one that has not read its patches.
func (s *Scope) canTransform() bool {
	return s != nil && len(s.steps) == len(s.Transforms) && (s.patches != nil) == s.hasPatchSteps
}

// MayMatchCopy is false for a glob that can match nothing in any map, as when it is written from upstream's root.
func (s *Scope) MayMatchCopy(pattern string) bool {
	var set glob.Set
	return set.Add(pattern) != nil || slices.ContainsFunc(s.Copies(), set.MayCoverBelow)
}

// HasIdleTransform reports whether the paths of some transform can match no copy, which is always a mistake.
func (s *Scope) HasIdleTransform() bool {
	return slices.ContainsFunc(s.Transforms, func(t Transform) bool { return len(t.Paths) > 0 && !slices.ContainsFunc(t.Paths, s.MayMatchCopy) })
}

// DescribeTransforms returns a line for each transform but the patches, in order.
func (s *Scope) DescribeTransforms() []string {
	lines := make([]string, 0, len(s.steps))
	for _, step := range s.steps {
		if step.patches != "" {
			continue
		}
		line := step.String()
		if len(step.patterns) > 0 {
			line += fmt.Sprintf(" in %+q", step.patterns)
		}
		if len(step.exceptions) > 0 {
			line += fmt.Sprintf(" but for %+q", step.exceptions)
		}
		lines = append(lines, line)
	}
	return lines
}

// Digest identifies the transforms but the patches, for the baseline's head. It is "" where there are none.
func (s *Scope) Digest() string {
	lines := s.DescribeTransforms()
	if len(lines) == 0 {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", lines))
	return fmt.Sprintf("%x", sum[:8])
}

// Untransform undoes the transforms on the text of a downstream path, as far as they can be undone.
func (s *Scope) Untransform(path string, content []byte) []byte {
	for _, i := range slices.Backward(s.textStepsFor(path)) {
		if undone, ok := s.steps[i].Undo(content); ok {
			content = undone
		}
	}
	return content
}

// Transform applies the transforms but the patches to the content of a regular file that
// stands at a downstream path. Binary content is never transformed.
func (s *Scope) Transform(path string, content []byte) []byte {
	if merge.IsBinary(content) {
		return content
	}
	for _, i := range s.textStepsFor(path) {
		content = s.steps[i].Apply(content)
	}
	return content
}

// RulesFor returns the transforms but the patches that are for a downstream path, in order.
func (s *Scope) RulesFor(path string) (rules []transform.Rule) {
	for _, i := range s.textStepsFor(path) {
		rules = append(rules, transform.Rule{Step: s.steps[i].Step, Position: i})
	}
	return rules
}
