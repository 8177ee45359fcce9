package model

import (
	"regexp"
	"slices"
	"strings"
)

// In this shape the config has text transforms, and the user adds and removes them.

// A transform is a rule in the config, and what it comes to in the model's files: one text in place of another.
type transform struct {
	keys     string
	from, to string // Without from, to goes at the top.
}

var allTransforms = []transform{
	{`replace = "();"` + "\n" + `with = "(ctx);"`, "();", "(ctx);"}, // It changes each mark's line.
	{`words = { return = "RETURN" }`, "return ", "RETURN "},
	{`regex = '(\d)_status;$'` + "\n" + `with = "${1}_status_code;"`, "_status;", "_status_code;"},
	{`header = "// Vendored.\n"`, "", "// Vendored.\n"},
}

func (t transform) table() string { return "[[upstream.transform]]\n" + t.keys + "\n" }

func transformsIn(config string) []transform {
	return slices.DeleteFunc(slices.Clone(allTransforms), func(t transform) bool { return !strings.Contains(config, t.table()) })
}

func transformed(content string, transforms []transform) string {
	for _, t := range transforms {
		if t.from == "" {
			content = t.to + content
		} else {
			content = strings.ReplaceAll(content, t.from, t.to)
		}
	}
	return content
}

func untransformed(content string) string {
	for _, t := range allTransforms {
		content = strings.ReplaceAll(content, t.to, t.from)
	}
	return content
}

func (w *world) useTransforms() {
	first := w.random.IntN(len(allTransforms))
	w.transforms = allTransforms[first:min(first+1+w.random.IntN(2), len(allTransforms))]
	for _, t := range w.transforms {
		w.say("we: write %q for %q in our copies", t.to, t.from)
	}
}

// switchTransform adds a rule to the config or takes it out, and leaves the sync to change the copies.
func (w *world) switchTransform() {
	config, isConfigured := readWorktree(w.dir)[configFile]
	if !isConfigured {
		return
	}
	t := pick(w.random, allTransforms)
	switched := strings.Replace(config, t.table(), "", 1)
	if switched == config {
		switched = strings.Replace(config, "[[upstream.map]]\n", t.table()+"[[upstream.map]]\n", 1)
	}
	w.say("we: have a transform that writes %q: %t", t.to, len(switched) > len(config))
	w.write(configFile, switched)
	w.look()
	w.commit()
	if w.judge(); !w.oneIn(3) {
		w.advance(consent{}, "sync")
	}
}

var (
	ourLine    = regexp.MustCompile(`(?m)^.*_our\d.*\n`)
	digestLine = regexp.MustCompile(`(?m)^# transforms: .*`)
)

// isSpelled reports whether a copy's lines from upstream are as some transforms give them.
func (s *source) isSpelled(transforms []transform) bool {
	theirs := ourLine.ReplaceAllString(s.text(), "")
	return theirs == transformed(untransformed(theirs), transforms)
}

func (w *world) countRespellings(before *view) {
	for path, file := range w.view.files {
		if was := before.files[path]; was != nil && !was.isSpelled(w.view.transforms) && file.isSpelled(w.view.transforms) {
			w.tally["copies respelled"]++
		}
	}
}

// keptSpelling notes that the user has kept a copy as it is.
func (o *oracle) keptSpelling(f family, v *view) {
	if slices.ContainsFunc(v.copies(f), func(s *source) bool { return !s.isSpelled(v.transforms) }) {
		o.ownSpelling[f] = true
	}
}

// spellingDisturbed notes the copies that an accident may have parted from the transforms which the baseline names.
func (o *oracle) spellingDisturbed(before, after *view) {
	for f := range o.marks {
		if before.state(f) != after.state(f) || digestLine.FindString(before.baseline) != digestLine.FindString(after.baseline) {
			o.ownSpelling[f] = true
		}
	}
}

// misspelling returns a copy that a green sync has left without a transform, or with one that is gone.
func (o *oracle) misspelling(v *view) *fault {
	for _, f := range sortedKeys(o.marks) {
		original, _ := o.up.tip().find(f)
		path := v.ourPath(original)
		switch file := v.files[path]; {
		case file == nil, file.conflicted, o.ownSpelling[f], o.isOutOfScope(f, v):
		case slices.ContainsFunc(v.rowsOf(f), func(r row) bool { return r.deferred }):
		case len(slices.Compact(slices.Sorted(slices.Values(file.functions)))) < len(file.functions):
			// The user has kept a function twice. One is their own, which no transform reaches.
		case !file.isSpelled(v.transforms):
			return faultf("lost transform", "%s is not spelled as the config's transforms give", path)
		}
	}
	return nil
}
