package audit

import (
	"bytes"

	"github.com/driftgate/driftgate/internal/object"
)

// This file finds a fix whose lines are all there, and that we have switched off with /* */ or #if 0.

// lineUse is how often a text has a line in force, and how often switched off.
type lineUse struct{ on, off int }

// disables reports whether our file has a line that a change adds only in a passage which we have switched off.
func (c *ourCopy) disables(path string, before, after object.File) (bool, error) {
	disabled, err := c.disabledIn(path)
	if err != nil || len(disabled) == 0 {
		return false, err
	}
	old, err := c.content(before, path)
	if err != nil {
		return false, err
	}
	now, err := c.content(after, path)
	was, is := lineUses(old), lineUses(now)
	for line, ours := range disabled {
		if is[line].on > max(was[line].on, ours.on) {
			return true, err
		}
	}
	return false, err
}

// disabledIn returns the lines that one of our files has switched off more often than the pin's.
func (c *ourCopy) disabledIn(path string) (map[string]lineUse, error) {
	if known, isKnown := c.disabled[path]; isKnown || c.isPristine(path) {
		return known, nil
	}
	pinned, ours, err := c.pinnedAndOurs(path)
	if err != nil {
		return nil, err
	}
	theirs, disabled := lineUses(pinned), map[string]lineUse{}
	for line, use := range lineUses(ours) {
		if use.off > theirs[line].off && line != "" {
			disabled[line] = use
		}
	}
	c.disabled[path] = disabled
	return disabled, nil
}

// lineUses takes only a comment that starts its line, since /* elsewhere is often part of a string.
func lineUses(text []byte) map[string]lineUse {
	uses := map[string]lineUse{}
	isInComment, depth := false, 0 // Of conditions, from an #if 0 on.
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		use := uses[string(line)]
		if isInComment || depth > 0 {
			use.off++
		} else {
			use.on++
		}
		uses[string(line)] = use
		if isInComment || bytes.HasPrefix(line, []byte("/*")) {
			isInComment = !bytes.Contains(line, []byte("*/"))
		} else if bytes.HasPrefix(line, []byte("#")) {
			depth = depthAfter(string(line), depth)
		}
	}
	return uses
}

var (
	opensNever     = pattern(`^#\s*if[\s(]+(0|false)[\s)]*(/|$)`)
	opensCondition = pattern(`^#\s*if`)
	opensOtherwise = pattern(`^#\s*el(se|if)`)
	endsCondition  = pattern(`^#\s*endif`)
)

func depthAfter(directive string, depth int) int {
	switch {
	case opensNever(directive), depth > 0 && opensCondition(directive):
		return depth + 1
	case depth > 0 && endsCondition(directive), depth == 1 && opensOtherwise(directive):
		return depth - 1
	}
	return depth
}
