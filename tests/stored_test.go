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

// A storedRow gives the SHA-256 of what an earlier release printed for `qiofs cat FLAGS FILE PATH`.
type storedRow struct {
	path   string
	flags  []string
	sha256 string
}

// storedRows returns the rows of a release's table, by file.
func storedRows(t *testing.T, release string) map[string][]storedRow {
	t.Helper()
	rows := map[string][]storedRow{}
	lines := strings.Split(strings.TrimSpace(string(read(t, shared(t, "samples/"+release+"/expected.tsv")))), "\n")
	for _, line := range lines[1:] {
		columns := strings.Split(line, "\t")
		row := storedRow{path: columns[1], sha256: columns[3]}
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

func storedMustRead(t *testing.T, file string, rows []storedRow) {
	t.Helper()
	for _, row := range rows {
		output := run(t, "/", qiofs, slices.Concat([]string{"cat", file, row.path}, row.flags)...)
		readMustEqual(t, fmt.Sprint(row.path, row.flags), fmt.Sprintf("%x", sha256.Sum256([]byte(output))), row.sha256)
	}
}

func TestEarlierReleasesFilesReadTheSame(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"release-1", "release-2"} {
		for file, rows := range storedRows(t, release) {
			t.Run(release+"/"+file, func(t *testing.T) {
				t.Parallel()
				storedMustRead(t, filepath.Join(shared(t, "samples"), release, file), rows)
			})
		}
	}
}

// The file with a pending tail is among these: an append must get past what release 2's job left.
func TestRelease2FilesTakeAnAppend(t *testing.T) {
	t.Parallel()
	samples, rows := shared(t, "samples/release-2"), storedRows(t, "release-2")
	for _, file := range []string{"put.scidac", "job.scidac", "pending-job.scidac", "two-rows.ildg"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			run(t, dir, "install", "-m", "644", filepath.Join(samples, file), "f")
			before := strings.Count(run(t, dir, qiofs, "ls", "--json", "f"), `"datatype"`)
			sh(t, dir, "qiofs cat f npy/0.npy > array.npy; qiofs put f array.npy; qiofs verify f")
			storedMustRead(t, filepath.Join(dir, "f"), rows[file])
			readMustEqual(t, "the new record", run(t, dir, qiofs, "cat", "f", fmt.Sprintf("npy/%d.npy", before)), read(t, dir, "array.npy"))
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
	samples, rows := shared(t, "samples/release-1"), storedRows(t, "release-1")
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

			storedMustRead(t, filepath.Join(dir, "f"), rows[file])
			mustSay(t, commandOutput(t, dir, "verify f"), "9 of 9 records verified")
			for _, name := range []string{"payload", "record.xml"} {
				readMustEqual(t, name, commandOutput(t, dir, "cat f records/0008/"+name+" --order even-odd --grid 1,1,1,2 --byte-order little"), read(t, samples, "folder", name))
			}
		})
	}
}
