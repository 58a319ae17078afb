// Package cmdline takes a command line as people and mount(8) write it, and hands it to urfave/cli as that wants it.
package cmdline

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Arrange puts a command's flags before its arguments, where urfave/cli looks for them.
func Arrange(app *cli.App, argv []string) []string {
	if isMountHelper(app, argv) {
		argv = slices.Concat(argv[:1], []string{"mount"}, fromMountHelper(argv[1:]))
	}
	if len(argv) < 2 || app.Command(argv[1]) == nil {
		return argv
	}
	command := app.Command(argv[1])
	var flags, arguments []string
	for rest := argv[2:]; len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		if word == "--" {
			arguments = append(arguments, rest[1:]...)
			break
		}
		if len(word) < 2 || word[0] != '-' {
			arguments = append(arguments, word)
			continue
		}
		if word == "-h" || word == "--help" {
			return []string{argv[0], "help", command.Name}
		}
		flags = append(flags, word)
		if takesValue(command, strings.TrimLeft(word, "-")) {
			if len(rest) == 1 { // the parser says that the value is missing
				return slices.Concat(argv[:2], flags)
			}
			rest = rest[1:]
			flags = append(flags, rest[0])
		}
	}
	return slices.Concat(argv[:2], flags, []string{"--"}, arguments)
}

func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

func takesValue(command *cli.Command, name string) bool {
	flag := findFlag(command, name)
	return flag != nil && flag.TakesValue()
}
