// Package room says how much memory and temporary space this process can count on.
package room

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	availableLine = regexp.MustCompile(`MemAvailable:\s*(\d+) kB`)
	// A line of /proc/self/cgroup: version 2 names no controller.
	groupLine = regexp.MustCompile(`(?m)^\d+:(memory)?:(/.*)$`)
)

// Memory returns the bytes of files that the page cache could hold for this
// process. Batch systems limit that, by a control group, to a job's share.
func Memory() int64 {
	bytes := int64(4 << 30) // where the system does not say
	if found := availableLine.FindStringSubmatch(textOf("/proc/meminfo")); found != nil {
		bytes = numberIn(found[1]) << 10
	}
	for _, group := range groupLine.FindAllStringSubmatch(textOf("/proc/self/cgroup"), -1) {
		for dir, last := group[2], ""; dir != last; dir, last = filepath.Dir(dir), dir {
			for _, limit := range []string{"memory.max", "memory.limit_in_bytes"} {
				bytes = min(bytes, numberIn(textOf(filepath.Join("/sys/fs/cgroup", group[1], dir, limit))))
			}
		}
	}
	return bytes
}

func textOf(path string) string {
	text, _ := os.ReadFile(path) // a file that is absent sets no limit
	return string(text)
}

func numberIn(text string) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		return n
	}
	return math.MaxInt64
}

// Temporary returns a directory for a very large temporary file, and the size that the
// file may have there. It is $TMPDIR, or else the roomier of /tmp and /var/tmp.
func Temporary() (dir string, bytes int64) {
	dir = os.TempDir()
	if other := cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"); freeIn(other) > freeIn(dir) {
		dir = other
	}
	bytes = freeIn(dir) / 2 // others need some too
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil {
		bytes = int64(min(uint64(bytes), limit.Cur))
	}
	return dir, bytes
}

func freeIn(dir string) int64 {
	const tmpfs = 0x01021994
	var space unix.Statfs_t
	if unix.Statfs(dir, &space) != nil || unix.Access(dir, unix.W_OK) != nil {
		return 0
	}
	free := int64(space.Bavail * uint64(space.Bsize))
	if uint32(space.Type) == tmpfs {
		return min(free, Memory())
	}
	return free
}
