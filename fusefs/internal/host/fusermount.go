package host

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

var errNoFusermount = errors.New("fusermount3 is missing: install the package fuse3")

// fusermount finds the setuid program that mounts and unmounts for users other than root.
func fusermount() (string, error) {
	for _, name := range []string{"fusermount3", "fusermount", "/bin/fusermount3"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoFusermount
}

// Unmount ends the mount at dir, and refuses if it is in use.
func Unmount(dir string) error { return unmount(dir, 0, "-u") }

// Detach takes the mount at dir out of sight. It ends once nothing uses it.
func Detach(dir string) error { return unmount(dir, lazyUnmount, "-uz") }

func unmount(dir string, flags int, helperFlag string) error {
	err := tryUnmount(dir, flags, helperFlag)
	// A descriptor that was just closed, or a process that just ended, may hold the mount for a moment.
	for tries := 0; errors.Is(err, syscall.EBUSY) && tries < 10; tries++ {
		time.Sleep(20 * time.Millisecond)
		err = tryUnmount(dir, flags, helperFlag)
	}
	if errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("%s: the mount is busy: leave it and close its files; `fuser -vm %[1]s` shows who uses it", dir)
	} else if err != nil {
		return fmt.Errorf("%s: cannot unmount: %w", dir, err)
	}
	return nil
}

func tryUnmount(dir string, flags int, helperFlag string) error {
	if err := syscall.Unmount(dir, flags); !errors.Is(err, syscall.EPERM) {
		return err
	}
	helper, err := fusermount()
	if err != nil {
		return err
	}
	command := exec.Command(helper, helperFlag, "--", dir)
	command.Env = append(os.Environ(), "LC_ALL=C")
	output, err := command.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case bytes.Contains(output, []byte("resource busy")):
		return syscall.EBUSY
	default:
		return fmt.Errorf("%s: %w", bytes.TrimSpace(output), err)
	}
}

// clearIfStale waits for a line. If its input ends without one, the server has
// died, and it clears the mount at $1 unless a live one has taken its place.
const clearIfStale = `trap '' HUP INT TERM USR1 USR2; read -r _ || stat -f -- "$1" || "$2" -uz -- "$1" || umount -l -- "$1"`

// DetachAfterDeath starts a shell that clears the mount at dir if this process
// dies before it calls dismiss. fusermount's own auto_unmount never returns, so
// go-fuse would wait for it for ever.
func DetachAfterDeath(dir string) (dismiss func(), err error) {
	helper, _ := fusermount() // root needs none
	shell := exec.Command("/bin/sh", "-c", clearIfStale, "qiofs-auto-unmount", dir, helper)
	shell.Dir, shell.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	lifeline, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("auto_unmount: %w", err)
	}
	return func() {
		fmt.Fprintln(lifeline)
		_ = shell.Wait() // it has nothing to tell
	}, nil
}
