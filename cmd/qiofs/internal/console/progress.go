package console

import (
	"context"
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

// IsTerminal reports whether a person is at the other end of a file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// startProgress shows a bar on standard error, if that is a terminal.
func startProgress(title string, total int64) (advance func(bytes int64), finish func()) {
	if !IsTerminal(os.Stderr) || total == 0 {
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

// ClearProgress makes room for a line of output. The bar comes back below it.
func ClearProgress() {
	if hasBar.Load() {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// Context is for work whose notes and progress go to standard error.
func Context() context.Context {
	return report.To(context.Background(), report.Listener{Note: func(text string) { Notes(text) }, Begin: startProgress})
}

// Interruptible returns a Context that a signal cancels, so that work can clean up.
func Interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(Context(), EndingSignals()...)
}

// EndingSignals leaves out the hangup under nohup: asking for a signal would stop it being ignored.
func EndingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
}
