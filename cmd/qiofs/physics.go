package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records"
)

// physicsCommands check and measure files.
func physicsCommands() []*cli.Command {
	return []*cli.Command{verifyCommand(), statsCommand(), diffCommand(), qcdmlCommand()}
}

// fileProgress shows a bar for each file in turn.
func fileProgress(path string, bytes int64) (advance func(bytes int64), finish func()) {
	return startProgress(filepath.Base(path), bytes)
}

func printNotes(notes []string) {
	for _, note := range notes {
		notef("%s", note)
	}
}

// openWithNotes opens a file, and tells the user what the library has to say of it.
func openWithNotes(path string, options records.Options) (*records.File, error) {
	file, err := records.Open(path, options)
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
