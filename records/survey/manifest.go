package survey

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// A Manifest is the SHA-256 of each file of a directory, by its path within it. Its text is that of sha256sum.
type Manifest struct{ sums map[string][sha256.Size]byte }

// Len returns the number of files.
func (m *Manifest) Len() int { return len(m.sums) }

func (m *Manifest) names() []string { return slices.SortedFunc(maps.Keys(m.sums), compareInWalk) }

var (
	// A line that begins with a backslash has escapes in its name. The second form is that of BSD and of --tag.
	plainLine  = regexp.MustCompile(`^\s*(?P<escaped>\\?)(?P<sum>[0-9a-fA-F]{64})[ \t][ *]?(?P<name>.+)$`)
	taggedLine = regexp.MustCompile(`^\s*(?P<escaped>\\?)SHA256 ?\((?P<name>.+)\) ?= ?(?P<sum>[0-9a-fA-F]{64})\s*$`)
	escape     = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
	unescape   = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r")
)

// ReadManifest reads what sha256sum or [Manifest.Save] wrote.
func ReadManifest(name string) (*Manifest, error) {
	file, err := OpenText(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m := &Manifest{sums: map[string][sha256.Size]byte{}}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	for n := 1; lines.Scan(); n++ {
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if err := m.addLine(line); err != nil {
				return nil, errs.Invalidf("%s: line %d: %w", name, n, err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: expected a manifest: %w", name, err)
	}
	return m, nil
}

func (m *Manifest) addLine(line string) error {
	if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
		return nil
	}
	for _, form := range []*regexp.Regexp{plainLine, taggedLine} {
		parts := form.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		name := parts[form.SubexpIndex("name")]
		if parts[form.SubexpIndex("escaped")] != "" {
			name = unescape.Replace(name)
		}
		digits, _ := hex.DecodeString(parts[form.SubexpIndex("sum")]) // the pattern lets only digits through
		if earlier, isListed := m.sums[path.Clean(name)]; isListed && earlier != [sha256.Size]byte(digits) {
			return fmt.Errorf("%.100q is listed twice, with different sums", name)
		}
		m.sums[path.Clean(name)] = [sha256.Size]byte(digits)
		return nil
	}
	return fmt.Errorf("expected a SHA-256 sum and a file's name, as sha256sum writes them, found %.80q", line)
}

// CheckManifestPath refuses a place where a manifest cannot be saved, or would take that of another kind of file.
func CheckManifestPath(name string) error {
	if err := CheckWritable(name); err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Dir(name)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: %w: there is no directory %s", name, fs.ErrNotExist, filepath.Dir(name))
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return errs.Invalidf("%s: expected the name of a regular file for the manifest", name)
	}
	if _, err := ReadManifest(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w, and is no manifest: remove it, or choose another name", name, fs.ErrExist)
	}
	return nil
}

// Save writes the manifest whole, or leaves an older one as it was.
func (m *Manifest) Save(name string) error {
	return disk.Overwrite(name, func(file disk.File) error {
		out := bufio.NewWriter(io.NewOffsetWriter(file, 0))
		for _, name := range m.names() {
			spelled, mark := escape.Replace(name), ""
			if spelled != name {
				mark = `\`
			}
			fmt.Fprintf(out, "%s%x  %s\n", mark, m.sums[name], asFileName(spelled))
		}
		return out.Flush()
	})
}

// asFileName keeps sha256sum from taking a name for standard input.
func asFileName(name string) string {
	if name == "-" {
		return "./-"
	}
	return name
}
