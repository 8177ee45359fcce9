package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// In these shapes the config names a program that a sync runs: a generator, or a formatter.

// A tool is a table of the config, whose last line is its command.
type tool struct{ table, run string }

const (
	outputFile = "generated.c"
	// generated stands for the output where the user names files.
	generated family = "generated"
)

var (
	// The generator joins the files of src, which we also copy.
	generator = tool{"\n[[upstream.generate]]\ninputs = [\"src/*.c\"]\noutputs = [\"" + outputFile + "\"]\n", shell(`cat "$DRIFTGATE_UPSTREAM"/src/*.c >` + outputFile)}
	// The formatter indents with spaces.
	formatter = tool{"\n[[upstream.format]]\n", shell("expand -t 4")}

	brokenRuns = map[tool][]string{
		generator: {shell("echo half >" + outputFile + "; exit 1"), shell(": >" + outputFile), shell("exit 0")},
		formatter: {shell("expand -t 4 | grep -v _up"), shell("expand -t 4 | grep -v '_up.*[13579]('"), shell("expand -t 4 | head -n 22"), shell("expand -t 4; exit 1")},
	}
)

func shell(command string) string { return fmt.Sprintf("run = [\"sh\", \"-c\", %q]\n", command) }

func (w *world) useTool(t tool) {
	w.say("we: will have %s", strings.Join(strings.Fields(t.table+t.run), " "))
	w.tool = t
}

// breakTool syncs an upstream change while the program fails, does nothing or drops lines.
func (w *world) breakTool() {
	config := readWorktree(w.dir)[configFile]
	if w.tool.run == "" || !strings.Contains(config, w.tool.run) {
		return
	}
	w.commit()
	w.upstreamEdits()
	broken := pick(w.random, brokenRuns[w.tool])
	w.say("we: for one sync, write %s", strings.TrimSpace(broken))
	w.write(configFile, strings.Replace(config, w.tool.run, broken, 1))
	w.look()
	w.advance(consent{}, "sync")
	w.judge()
	w.write(configFile, config)
	w.look()
}

func (w *world) countToolRuns(before *view) {
	if before.output.text() != w.view.output.text() {
		w.tally["outputs generated"]++
	}
	for path, file := range w.view.files {
		if was := before.files[path]; was.isFormatted() && file.isFormatted() && was.text() != file.text() {
			w.tally["formatted merges"]++
		}
	}
}

// reformat runs the formatter over one copy.
func (w *world) reformat() {
	path := pick(w.random, slices.DeleteFunc(w.view.editable(), func(path string) bool { return w.view.files[path].isFormatted() }))
	if path != "" {
		w.say("we: format %s", path)
		w.write(path, strings.ReplaceAll(w.view.files[path].text(), "\t", "    "))
		w.look()
		w.finish(path)
	}
}

func (s *source) isFormatted() bool {
	return s != nil && !s.conflicted && strings.Contains(s.text(), "\n    ") && !strings.Contains(s.text(), "\t")
}

// damageToFormatting returns a copy into which a merge has put lines in upstream's style.
func (o *oracle) damageToFormatting(before, after *view, agreed consent) *fault {
	for _, f := range sortedKeys(o.marks) {
		was, now := before.copies(f), after.copies(f)
		switch {
		case !after.formats, agreed.undoes, slices.Contains(agreed.givesUp, f), len(was) != 1, len(now) != 1:
		case was[0].isFormatted() && !now[0].conflicted && !now[0].isFormatted():
			return faultf("lost edit", "our %s is no longer formatted", f)
		}
	}
	return nil
}

// output returns what the generator makes of a commit.
func (c upstreamCommit) output() string {
	var joined strings.Builder
	for _, path := range sortedKeys(c.files) {
		if folderOf(path) == mapped {
			joined.WriteString(c.files[path].text())
		}
	}
	return joined.String()
}

var outputEdit = regexp.MustCompile(`(?m)^// Our edit \d+\.\n`)

// editOutput adds a line to the generated file, which then stands for whatever it stood for before.
func (w *world) editOutput() {
	if w.view.output == nil || w.view.output.conflicted {
		return
	}
	w.names++
	was := w.view.output.text()
	now := fmt.Sprintf("// Our edit %d.\n%s", w.names, was)
	w.say("we: add a line to %s", outputFile)
	w.write(outputFile, now)
	w.look()
	w.oracle.vouched[now] = append([]string{was}, w.oracle.vouched[was]...)
	if w.judge(); w.oneIn(2) {
		w.record(outputFile)
	}
	w.commit()
}

// regenerate does what the manual asks for where a sync does not run the generator.
func (w *world) regenerate() {
	if pin := w.up.pin(firstRepository, w.view); w.tool == generator && pin.files != nil {
		w.say("we: generate %s by hand, from the pin", outputFile)
		w.write(outputFile, pin.output())
		w.look()
		w.record(outputFile)
	}
}

// vouchForOutput notes the word of a person that the generated file is right for the pin.
func (o *oracle) vouchForOutput(v *view) {
	if text := v.output.text(); text != "" {
		o.vouched[text] = append(o.vouched[text], o.up.pin(firstRepository, v).output())
	}
}

// outputDisturbed notes a merge of two edited outputs, which is an edit like theirs.
func (o *oracle) outputDisturbed(v *view) {
	if text := v.output.text(); o.vouched[text] == nil && outputEdit.MatchString(text) {
		o.vouchForOutput(v)
	}
}

// staleOutput returns a change of the inputs that the generated file lacks without an excuse.
func (o *oracle) staleOutput(v *view) *fault {
	if !v.generates {
		return nil
	}
	wanted := o.up.tip().output()
	isDeferred := slices.ContainsFunc(v.rows, func(r row) bool { return r.path == outputFile && r.deferred })
	if isDeferred || slices.Contains(o.vouched[v.output.text()], wanted) {
		return nil
	}
	theirs := parse(wanted)
	for _, f := range sortedKeys(o.marks) {
		for _, m := range o.marks[f] {
			isPicked := slices.ContainsFunc(o.picks, func(c change) bool { return c.touches(m) && v.names(c) })
			if theirs.at(m) != v.output.at(m) && !isPicked {
				return faultf("stale output", "the inputs have %s %s, and %s has it %s", m, theirs.at(m), outputFile, v.output.at(m))
			}
		}
	}
	return nil
}

// damageToOutput returns an edit of the generated file that a command has written over.
func damageToOutput(before, after *view, agreed consent) *fault {
	for _, line := range outputEdit.FindAllString(before.output.text(), -1) {
		if !strings.Contains(after.output.text(), line) && !slices.Contains(agreed.givesUp, generated) {
			return faultf("lost edit", "%q is gone from %s", line, outputFile)
		}
	}
	return nil
}
