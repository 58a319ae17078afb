package tests

import (
	"fmt"
	"testing"
)

// writeSmallNumbers makes record 0 a field whose numbers single precision holds exactly.
const writeSmallNumbers = `
np.save("m/npy/0000.npy", array("c8", LEX + (4, 3, 3)).astype("c16")); remount()`

func TestWriteBetweenViews(t *testing.T) {
	var cases []writeCase
	for _, view := range []string{"--layout qdp", "--layout quda --grid 2,1,1,2", "--layout tmlqcd --grid 1,2,2,1", "--node-order t --grid 1,1,2,2 --byte-order big"} {
		cases = append(cases, writeCase{name: view, script: fmt.Sprintf(`
			qiofs mount all from %s; remount --layout milc --grid 1,1,1,2
			cp -r from/records/0001 $N; diff -r from/records/0001 $N; holds a v b
			remount %[1]s; cp from/records/0004/{payload,record.xml} $R/0000; holds z v b
			cp from/npy/0001.npy m/npy/0000.npy; cp z/record.xml b; cmp $R/0000/checksum b/checksum; settled`, view)})
	}
	writeCases(t, append(cases,
		writeArrayCase("another precision", writeSmallNumbers, `
			cp $R/0000/checksum double; cp f copy; qiofs mount copy single --float 32 --layout quda
			test $(stat -c %s single/records/0000/payload) = $((SIZE / 2))
			cp -r single/records/0000 $N; settled
			qiofs cat f records/2/checksum --float 64 | tr -d ' ' | cmp - <(tr -d ' ' < double)
			remount --float 32; cp $R/0000/{checksum,binx.xml} .; cp checksum binx.xml $R/0000; settled
			cp $R/0002/payload $R/0000; says 'was stored as complex128'`),
		writeArrayCase("the shape that PyQUDA has", `
lex = np.load("m/npy/0000.npy"); remount("--layout pyquda")
links = np.load("m/npy/0000.npy"); assert links.shape == (4, 2, 8, 4, 4, 2, 3, 3), links.shape
same(links[2, 1, 0, 0, 0, 0], lex[0, 0, 0, 1, 2]); np.save("m/npy/new.npy", links)`,
			`cmp a/checksum $N/checksum; settled`),
		writeArrayCase("an array keeps the description of the record that it replaces", `
sh("mkdir " + N + "; qiofs binx --dims 4,4,4,8 --type vector --count 8 > " + N + "/binx.xml; cp b/record.xml " + N)
with open(N + "/payload", "wb") as f: f.write(bytes(512 * 8 * 48))
private = "m/raw/0010.scidac-private-record-xml"
for dtype, typesize in ("c16", 48), ("c8", 24):
    np.save("m/npy/new.npy", array(dtype, np.load("m/npy/new.npy").shape))
    assert b"<typesize>%d</typesize><datacount>8<" % typesize in load(private), load(private)`, "settled"),
		writeCase{name: "a layout that a record cannot have", script: `
			qiofs mount five five.d --create --dims 2,2,2,2,2; cd five.d/records; mkdir x; touch x/record.xml
			qiofs binx --dims 2,2,2,2,2 --type real > x/binx.xml; head -c 256 /dev/zero > x/payload
			cd ../..; soon test ! -e five.staged; qiofs unmount five.d; qiofs mount five five.d --layout tmlqcd
			grep -q 'records/0000 cannot be shown.*tmlqcd' five.d/status; grep -q tmlqcd five.d/info.json
			fails 'Invalid argument' cat five.d/records/0000/payload`},
	))
}
