package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A roll is a partial file that lists the volumes of a new set while they get their names.
// After a kill it shows which files are that run's. It is not synced, since without it they are only left alone.

func rollOf(partialMaster string) string { return strings.TrimSuffix(partialMaster, "0") + "roll" }

// rollEntry tells the file at path from any other that has had the name, or will. It is empty if there is none.
func rollEntry(name, path string) string {
	v, err := VersionAt(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s/%d %d %v", name, v.inode, v.Size, v.modified)
}

// writeRoll lists the master first. Call remove when the renames are over.
func (p *Publication) writeRoll() (remove func()) {
	entries := make([]string, len(p.paths))
	for v, path := range p.paths {
		entries[v] = rollEntry(filepath.Base(p.finals[v]), path)
	}
	roll := rollOf(p.paths[0])
	_ = os.WriteFile(roll, []byte(strings.Join(entries, "\x00")), 0o666)
	return func() { _ = os.Remove(roll) }
}

// removeEnrolled removes the volumes that a run had named, unless its master has its name too.
// The caller has removed the partial master, so that the run can never finish.
func removeEnrolled(partialMaster string) {
	roll, _ := os.ReadFile(rollOf(partialMaster))
	for v, entry := range strings.Split(string(roll), "\x00") {
		name, _, _ := strings.Cut(entry, "/")
		switch path := filepath.Join(filepath.Dir(partialMaster), name); {
		case v == 0 && Exists(path):
			return
		case v > 0 && entry != "" && entry == rollEntry(name, path):
			_ = os.Remove(path)
		}
	}
}
