package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

// An idleFile answers each read with whatever its buffer holds. That is the most that FUSE allows.
type idleFile struct {
	fs.Inode
	flags uint32
	size  int64
}

var _ fs.NodeOpener = (*idleFile)(nil)

func (f *idleFile) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	out.Size, out.Mode = uint64(f.size), 0o444
	out.SetTimeout(time.Hour)
	return 0
}

func (f *idleFile) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	return nil, f.flags, 0
}

func (f *idleFile) Read(_ context.Context, _ fs.FileHandle, buffer []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	return fuse.ReadResultData(buffer[:max(0, min(int64(len(buffer)), f.size-offset))]), 0
}

// serveNothing serves the files direct and cached until its input ends.
func serveNothing(dir string, size int64) {
	root := new(fs.Inode)
	server, err := fs.Mount(dir, root, &fs.Options{
		MountOptions: fuse.MountOptions{MaxWrite: 1 << 20, DisableSplice: true, DirectMount: true},
		EntryTimeout: new(time.Hour),
		OnAdd: func(ctx context.Context) {
			for name, flags := range map[string]uint32{"direct": fuse.FOPEN_DIRECT_IO, "cached": 0} {
				root.AddChild(name, root.NewPersistentInode(ctx, &idleFile{flags: flags, size: size}, fs.StableAttr{}), false)
			}
		},
	})
	check(err)
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin) // any end of the input will do
	check(server.Unmount())
}

// onIdleServer runs a trial while another process serves nothing at idle.
func (b *bench) onIdleServer(inner trial) trial {
	return func() float64 {
		self, err := os.Executable()
		check(err)
		check(os.MkdirAll(b.path("idle"), 0o700))
		server := exec.Command(self, append([]string{"-serve-nothing", b.path("idle")}, os.Args[1:]...)...)
		server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that Ctrl-C leaves it to unmount
		server.Stderr = os.Stderr
		input, err := server.StdinPipe()
		check(err)
		output, err := server.StdoutPipe()
		check(err)
		check(server.Start())
		defer func() { input.Close(); check(server.Wait()) }()
		_, err = bufio.NewReader(output).ReadString('\n')
		check(err)
		return inner()
	}
}
