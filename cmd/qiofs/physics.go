package main

import "github.com/urfave/cli/v2"

// physicsCommands check and measure files.
func physicsCommands() []*cli.Command { return []*cli.Command{verifyCommand()} }
