package tests

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteMendsAnotherProgramsFile(t *testing.T) {
	original, dir := shared(t, "samples/public/tmlqcd-unit-gauge.lime"), writeDir(t)
	writeScript(t, dir, `
		cp `+original+` f; chmod u+w f; qiofs mount f m --rw; cp -r m/raw old; chmod -R u+w old
		X=m/raw/0000.xlf-info
		sed -i s/trajectory/TRAJECTORY/ $X; sed -i s/trajectory/TRAJECTORY/ old/0000.xlf-info; diff -r old m/raw
		printf more | tee -a old/0000.xlf-info >> $X; soon test ! -e f.staged; diff -r old m/raw
		sed -i.bak s/more/less/ $X; cmp old/0000.xlf-info $X.bak; rm $X.bak
		qiofs cat f raw/0.xlf-info | grep -aq less
		fails 'not permitted' rm $X
		fails 'Permission denied' cp b/record.xml m/raw/*ildg-binary-data
		head -c $(stat -c %s $R/0000/payload) /dev/zero > zeros; cp zeros $R/0000/payload
		qiofs cat f records/0/payload | cmp - zeros; says Warnings; says plaquette
		settled; qiofs verify f`)
}

func TestWriteWarnsOfASecondILDGRecord(t *testing.T) {
	writeCases(t, []writeCase{{name: "status", script: `
		qiofs unmount m; qiofs mount f m --create --truncate --ildg
		cp -r a $R; says '1 record,'; test -z "$(grep Warnings m/status)"
		cp -r b $R; says Warnings; says tmLQCD`}})
}

const writeSomeOfEverything = `
	cp -r b $N; cp -r z/. $R/0000; sed -i s/file/edited/ m/file.xml; cp m/npy/0001.npy m/npy/again.npy; cmp v/payload $R/again/payload
	rm -r $R/again; holds z v b; xml file.xml '<edited/>'
	`

func TestWriteWithALongName(t *testing.T) {
	writeScript(t, writeDir(t), `
		mkdir far; mv f far/`+strings.Repeat("L", 255)+`; ln -s far/L* f; qiofs mount far/L* m --rw`+writeSomeOfEverything+`
		mkdir $R/left; cp b/payload $R/left; qiofs unmount --discard m; test $(ls -A far | wc -l) = 1`)
}

// bindfs is like NFS where it matters here: it hides removed files that are still
// open, can give everything one owner, and with direct I/O refuses shared mappings.
func TestWriteOnANetworkFileSystem(t *testing.T) {
	needPrograms(t, "bindfs")
	dir := writeDir(t)
	sh(t, dir, "mkdir disk far; mv f disk; ln -s far/f f")
	if r := try(t, dir, "bindfs", "--force-user=nobody", "--perms=a+rwX", "--chmod-deny", "-o", "direct_io", "disk", "far"); r.code != 0 {
		lacking(t, "a bindfs mount: "+r.stderr)
	}
	t.Cleanup(func() { run(t, dir, "fusermount3", "-uz", filepath.Join(dir, "far")) })
	writeScript(t, dir, `
		qiofs mount f m --rw; echo note > m/note`+writeSomeOfEverything+`
		exec 3< m/note; rm m/note; test "$(cat <&3)" = note; exec 3<&-
		soon test ! -e far/f.staged; qiofs unmount m; qiofs verify f`)
}
