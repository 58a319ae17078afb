package host

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
)

// Subtype makes a mount's type fuse.qiofs.
const Subtype = "qiofs"

// A Mount is a line of the mount table.
type Mount struct {
	Device   [2]int // tells this mount from a later one at the same place
	Source   string
	Writable bool
}

// FindMount returns the qiofs mount that is on top at dir. It does not touch it, since it may be stale.
func FindMount(dir string) (Mount, bool) {
	// Without a table there are no FUSE mounts to find.
	stack, _ := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != dir, false })
	if len(stack) == 0 {
		return Mount{}, false
	}
	top := stack[len(stack)-1]
	return Mount{[2]int{top.Major, top.Minor}, top.Source, strings.HasPrefix(top.VFSOptions, "rw")}, top.FSType == "fuse."+Subtype
}

// typeAt returns the type of the file system that has a resolved path, or "".
func typeAt(path string) (fsType string) {
	above, _ := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return !IsWithin(path, m.Mountpoint), false })
	longest := 0
	for _, m := range above {
		if len(m.Mountpoint) >= longest {
			longest, fsType = len(m.Mountpoint), m.FSType
		}
	}
	return fsType
}

var sharedTypes = strings.Fields("nfs nfs4 lustre gpfs beegfs dvs ceph cifs smb3 panfs wekafs afs gfs2 fuse.glusterfs fuse.ceph-fuse fuse.daos")

// IsShared reports whether other hosts are likely to see a resolved path too.
func IsShared(path string) bool { return slices.Contains(sharedTypes, typeAt(path)) }

// IsStale reports whether dir is a mount whose server is gone.
func IsStale(dir string) bool {
	err := syscall.Statfs(dir, new(syscall.Statfs_t))
	return errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ECONNABORTED)
}

// HasSELinux reports whether the kernel takes the mount option context=.
func HasSELinux() bool {
	_, err := os.Stat("/sys/fs/selinux/enforce")
	return err == nil
}

// MaxOpenFiles returns how many descriptors this process may have.
func MaxOpenFiles() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // the usual limit stands in
	return int(min(limit.Cur, 1<<30))
}
