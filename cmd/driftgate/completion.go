package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func (s *session) completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print a shell's completion script",
		ArgsUsage:   "bash | zsh | fish | powershell",
		Description: examples("source <(driftgate completion bash)", "driftgate completion fish > ~/.config/fish/completions/driftgate.fish"),
		Action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known || c.NArg() != 1 {
				return usageError(c, "completion takes one of "+c.Command.ArgsUsage)
			}
			var names []string
			var cases strings.Builder
			for _, command := range s.app().VisibleCommands() {
				names = append(names, command.Name)
				fmt.Fprintf(&cases, script.perCommand, command.Name, strings.Join(flagWords(command), " "))
			}
			_, err := io.WriteString(s.stdout, strings.NewReplacer("@COMMANDS@", strings.Join(names, " "), "@CASES@", cases.String()).Replace(script.whole))
			return err
		},
	}
}

func flagWords(command *cli.Command) []string {
	words := []string{"--help"}
	for _, flag := range command.Flags {
		name := flag.Names()[0]
		words = append(words, "--"[:min(len(name), 2)]+name)
	}
	return words
}

// The scripts are static. The cli package's own would run driftgate on a half-typed command, which may be a sync.
var completionScripts = map[string]struct{ perCommand, whole string }{
	"bash": {"      %s) flags='%s'; break ;;\n", `_driftgate() {
  local word flags= current=${COMP_WORDS[COMP_CWORD]}
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in
@CASES@    esac
  done
  COMPREPLY=()
  if [[ -z $flags ]]; then
    COMPREPLY=($(compgen -W '@COMMANDS@' -- "$current"))
  elif [[ $current == -* ]]; then
    COMPREPLY=($(compgen -W "$flags" -- "$current"))
  fi
}
complete -o default -F _driftgate driftgate
`},
	"zsh": {"      %s) flags=(%s); break ;;\n", `#compdef driftgate
_driftgate() {
  local word
  local -a flags
  for word in "${(@)words[2,CURRENT-1]}"; do
    case $word in
@CASES@    esac
  done
  if (( ! $#flags )); then
    compadd -- @COMMANDS@
  elif [[ $PREFIX == -* ]]; then
    compadd -- $flags
  else
    _files
  fi
}
if [[ $funcstack[1] == _driftgate ]]; then _driftgate "$@"; else compdef _driftgate driftgate; fi
`},
	"fish": {"complete -c driftgate -n '__fish_seen_subcommand_from %s; and string match -q -- \"-*\" (commandline -ct)' -f -a '%s'\n",
		`complete -c driftgate -n 'not __fish_seen_subcommand_from @COMMANDS@' -f -a '@COMMANDS@'
@CASES@`},
	"powershell": {"    '%s' = '%s'\n", `Register-ArgumentCompleter -Native -CommandName driftgate -ScriptBlock {
  param($current, $line)
  $flags = @{
@CASES@  }
  $command = $line.CommandElements | ForEach-Object { "$_" } | Where-Object { $_ -ne $current -and $flags.ContainsKey($_) } | Select-Object -First 1
  $words = if (-not $command) { '@COMMANDS@' } elseif ($current -like '-*') { $flags[$command] } else { '' }
  $words.Split(' ') | Where-Object { $_ -and $_ -like "$current*" }
}
`},
}
