package main

import (
	"fmt"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/demo"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/urfave/cli/v2"
)

// usage spells a command's synopsis and examples for its help and the man page.
func usage(synopsis string, examples ...string) string {
	text := fmt.Sprintf("qiofs %s\n\nExample:", synopsis)
	for _, example := range examples {
		text += "\n  qiofs " + example
	}
	return text
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a completion script for bash, zsh or fish", ArgsUsage: "SHELL",
		UsageText: usage("completion SHELL", "completion bash > ~/.local/share/bash-completion/completions/qiofs"),
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			script, err := help.Completion(c.App, c.Args().First())
			if err != nil {
				return usagef(c, "%v", err)
			}
			_, err = fmt.Print(script)
			return err
		},
	}
}

func manCommand() *cli.Command {
	return &cli.Command{
		Name: "man", Usage: "print the man page", UsageText: usage("man", "man | man -l -"),
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 0, 0); err != nil {
				return err
			}
			_, err := fmt.Print(help.ManPage(c.App))
			return err
		},
	}
}

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "make some small files, and show the other commands at work on them",
		UsageText: usage("demo [--keep]", "demo --keep"),
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "keep", Usage: "leave the file mounted"}},
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 0, 0); err != nil {
				return err
			}
			ctx, stop := console.Interruptible()
			defer stop()
			return demo.Run(ctx, c.Bool("keep"))
		},
	}
}

// The headings that several commands share. A command may have others of its own.
const (
	groupView      = "View (how the numbers are arranged outside the file)"
	groupReading   = "Reading the input"
	groupPackaging = "Packaging of what is written"
	groupOutput    = "Output"
)
