package help

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

// Completion returns the script for a shell.
func Completion(app *cli.App, shell string) (string, error) {
	switch shell {
	case "bash":
		return fmt.Sprintf(bashCompletion, commandNames(app), flagCases(app), valueCases(app)), nil
	case "zsh":
		return fmt.Sprintf(zshCompletion, commandNames(app), flagCases(app), valueCases(app)), nil
	case "fish":
		return fishCompletion(app)
	}
	return "", fmt.Errorf("expected bash, zsh or fish, found %q", shell)
}

// The scripts list their words. urfave/cli's own run the half-typed command to get them.
const bashCompletion = `_qiofs() {
	local word=${COMP_WORDS[COMP_CWORD]} choices=
	if [ "$COMP_CWORD" = 1 ]; then
		choices='%s'
	elif [[ $word == -* ]]; then
		case ${COMP_WORDS[1]} in
%s		esac
	else
		case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}" in
%s		esac
	fi
	COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _qiofs qiofs
`

const zshCompletion = `#compdef qiofs
_qiofs() {
	local choices=
	if ((CURRENT == 2)); then
		choices='%s'
	elif [[ $PREFIX == -* ]]; then
		case $words[2] in
%s		esac
	else
		case "$words[2] $words[CURRENT-1]" in
%s		esac
	fi
	compadd -- ${=choices} || _files
}
if [[ $funcstack[1] == _qiofs ]]; then _qiofs "$@"; else compdef _qiofs qiofs; fi
`

func commandNames(app *cli.App) string {
	var names []string
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return strings.Join(names, " ")
}

func flagCases(app *cli.App) string {
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		flags := []string{"--help"}
		for _, flag := range command.VisibleFlags() {
			if name := flag.Names()[0]; len(name) > 1 && name != "help" {
				flags = append(flags, "--"+name)
			}
		}
		fmt.Fprintf(&cases, "\t\t%s) choices='%s' ;;\n", command.Name, strings.Join(flags, " "))
	}
	return cases.String()
}

// A flag's help lists its values after a colon, as in "byte ORDER: host, big or little".
var valueList = regexp.MustCompile(`: ((?:[\w-]+(?:, or |, | or ))+[\w-]+)(?:$|[.;]| \()`)

func valuesOf(flag cli.Flag) []string {
	described := flag.(cli.DocGenerationFlag)
	if list := valueList.FindStringSubmatch(described.GetUsage()); list != nil && described.TakesValue() {
		return strings.Fields(strings.NewReplacer(", or ", " ", ",", "", " or ", " ").Replace(list[1]))
	}
	return nil
}

// valueCases offer the values of the flags that take one of a few names.
func valueCases(app *cli.App) string {
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		for _, flag := range command.Flags {
			if values := valuesOf(flag); values != nil {
				fmt.Fprintf(&cases, "\t\t'%s --%s') choices='%s' ;;\n", command.Name, flag.Names()[0], strings.Join(values, " "))
			}
		}
	}
	return cases.String()
}

// fishCompletion adds the flags' values to urfave/cli's script.
func fishCompletion(app *cli.App) (string, error) {
	script, err := app.ToFishCompletion()
	for _, command := range app.VisibleCommands() {
		for _, flag := range command.Flags {
			if values := valuesOf(flag); values != nil {
				script += fmt.Sprintf("complete -c qiofs -n '__fish_seen_subcommand_from %s' -l %s -x -a '%s'\n", command.Name, flag.Names()[0], strings.Join(values, " "))
			}
		}
	}
	return script, err
}
