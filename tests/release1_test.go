package tests

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A release1Row gives the SHA-256 of what release 1 printed for `qiofs cat FLAGS FILE PATH`.
type release1Row struct {
	path   string
	flags  []string
	sha256 string
}

// release1Rows returns the rows of release 1's table, by file.
func release1Rows(t *testing.T) map[string][]release1Row {
	t.Helper()
	rows := map[string][]release1Row{}
	lines := strings.Split(strings.TrimSpace(string(read(t, shared(t, "samples/release-1/expected.tsv")))), "\n")
	for _, line := range lines[1:] {
		columns := strings.Split(line, "\t")
		row := release1Row{path: columns[1], sha256: columns[3]}
		if columns[2] != "-" {
			row.flags = strings.Fields(columns[2])
		}
		rows[columns[0]] = append(rows[columns[0]], row)
	}
	if len(rows) == 0 {
		t.Fatal("the table has no rows")
	}
	return rows
}

func release1MustRead(t *testing.T, file string, rows []release1Row) {
	t.Helper()
	for _, row := range rows {
		output := run(t, "/", qiofs, slices.Concat([]string{"cat", file, row.path}, row.flags)...)
		readMustEqual(t, fmt.Sprint(row.path, row.flags), fmt.Sprintf("%x", sha256.Sum256([]byte(output))), row.sha256)
	}
}

func TestRelease1FilesReadTheSame(t *testing.T) {
	t.Parallel()
	for file, rows := range release1Rows(t) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			release1MustRead(t, shared(t, "samples/release-1/"+file), rows)
		})
	}
}

func TestRelease1ArrayIsBakedTheSame(t *testing.T) {
	t.Parallel()
	dir, samples := t.TempDir(), shared(t, "samples/release-1")
	run(t, dir, qiofs, "bake", filepath.Join(samples, "plain.scidac"), "1", "array", "--order", "even-odd")
	readMustEqual(t, "the array", read(t, dir, "array"), read(t, samples, "fermion.array"))
}

// Release 1 could mount any of its single files for writing, and so must every later one.
func TestRelease1FilesTakeAnAppend(t *testing.T) {
	t.Parallel()
	samples, rows := shared(t, "samples/release-1"), release1Rows(t)
	for _, file := range slices.Sorted(maps.Keys(rows)) {
		if !commandExists(filepath.Join(samples, file)) {
			continue // a volume set
		}
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir := workDir(t)
			run(t, dir, "install", "-m", "644", filepath.Join(samples, file), "f")
			point := mount(t, dir, "f", "mnt", "--rw")
			run(t, dir, "cp", "-r", "--no-preserve=mode", filepath.Join(samples, "folder"), "mnt/records/new")
			unmount(t, point)

			release1MustRead(t, filepath.Join(dir, "f"), rows[file])
			mustSay(t, commandOutput(t, dir, "verify f"), "9 of 9 records verified")
			for _, name := range []string{"payload", "record.xml"} {
				readMustEqual(t, name, commandOutput(t, dir, "cat f records/0008/"+name+" --order even-odd --grid 1,1,1,2 --byte-order little"), read(t, samples, "folder", name))
			}
		})
	}
}
