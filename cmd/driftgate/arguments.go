package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// invocation is the command line in the order that the cli package needs.
type invocation struct {
	args    []string
	command string
	dir     string
	format  string   // What standard output is to hold.
	outputs []string // The values of --output.
}

// arrange puts the command first, then the flags, then the arguments. The cli
// package would take a flag after an argument for an argument, so that
// "sync x --dry-run" would write.
func arrange(app *cli.App, args []string) (inv invocation, err error) {
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	}
	var flags, operands []string
	var switches []string // The flags that take no value. A value such as the -h of "--base -h" must not pass for one.
	values := map[string]string{}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		flags = append(flags, arg)
		name, value, inline := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !takesValue(app, name) {
			switches = append(switches, arg)
			continue
		}
		if !inline && i+1 < len(args) {
			i++
			value = args[i]
			flags = append(flags, value)
		}
		if name == "output" {
			inv.outputs = append(inv.outputs, value)
		}
		// An unset shell variable must not silently select the default.
		values[name] = value
		if value == "" && err == nil {
			err = fmt.Errorf("%s needs a value that is not empty", quote.Path(strings.TrimSuffix(arg, "=")))
		}
	}
	command, operands, commandErr := chooseCommand(app, switches, operands, values["C"])
	inv.command, inv.dir, inv.format = command, values["C"], values["format"]
	inv.args = slices.Concat([]string{command}, flags, []string{"--"}, operands)
	if command == "" {
		inv.args = append([]string{"--help"}, operands...)
	}
	return inv, errors.Join(err, commandErr)
}

// otherToolsWords holds the commands that people bring from other tools, where the nearest spelling would mislead.
var otherToolsWords = map[string]string{
	"update": "sync", "upgrade": "sync", "pull": "sync", "merge": "sync",
	"adopt": "scan --adopt", "add": "init URL PATH", "list": "status", "outdated": "status",
	"verify": "check", "backport": "pick", "cherry-pick": "pick",
	"continue": "sync --continue", "abort": "sync --abort",
}

// chooseCommand takes the command from the operands. It returns "" for a request for help, and
// shellForm where the first operand is an upstream's directory or URL, or where there is an error.
func chooseCommand(app *cli.App, switches, operands []string, dir string) (command string, rest []string, err error) {
	has := func(names ...string) bool {
		return slices.ContainsFunc(switches, func(flag string) bool { return slices.Contains(names, flag) })
	}
	switch {
	case len(operands) == 0 && has("-h", "--help"):
		return "", nil, nil
	case len(operands) == 0:
		return shellForm, nil, errors.New("no command; driftgate --help lists them, and driftgate demo shows them at work")
	case operands[0] == "help":
		return "", operands[1:], nil
	case app.Command(operands[0]) != nil && !has("--self-test"):
		if has("-h", "--help") {
			return "", operands[:1], nil
		}
		return operands[0], operands[1:], nil
	}
	_, statErr := os.Stat(filepath.Join(dir, operands[0]))
	looksLikePlace := statErr == nil || strings.ContainsAny(operands[0], `/\.`) || git.IsURL(operands[0])
	if looksLikePlace || has("--self-test") {
		return shellForm, operands, nil
	}
	if meant := otherToolsWords[operands[0]]; meant != "" {
		return shellForm, nil, fmt.Errorf("there is no command %q; for that, run driftgate %s", operands[0], meant)
	}
	var names []string
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return shellForm, nil, fmt.Errorf("%s is neither a command nor an upstream's directory; the nearest command is %q", quote.Always(operands[0]), nearest(operands[0], names))
}

// takesValue reports whether a flag is followed by a value, which is the same in every command that has it.
func takesValue(app *cli.App, name string) bool {
	for _, command := range app.Commands {
		for _, flag := range command.Flags {
			if described, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
				return described.TakesValue()
			}
		}
	}
	return false
}

// explainFlagError names the flag that was probably meant, if the command has one.
func explainFlagError(command *cli.Command, err error) string {
	typed, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err.Error()
	}
	typed = "--" + typed
	text := "unknown flag " + quote.Path(typed)
	if near := slices.DeleteFunc(flagWords(command), func(flag string) bool { return !isTypoOf(typed, flag) }); len(near) > 0 {
		text += "; the nearest is " + nearest(typed, near)
	}
	return text
}

// explainArgument says which flag a stray argument probably lacks, for a command that takes none.
func explainArgument(c *cli.Context) string {
	text := "unexpected argument " + quote.Always(c.Args().First())
	for _, flag := range []string{"ours", "theirs", "osv"} {
		if c.IsSet(flag) {
			return text + "; each path needs a flag of its own, as in --" + flag + " A --" + flag + " B"
		}
	}
	if !c.IsSet("name") && slices.Contains(flagWords(c.Command), "--name") {
		return text + "; to choose one upstream, use --name"
	}
	return text
}

// isTypoOf reports whether to suggest flag for what was typed. It is stricter for a flag
// that discards work or overrides a guard, since people run what a message suggests.
func isTypoOf(typed, flag string) bool {
	distance := levenshtein.ComputeDistance(typed, flag)
	if slices.Contains([]string{"--ours", "--theirs", "--forget", "--abort", "--allow-rewind", "--accept-licence", "--redo"}, flag) {
		return distance == 1 && len(flag) > len("--ours")
	}
	return distance <= 2 || strings.HasPrefix(flag, typed)
}

func nearest(typed string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int {
		return levenshtein.ComputeDistance(typed, a) - levenshtein.ComputeDistance(typed, b)
	})
}
