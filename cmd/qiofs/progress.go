package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/plain"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// startProgress shows a bar on standard error, if that is a terminal.
func startProgress(title string, total int64) (advance func(bytes int64), finish func()) {
	if !isTerminal(os.Stderr) || total == 0 {
		return nil, func() {}
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(plain.Line(filepath.Base(title))),
		progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(20), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	hasBar.Store(true)
	// A bar that cannot be drawn is no reason to stop the work.
	return func(bytes int64) { _ = bar.Add64(bytes) }, func() { hasBar.Store(false); _ = bar.Finish() }
}

var hasBar atomic.Bool

// clearProgress makes room for a line of output. The bar comes back below it.
func clearProgress() {
	if hasBar.Load() {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// interruptible returns a context that a signal cancels, so that work can clean up.
// The notes and the progress of that work go to standard error.
func interruptible() (context.Context, context.CancelFunc) {
	user := report.Listener{Note: func(text string) { notef("%s", text) }, Begin: startProgress}
	return signal.NotifyContext(report.To(context.Background(), user), endingSignals()...)
}

// endingSignals leaves out the hangup under nohup: asking for a signal would stop it being ignored.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
}

// explainInterruption puts plain words in the place of the context's error.
func explainInterruption(err error, out string) error {
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: interrupted, and nothing was written", out)
	}
	return err
}
