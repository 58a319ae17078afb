// Command qiofs mounts, checks, converts and writes lattice QCD data files.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v2"

	_ "github.com/qiofs/qiofs/cmd/qiofs/internal/addresslimit" // acts before main
)

// version is set by the release build.
var version string

func main() {
	adviseWithFlags()
	app := newApp()
	err := app.Run(arrange(app, os.Args))
	if err != nil && err.Error() != "" { // the command of mount --run has spoken for itself
		printError(err)
	}
	os.Exit(exitCode(err))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:      "qiofs",
		HelpName:  "qiofs",
		Usage:     "mount, check, convert and write lattice QCD data files (ILDG, SciDAC, NERSC, MILC, openQCD)",
		UsageText: "qiofs COMMAND [options] ARGUMENTS\n\nExample:\n  qiofs demo",
		Description: "Options may come before or after the arguments.\n" +
			"Extents are written x first, as 4,4,4,8 or 4x4x4x8 or 4.4.4.8 or \"4 4 4 8\".\n" +
			"Exit codes: 0 success, 1 failure, 2 usage, 3 damaged data.",
		Version: buildVersion(),
		Commands: slices.Concat(
			[]*cli.Command{mountCommand(), unmountCommand(), lsCommand(), catCommand()},
			physicsCommands(), writingCommands(),
			[]*cli.Command{demoCommand(), completionCommand()}),
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              onUsageError,
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usagef(c, "there is no command %q", c.Args().First())
			}
			c.App.Writer = os.Stderr
			_ = cli.ShowAppHelp(c) // the usage error follows either way
			return usagef(c, "name a command")
		},
	}
	groups := map[*cli.Command][]flagGroup{}
	app.Commands = append(app.Commands, manCommand(groups))
	for _, command := range app.Commands {
		// A file may well be named help or h.
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
		groups[command] = takeGroups(command)
		command.CustomHelpTemplate = helpTemplate(groups[command])
	}
	return app
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// usage spells a command's synopsis and examples for its help and the man page.
func usage(synopsis string, examples ...string) string {
	text := fmt.Sprintf("qiofs %s\n\nExample:", synopsis)
	for _, example := range examples {
		text += "\n  qiofs " + example
	}
	return text
}
