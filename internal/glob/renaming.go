package glob

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Renaming gives paths other names. A nil Renaming changes none.
type Renaming struct {
	newNames map[string]string   // Of single files and folders.
	oldNames map[string][]string // The same, reversed.
	rules    []rule              // The one with the most literal text comes first.
}

type rule struct{ old, new template }

// template is a pattern of a rule, cut at its wildcards.
type template struct {
	parts   []string
	matcher *regexp.Regexp
}

// wildcards holds what each wildcard matches.
var wildcards = map[string]string{"**/": `((?:[^/]+/)*)`, "**": `(.+)`, "*": `([^/]*)`}

// NewRenaming compiles pairs of patterns. Each wildcard of a new name repeats what the same wildcard of the old one matched.
func NewRenaming(pairs map[string]string) (*Renaming, error) {
	r := &Renaming{newNames: map[string]string{}, oldNames: map[string][]string{}}
	for _, old := range slices.Sorted(maps.Keys(pairs)) {
		if err := r.add(old, pairs[old]); err != nil {
			return nil, fmt.Errorf("%s = %s: %w", quote.Always(old), quote.Always(pairs[old]), err)
		}
	}
	slices.SortStableFunc(r.rules, func(a, b rule) int { return b.old.literalLength() - a.old.literalLength() })
	return r, nil
}

func (r *Renaming) add(old, name string) error {
	old, name = strings.TrimSuffix(strings.TrimPrefix(old, "./"), "/"), strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/")
	switch {
	case !object.ValidPath(old) || !object.ValidPath(name):
		return errors.New(`write both names from the map's directories, without a leading "/", ".." or ".git"`)
	case !strings.Contains(old+name, "*"):
		r.newNames[old], r.oldNames[name] = name, append(r.oldNames[name], old)
		return nil
	case strings.ContainsAny(old, "?{"):
		return errors.New("only * and ** are wildcards here; write a pair for each alternative")
	}
	from, err := newTemplate(old)
	if err != nil {
		return err
	}
	to, err := newTemplate(name)
	if err != nil {
		return err
	}
	for _, wildcard := range slices.Sorted(maps.Keys(wildcards)) {
		if to.count(wildcard) > from.count(wildcard) {
			return fmt.Errorf("the new name has a %s that the old one lacks; write it in both", wildcard)
		}
	}
	r.rules = append(r.rules, rule{from, to})
	return nil
}

func newTemplate(pattern string) (t template, err error) {
	expression := "(?s)^"
	for pattern != "" {
		length := strings.IndexByte(pattern+"*", '*')
		for wildcard := range wildcards {
			if strings.HasPrefix(pattern, wildcard) {
				length = max(length, len(wildcard))
			}
		}
		part := pattern[:length]
		t.parts, pattern = append(t.parts, part), pattern[length:]
		expression += cmp.Or(wildcards[part], regexp.QuoteMeta(part))
	}
	t.matcher, err = regexp.Compile(expression + "$")
	return t, err
}

func (t template) count(wildcard string) (n int) {
	for _, part := range t.parts {
		if part == wildcard {
			n++
		}
	}
	return n
}

// isAmbiguous reports whether a path may match in several ways, as a_b_c does *_*.
func (t template) isAmbiguous() bool {
	inName := 0
	for _, part := range t.parts {
		if wildcards[part] != "" {
			inName++
		}
		if inName > 1 {
			return true
		}
		if strings.Contains(part, "/") {
			inName = 0
		}
	}
	return t.count("**/")+t.count("**") > 1
}

func (t template) literalLength() int {
	return len(strings.ReplaceAll(strings.ReplaceAll(strings.Join(t.parts, ""), "**/", ""), "*", ""))
}

// carry writes what t's wildcards match in a path into another template. A wildcard that only the other has stays empty.
func (t template) carry(path string, into template) (string, bool) {
	groups := t.matcher.FindStringSubmatch(path)
	if groups == nil {
		return "", false
	}
	matched := map[string][]string{}
	for _, part := range t.parts {
		if wildcards[part] != "" {
			groups = groups[1:]
			matched[part] = append(matched[part], groups[0])
		}
	}
	var out strings.Builder
	for _, part := range into.parts {
		if wildcards[part] == "" {
			out.WriteString(part)
		} else if texts := matched[part]; len(texts) > 0 {
			out.WriteString(texts[0])
			matched[part] = texts[1:]
		}
	}
	return out.String(), true
}

// Apply returns a path's new name. A pair without wildcards wins over any pattern, and a longer one over a shorter.
func (r *Renaming) Apply(path string) string {
	if r == nil {
		return path
	}
	for above := path; above != ""; above = object.Parent(above) {
		if name, named := r.newNames[above]; named {
			return name + path[len(above):]
		}
	}
	for _, rule := range r.rules {
		if name, matches := rule.old.carry(path, rule.new); matches {
			return name
		}
	}
	return path
}

// Origins returns the paths that get a name. The list is whole unless a rule that drops a wildcard, or runs two together, gives that name.
func (r *Renaming) Origins(name string) (paths []string, whole bool) {
	if r == nil {
		return []string{name}, true
	}
	for above := name; above != ""; above = object.Parent(above) {
		for _, old := range r.oldNames[above] {
			paths = append(paths, old+name[len(above):])
		}
	}
	whole = true
	for _, rule := range r.rules {
		if old, matches := rule.new.carry(name, rule.old); matches {
			paths = append(paths, old)
			whole = whole && rule.old.matcher.NumSubexp() == rule.new.matcher.NumSubexp() && !rule.new.isAmbiguous()
		}
	}
	return slices.DeleteFunc(append(paths, name), func(old string) bool { return r.Apply(old) != name }), whole
}
