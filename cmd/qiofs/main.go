// Command qiofs mounts, checks, converts and writes lattice QCD data files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	_ "github.com/qiofs/qiofs/cmd/qiofs/internal/addresslimit" // acts before main
	"github.com/qiofs/qiofs/cmd/qiofs/internal/cmdline"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/report/advice"
)

// version is set by the release build.
var version string

func main() {
	advice.Reword(wording)
	app := newApp()
	err := app.Run(cmdline.Arrange(app, os.Args))
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil && err.Error() != "" { // the command of mount --run has spoken for itself
		console.PrintError(err)
	}
	os.Exit(exit.Code(err))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:      "qiofs",
		HelpName:  "qiofs",
		Usage:     "mount, check, convert and write lattice QCD data files (ILDG, SciDAC, NERSC, MILC, openQCD, HiRep, NumPy)",
		UsageText: "qiofs COMMAND [options] ARGUMENTS\n\nExample:\n  qiofs demo",
		Description: "A file holds records. Each is one field with its metadata, and its bare numbers are its payload.\n" +
			"A node is the block of the lattice that one MPI process holds.\n" +
			"Options may come before or after the arguments, and `qiofs COMMAND --help` lists them.\n" +
			"Extents are written x first, as 4,4,4,8 or 4x4x4x8 or 4.4.4.8 or \"4 4 4 8\".\n" +
			"Exit codes: 0 success, 1 failure, 2 usage, 3 damaged data.",
		Version: buildVersion(),
		Commands: []*cli.Command{
			mountCommand(), unmountCommand(), lsCommand(), catCommand(),
			verifyCommand(), statsCommand(), diffCommand(), qcdmlCommand(),
			putCommand(), rmCommand(), convertCommand(), bakeCommand(), binxCommand(),
			demoCommand(), completionCommand(), manCommand(),
		},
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
	for _, command := range app.Commands {
		// A file may well be named help or h.
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
	}
	help.Install(app)
	return app
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// explainInterruption puts plain words in the place of the context's error.
func explainInterruption(err error, out string) error {
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: interrupted, and nothing was written", out)
	}
	return err
}
