package host

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// IsHeldByOthers reports whether any process but one has the file at path open
// for writing. FUSE does not tell, as a child shares its parent's open file.
// Processes that /proc hides, or that know the file by another path, are missed.
// Where the mount point is unknown, the end of the path will do.
//
// A child that is about to run another program holds its parent's files for a
// moment, so only a holder that outlasts the patience counts.
func IsHeldByOthers(path string, except int, patience time.Duration) bool {
	holders := descriptorsOf(path, except)
	for deadline := time.Now().Add(patience); len(holders) > 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
		holders = slices.DeleteFunc(holders, func(link string) bool { return !writesTo(link, path) })
	}
	return len(holders) > 0
}

// descriptorsOf returns the links in /proc of the descriptors that write to a file.
func descriptorsOf(path string, except int) (links []string) {
	for _, name := range namesIn("/proc") {
		if process, err := strconv.Atoi(name); err != nil || process == except {
			continue
		}
		dir := filepath.Join("/proc", name, "fd")
		for _, number := range namesIn(dir) {
			if link := filepath.Join(dir, number); writesTo(link, path) {
				links = append(links, link)
			}
		}
	}
	return links
}

// namesIn returns none if the directory is another user's, or its process has ended.
func namesIn(dir string) []string {
	handle, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer handle.Close()
	names, _ := handle.Readdirnames(0)
	return names
}

// writesTo never follows the link, which would ask our own mount.
func writesTo(link, path string) bool {
	target, _ := os.Readlink(link)
	if !strings.HasSuffix(strings.TrimSuffix(target, " (deleted)"), path) {
		return false
	}
	// The link's own mode tells how the file was opened.
	info, err := os.Lstat(link)
	return err == nil && info.Mode()&0o200 != 0
}
