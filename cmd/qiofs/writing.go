package main

import "github.com/urfave/cli/v2"

// writingCommands make and change files, with no mount.
func writingCommands() []*cli.Command {
	return []*cli.Command{putCommand(), rmCommand(), convertCommand(), bakeCommand(), binxCommand()}
}
