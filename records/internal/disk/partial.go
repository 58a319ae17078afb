package disk

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A partial file is a new file that has no name yet. It is hidden, and is called
// .qiofs-partial-NAME-HOST-PID-RANDOM-VOLUME, where NAME and HOST are short hashes.
// So a later run can tell what a killed one left, and no two runs share a file.
const partialPrefix = ".qiofs-partial-"

// IsPartial reports whether a name in a directory is that of a partial file.
func IsPartial(name string) bool { return strings.HasPrefix(name, partialPrefix) }

// temporaryNames returns the partial files for the volumes of a new file or set.
func temporaryNames(paths []string) []string {
	names := make([]string, len(paths))
	stem := fmt.Sprintf("%s%s-%s-%d-%s", partialPrefix, tagOf(paths[0]), hostTag(), os.Getpid(), rand.Text()[:12])
	for i, path := range paths {
		dir, _ := filepath.Split(path)
		names[i] = fmt.Sprintf("%s%s-%d", dir, stem, i)
	}
	return names
}

// PartialFor returns a name for a file that is only a step on the way to path. If it is left behind, [ClearPartials] finds it.
func PartialFor(path string) string { return temporaryNames([]string{path})[0] }

// tagOf is the same for a single file, for a set of that name, and for a step on the way to either.
func tagOf(path string) string {
	if rest, isPartial := strings.CutPrefix(filepath.Base(path), partialPrefix); isPartial {
		tag, _, _ := strings.Cut(rest, "-")
		return tag
	}
	return shortHash(strings.TrimSuffix(filepath.Base(path), ".vol0000"))
}

func hostTag() string {
	host, _ := os.Hostname() // hosts without a name count as one
	return shortHash(host)
}

func shortHash(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// ClearPartials removes what killed runs left of files that were to have these names, with the
// volumes that they had named already, and lists each directory once. A run that still lives on
// another host cannot be told from a killed one: it then fails, and publishes nothing.
// What cannot be removed is left.
func ClearPartials(paths ...string) {
	wanted := map[string]map[string]bool{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if wanted[dir] == nil {
			wanted[dir] = map[string]bool{}
		}
		wanted[dir][tagOf(path)] = true
	}
	for dir, tags := range wanted {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			rest, isPartial := strings.CutPrefix(entry.Name(), partialPrefix)
			if parts := strings.Split(rest, "-"); isPartial && len(parts) == 5 && tags[parts[0]] && !runsHere(parts[1], parts[2]) {
				path := filepath.Join(dir, entry.Name())
				if os.Remove(path) == nil && parts[4] == "0" { // the master, which is listed before its roll
					removeEnrolled(path)
				}
			}
		}
	}
}

// runsHere reports whether a process is another live one of this host. In containers, each run may get the same number.
func runsHere(host, process string) bool {
	pid, err := strconv.Atoi(process)
	_, ended := startOf(pid)
	return err == nil && !ended && pid > 0 && pid != os.Getpid() && host == hostTag() && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
