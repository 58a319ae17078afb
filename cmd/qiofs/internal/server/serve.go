// Package server is the process that serves a mount: in the foreground, as a daemon, or for as long as the
// commands of `mount --run` use it.
package server

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/sharing"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records/report/plain"
)

// A Service is one mount, as the command line asks for it.
type Service struct {
	Path, Dir, LogFile string
	Options            fusefs.Options
	// users, if not nil, are the commands of --run. The mount then lasts as long as they do.
	users *sharing.Users
}

// Serve mounts, tells how that went, and returns after the unmount.
func (s *Service) Serve(tell func(error)) error {
	closeInherited()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, console.EndingSignals()...)
	// A log on a pipe whose reader has gone must not end the server.
	signal.Ignore(syscall.SIGPIPE)
	server, err := s.mount()
	if err != nil {
		tell(err)
		return err
	}
	// A daemon still has its parent's standard error.
	console.Notes(server.Notes()...)
	tell(nil)
	_ = os.Chdir("/") // so as not to keep another file system busy
	s.logf("mounted %s at %s", s.Path, s.Dir)
	defer s.logf("unmounted %s", s.Dir)
	if s.users != nil {
		// A batch system signals all processes of a job, and the commands may need the mount to save their work.
		signal.Ignore(append(console.EndingSignals(), warningSignals...)...)
		return s.serveUsers(server)
	}
	go s.detachOn(signals, server)
	err = server.Wait()
	for _, line := range server.Staged() {
		s.logf("not stored, and left in the staging directory: %s", line)
	}
	return err
}

func (s *Service) logf(format string, args ...any) {
	s.Options.Log.Print(plain.Line(fmt.Sprintf(format, args...)))
}

func (s *Service) mount() (_ *fusefs.Server, err error) {
	s.Options.Log, err = openLog(s.LogFile)
	if err != nil {
		return nil, err
	}
	server, err := fusefs.Mount(s.Path, s.Dir, s.Options)
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%w, or use --rw to add to it, or --create --truncate to start it again", err)
	}
	return server, err
}

// serveUsers unmounts once the last user has left, and tells that one what went wrong.
func (s *Service) serveUsers(server *fusefs.Server) error {
	latest, ended := new(latestLines), make(chan error, 1)
	s.Options.Log.SetOutput(io.MultiWriter(latest, s.Options.Log.Writer()))
	go func() { ended <- server.Wait() }()
	dismiss := s.users.AwaitLast()
	isBusy := server.Unmount() != nil // the command has left a process behind, which is served until it has done
	err := server.Detach()
	if !isBusy {
		err = <-ended
	}
	farewell := sharing.Farewell{Log: latest.get(), Staged: server.Staged()}
	if err != nil {
		farewell.Error = err.Error()
	}
	dismiss(farewell)
	if isBusy {
		return <-ended
	}
	return err
}

// latestLines keeps the end of a log.
type latestLines struct {
	mu    sync.Mutex
	lines []string
}

func (l *latestLines) Write(line []byte) (int, error) {
	const most = 20
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines[max(0, len(l.lines)+1-most):], strings.TrimSpace(string(line)))
	return len(line), nil
}

func (l *latestLines) get() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}

// detachOn unmounts at the first signal. Programs that still use the mount, and a commit
// that is under way, keep the server alive. The next signal ends it.
func (s *Service) detachOn(signals chan os.Signal, server *fusefs.Server) {
	for range signals {
		err := server.Detach()
		if err == nil {
			break
		}
		s.logf("%v", err)
	}
	s.logf("ending once no program uses the mount, or at the next signal")
	second := <-signals
	signal.Stop(signals)
	server.Interrupt()
	_ = syscall.Kill(os.Getpid(), second.(syscall.Signal)) // it now has its usual effect
}

func openLog(path string) (*log.Logger, error) {
	if path == "" {
		return log.New(os.Stderr, "", log.LstdFlags), nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return log.New(file, "", log.LstdFlags), debug.SetCrashOutput(file, debug.CrashOptions{})
}
