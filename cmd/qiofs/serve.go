package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/records/report/plain"
)

// serve mounts, tells how that went, and returns after the unmount.
func serve(c *cli.Context, path, dir string, options fusefs.Options, tell func(error)) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	// A log on a pipe whose reader has gone must not end the server.
	signal.Ignore(syscall.SIGPIPE)
	server, err := mountWithLog(c.String("log-file"), path, dir, &options)
	if err != nil {
		tell(err)
		return err
	}
	// A daemon still has its parent's standard error.
	for _, note := range server.Notes() {
		notef("%s", note)
	}
	tell(nil)
	_ = os.Chdir("/") // so as not to keep another file system busy
	options.Log.Printf("mounted %s at %s", plain.Line(path), plain.Line(dir))
	go detachOn(signals, server, options.Log)
	defer options.Log.Printf("unmounted %s", plain.Line(dir))
	return server.Wait()
}

func mountWithLog(logFile, path, dir string, options *fusefs.Options) (*fusefs.Server, error) {
	logger, err := openLog(logFile)
	if err != nil {
		return nil, err
	}
	options.Log = logger
	server, err := fusefs.Mount(path, dir, *options)
	if errors.Is(err, os.ErrExist) {
		err = fmt.Errorf("%w, or use --rw to add to it, or --create --truncate to start it again", err)
	}
	return server, err
}

// detachOn unmounts at the first signal. Programs that still use the mount keep
// the server alive, so the next signal ends it.
func detachOn(signals chan os.Signal, server *fusefs.Server, logger *log.Logger) {
	for range signals {
		err := server.Detach()
		if err == nil {
			signal.Stop(signals)
			logger.Print("ending once no program uses the mount, or at the next signal")
			return
		}
		logger.Print(plain.Line(err.Error()))
	}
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
