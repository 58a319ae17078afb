// Package help describes the commands: by --help, in a man page, and to the shells that complete them.
package help

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
)

// Grouped puts flags under a heading, in --help and in the man page. A flag that has one keeps it.
func Grouped(heading string, flags ...cli.Flag) []cli.Flag {
	for i, flag := range flags {
		if _, hasHeading := flag.(groupedFlag); !hasHeading {
			flags[i] = groupedFlag{flag.(cli.DocGenerationFlag), heading}
		}
	}
	return flags
}

type groupedFlag struct {
	cli.DocGenerationFlag
	heading string
}

// A flagGroup is the flags of a command that serve one purpose.
type flagGroup struct {
	heading string
	flags   []cli.Flag
}

// takeGroups returns a command's groups, in the order in which they first appear, and leaves it plain flags.
func takeGroups(command *cli.Command) (groups []flagGroup) {
	for i, flag := range command.Flags {
		g, isGrouped := flag.(groupedFlag)
		if isGrouped {
			flag = g.DocGenerationFlag
			command.Flags[i] = flag
		}
		if toggle, isToggle := flag.(*cli.BoolFlag); isToggle {
			toggle.DisableDefaultText = true
		}
		if !isVisible(flag) {
			continue
		}
		heading := cmp.Or(g.heading, "Options")
		at := slices.IndexFunc(groups, func(known flagGroup) bool { return known.heading == heading })
		if at < 0 {
			at = len(groups)
			if !isGrouped { // the command's own flags come first
				at = 0
			}
			groups = slices.Insert(groups, at, flagGroup{heading: heading})
		}
		groups[at].flags = append(groups[at].flags, flag)
	}
	return groups
}

func isVisible(flag cli.Flag) bool { return flag.(cli.VisibleFlag).IsVisible() }

// helpTemplate is a command's --help. urfave/cli's own would sort the groups and their flags by name.
func helpTemplate(groups []flagGroup) string {
	var options strings.Builder
	columns := tabwriter.NewWriter(&options, 0, 0, 2, ' ', 0)
	for _, group := range groups {
		fmt.Fprintf(columns, "\n%s:\n", group.heading)
		for _, flag := range group.flags {
			names, text := spellFlag(flag)
			fmt.Fprintf(columns, "   %s\t%s\n", names, text)
		}
	}
	columns.Flush()
	return fmt.Sprintf(`{{.HelpName}}: {{.Usage}}

Usage:
   {{wrap .UsageText 3}}
{{if .Description}}
{{.Description}}
{{end}}{{%q}}`, options.String())
}

// spellFlag returns a flag's names with the name of its value, and what it is for.
func spellFlag(flag cli.Flag) (names, text string) {
	names, text, _ = strings.Cut(flag.String(), "\t")
	names, _, _ = strings.Cut(names, " [ ") // a flag that may be repeated is spelled twice
	if strings.HasPrefix(names, "-t ") {    // urfave/cli gives one letter one dash, but -t is mount(8)'s
		names = "-" + names
	}
	return names, text
}

// groupsKey is where an App's Metadata has the groups of each command.
const groupsKey = "flag groups"

// Install gives each command its --help. Call it before the App runs.
func Install(app *cli.App) {
	groups := map[*cli.Command][]flagGroup{}
	for _, command := range app.Commands {
		groups[command] = takeGroups(command)
		command.CustomHelpTemplate = helpTemplate(groups[command])
	}
	app.Metadata = map[string]any{groupsKey: groups}
}
