package host

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is as many symbolic links as Linux follows in one path.
const maxLinks = 40

// Resolve returns the absolute path with no links, also of a file that does not exist or a mount that is stale.
func Resolve(path string) string { return ResolveOutside(path, "") }

// ResolveOutside is Resolve, but stops as soon as the path reaches avoid, which it does not touch.
func ResolveOutside(path, avoid string) string {
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd() // fails only without a working directory, and then so does what follows
		path = dir + "/" + path
	}
	resolved, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		if next == avoid {
			return next
		}
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}

// IsWithin reports whether a resolved path is dir or lies below it.
func IsWithin(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
