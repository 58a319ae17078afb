package tests

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPackedEigenvectorsUnpackToMILCsOwnFile(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/public/milc-eigenvectors.scidac")
	run(t, dir, qiofs, "convert", sample, "packed", "--pack")
	own, packed := limeFrames(t, sample), limeFrames(t, dir, "packed")
	vectors, all := framesOfKind(own, "-binary-data"), framesOfKind(packed, "-binary-data")
	mustSay(t, string(packed[2].data), "QUDA_DNs1Nc3_ColorSpinorField", "<typesize>48</typesize><datacount>192</datacount>")
	if len(all) != 1 || bytes.Contains(packed[1].data, []byte("Nvecs")) { // by which MILC would expect a record for each
		t.Fatalf("%d records, and the file XML %s", len(all), packed[1].data)
	}
	for at := range 256 * 192 {
		if site, n := at/192, at%192; !bytes.Equal(all[0][48*at:][:48], vectors[n][48*site:][:48]) {
			t.Fatalf("vector %d differs at site %d", n, site)
		}
	}
	for _, flags := range []string{"--unpack", "--for milc"} {
		run(t, dir, qiofs, append([]string{"convert", "packed", flags[5:]}, strings.Fields(flags)...)...)
		if !slices.EqualFunc(limeFrames(t, dir, flags[5:]), own, func(a, b limeFrame) bool {
			return a.kind == b.kind && (bytes.Equal(a.data, b.data) || a.kind == "scidac-private-record-xml")
		}) {
			t.Errorf("%s: it differs from MILC's file", flags)
		}
	}
}

func TestParityMakesAHalfRecordWhole(t *testing.T) {
	t.Parallel()
	dir, sample := t.TempDir(), shared(t, "samples/grid/grid-odd-sites.scidac")
	run(t, dir, qiofs, "convert", sample, "grid")
	run(t, dir, qiofs, "convert", "grid", sample, "quda", "--pack")
	run(t, dir, qiofs, "convert", "quda", "halves", "--unpack")
	run(t, dir, qiofs, "convert", "grid", "one", "--unpack")
	run(t, dir, qiofs, "diff", "one", "halves", "--record", "0,0")
	half := framesOfKind(limeFrames(t, sample), "-binary-data")[0]
	extents := [4]int{4, 4, 2, 6}
	size := 2 * len(half) / (extents[0] * extents[1] * extents[2] * extents[3])
	for parity, name := range []string{"even", "odd"} {
		var want []byte
		for rank := range 2 * len(half) / size {
			x, y, z, time := rank%extents[0], rank/extents[0]%extents[1], rank/extents[0]/extents[1]%extents[2], rank/extents[0]/extents[1]/extents[2]
			if (x+y+z+time)%2 == parity {
				want = append(want, half[rank/2*size:][:size]...)
			} else {
				want = append(want, make([]byte, size)...)
			}
		}
		for from, flags := range map[string]string{"grid": "", "quda": "--unpack --volumes multifile --grid 1,2,1,1", "halves": ""} {
			run(t, dir, qiofs, append([]string{"convert", from, from + name, "--parity", name}, strings.Fields(flags)...)...)
			if got := run(t, dir, qiofs, "cat", from+name, "records/0/payload", "--byte-order", "big"); got != string(want) {
				t.Errorf("%s on the %s sites differs", from, name)
			}
		}
	}
	mustSay(t, try(t, dir, qiofs, "convert", "quda", "out", "--for", "milc").stderr, "--parity")
	if r := try(t, dir, qiofs, "convert", "gridodd", "out", "--parity", "odd"); r.code != 2 {
		t.Errorf("on a whole field: exit %d, %s", r.code, r.stderr)
	}
}

func TestMILCsEvenSitesBecomeQUDAsHalfRecord(t *testing.T) {
	t.Parallel()
	dir, frames := t.TempDir(), limeFrames(t, shared(t, "samples/public/milc-eigenvectors.scidac"))[:5]
	// MILC keeps the even sites of t ≥ 2 in the odd places of t < 2.
	whole, folded, evenOnly := frames[4].data, make([]byte, 128*48), make([]byte, 256*48)
	for rank := range 256 {
		if x, row := rank%4, rank/4; (x+row+row/4+row/16)%2 == 0 {
			copy(evenOnly[48*rank:], whole[48*rank:][:48])
			copy(folded[48*(row%32*4+(x+row/32)%4):], whole[48*rank:][:48])
		}
	}
	frames[1].data, frames[4].data = []byte("<info><Nvecs>1</Nvecs><format>Packed</format></info>"), folded
	frames[2].data = bytes.Replace(frames[2].data, []byte("0</recordtype>"), []byte("2</recordtype><hyperlower>0 0 0 0</hyperlower><hyperupper>3 3 3 1</hyperupper>"), 1)
	writeLimeFrames(t, filepath.Join(dir, "milc"), frames)
	mustSay(t, try(t, dir, qiofs, "convert", "milc", "odd", "--parity", "odd").stderr, "holds the even sites")
	run(t, dir, qiofs, "convert", "milc", "quda", "--for", "quda")
	run(t, dir, qiofs, "convert", "quda", "back", "--for", "milc")
	quda, back := limeFrames(t, dir, "quda"), limeFrames(t, dir, "back")
	mustSay(t, string(quda[0].data)+string(quda[3].data), "<dims>2 4 4 4 </dims>", "<subset>parity</subset><parity>even</parity>")
	mustSay(t, string(back[1].data), "<info><Nvecs>1</Nvecs></info>")
	if !bytes.Equal(back[4].data, evenOnly) || !bytes.Equal(back[3].data, frames[3].data) {
		t.Errorf("the vector or its XML changed: %s", back[3].data)
	}
}

func TestTwelveVectorsAreNoPropagatorAndMultigridsUnpackToo(t *testing.T) {
	t.Parallel()
	dir, numbers := t.TempDir(), randomComplexes(3, 16*12*12)
	data, err := binary.Append(nil, binary.BigEndian, numbers)
	must(t, err)
	for name, shape := range map[string][]int{"Ns4Nc3": {2, 2, 2, 2, 4, 3}, "Ns2Nc6": {2, 2, 2, 2, 2, 6}} {
		writeLimeFrames(t, filepath.Join(dir, name), []limeFrame{
			{"scidac-private-file-xml", []byte("<scidacFile><spacetime>4</spacetime><dims>2 2 2 2</dims><volfmt>0</volfmt></scidacFile>")},
			{"scidac-private-record-xml", []byte("<scidacRecord><datatype>QUDA_D" + name + "_ColorSpinorField</datatype>" +
				"<precision>D</precision><typesize>192</typesize><datacount>12</datacount></scidacRecord>")},
			{"scidac-binary-data", data},
		})
		run(t, dir, qiofs, "convert", name, name+"-each", "--unpack")
		last := arrayOf(t, []byte(run(t, dir, qiofs, "cat", name+"-each", "npy/11.npy")), shape...)
		mustBeNear(t, name, last[15*12:], numbers[len(numbers)-12:], 0)
		mustSay(t, try(t, dir, qiofs, "cat", name+"-each", "propagator.npy").stderr, "no propagator.npy")
		run(t, dir, qiofs, "convert", name+"-each", name+"-all", "--pack")
		run(t, dir, qiofs, "diff", name, name+"-all")
	}
}
