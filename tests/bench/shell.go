package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// A bench runs the cases in a directory of its own.
type bench struct {
	scale
	ctx     context.Context
	dir     string
	made    map[string]bool // the inputs that are there
	current string          // the case that is running
	hungry  struct {        // the case in which a server needed most memory
		name  string
		bytes float64
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// command prepares a script. An interruption ends all of its processes.
func (b *bench) command(ctx context.Context, script string) *exec.Cmd {
	command := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	command.Dir = b.dir
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

// output returns what a script prints. Its notes on standard error are shown only if it fails.
func (b *bench) output(ctx context.Context, script string) (string, error) {
	output, err := b.command(ctx, script).Output()
	if exit, hasEnded := errors.AsType[*exec.ExitError](err); hasEnded {
		return "", fmt.Errorf("%s: %w: %.500s", script, err, bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSpace(string(output)), err
}

// sh returns the output of a script that must succeed.
func (b *bench) sh(script string) string {
	output, err := b.output(b.ctx, script)
	check(err)
	return output
}

// tidy runs a script even after an interruption.
func (b *bench) tidy(script string) {
	_, err := b.output(context.Background(), script)
	check(err)
}

// timed is a trial of a script that finds no proof saved.
func (b *bench) timed(script string) trial {
	return b.unproved(stopwatch(func() { b.sh(script) }))
}

// unproved empties the cache of proofs before a trial.
func (b *bench) unproved(inner trial) trial {
	return func() float64 {
		check(os.RemoveAll(b.path("cache")))
		return inner()
	}
}

// printed is a trial of a script that prints its own figure.
func (b *bench) printed(script string) trial {
	return b.unproved(func() float64 {
		figure, err := strconv.ParseFloat(b.sh(script), 64)
		check(err)
		return figure
	})
}

// together is a trial of count scripts at once. Each has its number in $i.
func (b *bench) together(count int, script string) trial {
	return b.unproved(stopwatch(func() {
		var all errgroup.Group
		for i := range count {
			all.Go(func() error {
				_, err := b.output(b.ctx, fmt.Sprintf("i=%d; %s", i, script))
				return err
			})
		}
		check(all.Wait())
	}))
}

func stopwatch(work func()) trial {
	return func() float64 {
		start := time.Now()
		work()
		return time.Since(start).Seconds()
	}
}

// selfTimed is a trial of a Python script that sets start when its set-up is done.
func (b *bench) selfTimed(script string) trial {
	return b.printedByPython(script + "\nprint(time.perf_counter() - start)")
}

// printedByPython is a trial of a Python script that prints its own figure.
func (b *bench) printedByPython(script string) trial {
	return b.unproved(func() (figure float64) {
		check(os.WriteFile(b.path("trial.py"), []byte("import sys, time, numpy as np\n"+script), 0o600))
		command := exec.CommandContext(b.ctx, *python, "-B", "trial.py")
		command.Dir, command.Stderr = b.dir, os.Stderr
		output, err := command.Output()
		check(err)
		_, err = fmt.Sscan(string(output), &figure)
		check(err)
		return figure
	})
}

// mountedBy runs a trial on a fresh mount at mnt, so that its first read is the server's first.
func (b *bench) mountedBy(program, file, flags string, inner trial) trial {
	return func() float64 {
		b.sh(fmt.Sprintf("%s mount %s mnt %s", program, file, flags))
		defer b.tidy(program + " unmount --discard mnt")
		if program == "qiofs" {
			defer b.noteServerMemory(watchMemory(b.serverPID()))
		}
		return inner()
	}
}

// mounted mounts an input with this clone's qiofs.
func (b *bench) mounted(input, flags string, inner trial) trial {
	return b.mountedBy("qiofs", input, flags, inner)
}

func (b *bench) serverPID() int {
	var server struct{ PID int }
	control, err := os.ReadFile(b.path("mnt/.qiofs"))
	check(err)
	check(json.Unmarshal(control, &server))
	return server.PID
}
