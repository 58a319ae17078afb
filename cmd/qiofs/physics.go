package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/store"
)

// physicsCommands check and measure files.
func physicsCommands() []*cli.Command {
	return []*cli.Command{verifyCommand(), statsCommand(), diffCommand(), qcdmlCommand()}
}

func printNotes(notes []string) {
	for _, note := range notes {
		notef("%s", note)
	}
}

// openWithNotes opens a file, and tells the user what the library has to say of it.
func openWithNotes(path string, options store.Options) (*store.File, error) {
	file, err := store.Open(path, options)
	if err == nil {
		printNotes(file.Notes())
	}
	return file, err
}

// plainInterruption is explainInterruption for a command that writes no file.
func plainInterruption(err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	return err
}
