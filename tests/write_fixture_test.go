package tests

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
)

var (
	writeExtents = lattice.Extents{4, 4, 4, 8}
	writeEvenOdd = records.View{Order: lattice.EvenOdd, Grid: []int{1, 2, 1, 2}, ByteOrder: records.BigEndian}
)

// A writeFolder is the files of a record directory, by name.
type writeFolder map[string][]byte

var writeNames = []string{"binx.xml", "checksum", "payload", "record.xml"}

func (f writeFolder) copyTo(path ...string) error {
	dir := filepath.Join(path...)
	err := os.MkdirAll(dir, 0o755)
	for _, name := range writeNames {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), f[name], 0o644)
		}
	}
	return err
}

// saveAsSource gives the files the inode order that they have in a mount, which is the order that cp takes.
func (f writeFolder) saveAsSource(t testing.TB, dir, name string) {
	t.Helper()
	sh(t, dir, fmt.Sprintf(`mkdir %s; cd $_; touch 1 2 3 4; set -- %s
for file in $(ls -i | sort -n | awk '{print $2}'); do mv $file $1; shift; done`, name, strings.Join(writeNames, " ")))
	must(t, f.copyTo(dir, name))
}

func (f writeFolder) with(name string, data []byte) writeFolder {
	f = maps.Clone(f)
	f[name] = data
	return f
}

// writeGroup returns a field of random bytes that depend on its name.
func writeGroup(name string, view records.View, site ...int) records.Group {
	description := records.Description{Extents: writeExtents, Element: dtype.Complex128, Shape: site}
	data := make([]byte, description.Size())
	var seed [32]byte
	copy(seed[:], name)
	_, _ = rand.NewChaCha8(seed).Read(data) // it never fails
	return records.Group{Description: description, View: view, XML: []byte("<" + name + "/>\n"), Data: data}
}

// writeFile makes a file of the groups, and returns a folder for each, in its own view.
func writeFile(t testing.TB, path string, groups ...records.Group) (folders []writeFolder) {
	t.Helper()
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: writeExtents, XML: []byte("<file/>\n")})
	must(t, err)
	defer w.Close()
	must(t, w.AppendAll(t.Context(), groups...))
	file, err := store.Open(path, store.Options{})
	must(t, err)
	defer file.Close()
	for n, group := range groups {
		r := file.Record(n)
		binx, err := r.BinX(field.View(group.View))
		must(t, err)
		checksum, err := r.ChecksumXML()
		must(t, err)
		folders = append(folders, writeFolder{"binx.xml": binx, "checksum": checksum, "payload": group.Data, "record.xml": group.XML})
	}
	return folders
}

// writeFolders are records 0 to 4 of the file "all". Only v, a vector, has another size than
// the gauge fields' 294912 bytes. eo is in another view, and z is nearly all zeros.
func writeFolders(t testing.TB, dir string) map[string]writeFolder {
	t.Helper()
	z := writeGroup("z", records.View{}, 4, 3, 3)
	clear(z.Data[:100_000])
	clear(z.Data[100_100:])
	f := writeFile(t, filepath.Join(dir, "all"), writeGroup("a", records.View{}, 4, 3, 3), writeGroup("b", records.View{}, 4, 3, 3),
		writeGroup("v", records.View{}, 3), writeGroup("eo", writeEvenOdd, 4, 3, 3), z)
	return map[string]writeFolder{"a": f[0], "b": f[1], "v": f[2], "eo": f[3], "z": f[4]}
}

// writePrelude gives scripts their assertions. They read the file f itself, so they see only what is on disk.
const writePrelude = `
set -E
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2; cat m/status >&2' ERR
R=m/records N=m/records/new SIZE=294912
holds() { # the records of f are these folders
	test "$(qiofs ls --json f | grep -c '"kind"')" = $#
	local n=0 name
	for name; do
		qiofs cat f records/$(printf %04d $n)/record.xml | cmp - $name/record.xml
		qiofs cat f records/$(printf %04d $n)/checksum | cmp - $name/checksum
		n=$((n+1))
	done
}
xml() { test "$(qiofs cat f "$1")" = "$2"; }
untouched() { cmp f before; }
says() { grep -qF -- "$1" m/status; }
soon() { for _ in $(seq 3000); do "$@" && return; sleep 0.01; done; false; }
fails() {
	local phrase=$1; shift
	if "$@" 2>error; then echo "it succeeded: $*" >&2; return 1; fi
	grep -qF -- "$phrase" error || { cat error >&2; false; }
}
settled() { test ! -e f.staged; test -z "$(grep Staged: m/status)"; }
begin() { mkdir $N; cp $1/binx.xml $1/record.xml $N; }
remount() { qiofs unmount m; qiofs mount f m --rw "$@"; }
py() { "$PYTHON" -c "import os, sys, errno, subprocess, signal
N, SIZE = '$N', $SIZE
def load(path): return open(path, 'rb').read()
def sh(script): subprocess.run(['bash', '-eo', 'pipefail', '-c', script], check=True)
$(cat)"; }
export -f holds xml untouched says soon
`

// A writeCase is a script that runs beside the folders, with f mounted at m for writing.
// At first f holds a and v, and "before" is a copy of it.
type writeCase struct {
	name, script string
	needs        []string
}

func writeDir(t *testing.T) string {
	t.Helper()
	dir := workDir(t)
	for name, folder := range writeFolders(t, dir) {
		folder.saveAsSource(t, dir, name)
	}
	writeFile(t, filepath.Join(dir, "f"), writeGroup("a", records.View{}, 4, 3, 3), writeGroup("v", records.View{}, 3))
	must(t, os.WriteFile(filepath.Join(dir, "before"), read(t, dir, "f"), 0o644))
	return dir
}

func writeScript(t *testing.T, dir, script string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, "prelude"), []byte("PYTHON="+cmp.Or(findPython(), "python3")+writePrelude), 0o644))
	if r := try(t, dir, "bash", "-euo", "pipefail", "-c", ". ./prelude;"+script); r.code != 0 {
		t.Fatalf("exit %d\n%s%s", r.code, r.stdout, r.stderr)
	}
}

// writeCases runs each case, and then checks that the file is sound.
func writeCases(t *testing.T, cases []writeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for _, program := range c.needs {
				if program == "python" {
					python(t)
				} else {
					needPrograms(t, program)
				}
			}
			dir := writeDir(t)
			mount(t, dir, "f", "m", "--rw")
			writeScript(t, dir, c.script)
			run(t, dir, qiofs, "verify", "f")
		})
	}
}

var writePython = []string{"python"}

// writeCheckFile checks that the file on disk holds the folders, and nothing else.
func writeCheckFile(path string, want []writeFolder) error {
	file, err := store.Open(path, store.Options{})
	if err != nil {
		return err
	}
	defer file.Close()
	if file.NumRecords() != len(want) || len(file.Damage()) > 0 {
		return fmt.Errorf("expected %d records, found %d, and the damage %v", len(want), file.NumRecords(), file.Damage())
	}
	for n := range file.NumRecords() {
		r := file.Record(n)
		dataErr := r.Check(context.Background())
		xml, xmlErr := r.XML()
		checksum, err := r.ChecksumXML()
		if err := errors.Join(dataErr, xmlErr, err); err != nil {
			return err
		}
		if !bytes.Equal(xml, want[n]["record.xml"]) || !bytes.Equal(checksum, want[n]["checksum"]) {
			return fmt.Errorf("record %d: expected %s%s, found %s%s", n, want[n]["record.xml"], want[n]["checksum"], xml, checksum)
		}
	}
	return nil
}
