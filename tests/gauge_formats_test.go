package tests

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// gaugeSample is a NERSC, MILC or openQCD file that another program wrote, with what its list of sources says of it.
type gaugeSample struct{ name, path, dims, checksum string }

func gaugeSamples(t *testing.T) (samples []gaugeSample) {
	t.Helper()
	for line := range strings.Lines(string(read(t, shared(t, "samples/gauge/SOURCES.tsv")))) {
		columns := strings.Split(line, "\t")
		switch filepath.Ext(columns[0]) {
		case ".nersc", ".milc", ".openqcd":
			if columns[0] == "made-pyquda-swapped.openqcd" { // the second implementation goes by its wrong header
				continue
			}
			samples = append(samples, gaugeSample{columns[0], shared(t, "samples/gauge/"+columns[0]), columns[6], columns[9]})
		}
	}
	if len(samples) < 17 {
		t.Fatalf("found only %d samples", len(samples))
	}
	return samples
}

// gaugeReference runs a script with the second implementations imported. Its assertions must hold.
func gaugeReference(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	prelude := fmt.Sprintf("import sys; sys.path.insert(0, %q)\nimport numpy as np, gaugeref, qioref\n", shared(t, "tools"))
	run(t, dir, python(t), append([]string{"-B", "-c", prelude + script}, args...)...)
}

func gaugePayload(t *testing.T, dir, file string, flags ...string) string {
	t.Helper()
	return run(t, dir, qiofs, append([]string{"cat", file, "records/0000/payload", "--byte-order", "little"}, flags...)...)
}

// gaugeDistance returns the largest difference between two little-endian arrays of doubles.
func gaugeDistance(a, b string) (largest float64) {
	if len(a) != len(b) || len(a) == 0 {
		return math.Inf(1)
	}
	word := func(s string, at int) float64 {
		return math.Float64frombits(binary.LittleEndian.Uint64([]byte(s[at : at+8])))
	}
	for at := 0; at < len(a); at += 8 {
		largest = max(largest, math.Abs(word(a, at)-word(b, at)))
	}
	return largest
}

func TestGaugeSamplesEqualTheSecondImplementation(t *testing.T) {
	t.Parallel()
	dir, samples := t.TempDir(), gaugeSamples(t)
	var paths []string
	for _, s := range samples {
		paths = append(paths, s.path)
		must(t, os.WriteFile(filepath.Join(dir, s.name), []byte(gaugePayload(t, dir, s.path)), 0o644))
	}
	// Stored numbers must be exact, and a rebuilt row right to the last digits of its precision.
	gaugeReference(t, dir, `
for path in sys.argv[1:]:
    u, claims = gaugeref.read(path)
    word = np.dtype("<" + claims.dtype[1:])
    got = np.fromfile(path.split("/")[-1], word).astype(float).view(complex).reshape(u.shape)
    assert np.array_equal(got[..., :claims.rows, :], u[..., :claims.rows, :]), path
    assert np.abs(got - u).max() <= 4 * np.finfo(word).eps * np.abs(u).max(), path
`, paths...)
}

func TestGaugeSamplesMatchTheirChecksums(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, s := range gaugeSamples(t) {
		if s.checksum == "" {
			continue
		}
		mustSay(t, run(t, dir, qiofs, "verify", "--strict", s.path), "ok")
		// One bit of the last word is enough, and the message gives the stored sum.
		data := read(t, s.path)
		data[len(data)-2] ^= 1
		must(t, os.WriteFile(dir+"/spoilt", data, 0o644))
		commandMustFail(t, dir, 3, "cat spoilt records/0000/payload", "checksum", "says "+s.checksum)
	}
}

func TestGaugeHeadersAreWellFormedXML(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	hostile := bytes.Replace(read(t, shared(t, "samples/gauge/cps-little.nersc")), []byte("CREATOR = rjt"), []byte("A<B> \"C\" = ]]> & \x01\xff</entry>"), 1)
	must(t, os.WriteFile(dir+"/hostile", hostile, 0o644))
	for path, want := range map[string][2]string{
		"hostile": {`A<B> "C"`, "]]> & \ufffd\ufffd</entry>"},
		shared(t, "samples/gauge/cps-little.nersc"):  {"PLAQUETTE", "0.5985455591"},
		shared(t, "samples/gauge/made-natural.milc"): {"gauge.beta11", "5.800000"},
		shared(t, "samples/gauge/milc-4448.milc"):    {"checksums", "13f3b413 161f7dde"},
		shared(t, "samples/gauge/periodic.openqcd"):  {"nt", "12"},
	} {
		type entry struct {
			Key   string `xml:"key,attr"`
			Value string `xml:",chardata"`
		}
		var header struct {
			Entries []entry `xml:"entry"`
			Info    []entry `xml:"info>entry"`
		}
		must(t, xml.Unmarshal([]byte(run(t, dir, qiofs, "cat", path, "records/0000/record.xml")), &header))
		found := map[string]string{}
		for _, e := range append(header.Entries, header.Info...) {
			found[e.Key] = e.Value
		}
		readMustEqual(t, path+": "+want[0], found[want[0]], want[1])
	}
}

// No sample has these, so the second implementation writes them.
func TestGaugeVariantsWithoutASample(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gaugeReference(t, dir, `
from pathlib import Path
u, su2 = gaugeref.read(sys.argv[1])[0], gaugeref.read(sys.argv[2])[0]
def edit(name, change):
    head, end, links = Path(name).read_bytes().partition(b"END_HEADER\n")
    Path(name).write_bytes(change(head + end) + links)
for bits in ("32", "64"):
    for order in ("BIG", "LITTLE"):
        gaugeref.write_nersc(f"bare{bits}{order}", u, f"IEEE{bits}{order}")
        edit(f"bare{bits}{order}", lambda head: head.replace(order.encode(), b""))
gaugeref.write_nersc("edited", u)
edit("edited", lambda head: b"\xef\xbb\xbf" + head.lower().replace(b" = ", b"=\t").replace(b"\n", b" \r\n\r\n"))
gaugeref.write_nersc("su2", su2, rows=1)
gaugeref.write_milc("shuffled", u, ">", np.random.default_rng(1).permutation(384))
u[-1, ..., 3, :, :] = 0
gaugeref.write_openqcd("open", u)
Path("open.want").write_bytes(gaugeref.encode(u, "<f8"))
`, shared(t, "samples/gauge/made-natural.milc"), shared(t, "samples/gauge/glu-su2.nersc"))
	want := gaugePayload(t, dir, shared(t, "samples/gauge/made-natural.milc"), "--float", "64")
	for _, name := range []string{"bare32BIG", "bare32LITTLE", "bare64BIG", "bare64LITTLE", "edited", "shuffled"} {
		readMustEqual(t, name, gaugePayload(t, dir, name, "--float", "64"), want)
	}
	readMustEqual(t, "open boundary", gaugePayload(t, dir, "open"), read(t, dir, "open.want"))
	if d := gaugeDistance(gaugePayload(t, dir, "su2"), gaugePayload(t, dir, shared(t, "samples/gauge/glu-su2.nersc"))); !(d < 1e-12) {
		t.Errorf("the rebuilt row of SU(2) is off by %g", d)
	}
	commandOutput(t, dir, "verify --strict --physics bare32BIG bare32LITTLE bare64BIG bare64LITTLE edited shuffled su2 open")
}

func TestGaugeFormatsAgreeInEveryView(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	natural := shared(t, "samples/gauge/made-natural.milc")
	commandMustFail(t, dir, 0, "convert "+natural+" lime")
	commandMustFail(t, dir, 0, "convert "+natural+" openqcd --format openqcd")
	for _, view := range []string{"--order even-odd --grid 2,3,1,2", "--layout quda --grid 1,1,1,2", "--layout tmlqcd --grid 2,1,1,1 --node 1"} {
		flags := append(strings.Fields(view), "--float", "64")
		want := gaugePayload(t, dir, "lime", flags...)
		for _, file := range []string{"openqcd", shared(t, "samples/gauge/made-sitelist.milc"), shared(t, "samples/gauge/made-pyquda.nersc")} {
			readMustEqual(t, file+" "+view, gaugePayload(t, dir, file, flags...), want)
		}
	}
}

func TestGaugeFilesOfTheWrongSize(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"cps-little.nersc", "made-sitelist.milc", "made-pyquda-swapped.openqcd"} {
		data := read(t, shared(t, "samples/gauge/"+name))
		for _, wrong := range [][]byte{data[:len(data)-1], data[:1000], append(bytes.Clone(data), 0)} {
			must(t, os.WriteFile(dir+"/wrong", wrong, 0o644))
			for _, line := range []string{"cat wrong records/0000/payload", "convert wrong out"} {
				commandMustFail(t, dir, 3, line, fmt.Sprint("expected ", len(data)), fmt.Sprint("found ", len(wrong)))
			}
		}
	}
}

func TestGaugeDoubtsAreSaid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	nersc := read(t, shared(t, "samples/gauge/made-milc.nersc"))
	for name, edit := range map[string][2]string{
		"destroyed": {"be26e003", "be26?003"}, "none": {"CHECKSUM = be26e003\n", ""}, "generator": {"4D_SU3_GAUGE", "RANLUX48"},
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), bytes.Replace(nersc, []byte(edit[0]), []byte(edit[1]), 1), 0o644))
	}
	commandMustFail(t, dir, 3, "cat destroyed records/0000/payload", "be26?003")
	readMustEqual(t, "without verifying", gaugePayload(t, dir, "destroyed", "--no-verify"), gaugePayload(t, dir, "none"))
	mustSay(t, commandOutput(t, dir, "verify --strict none"), "plaquette")
	commandMustFail(t, dir, 1, "ls generator", "RANLUX48")

	listed := read(t, shared(t, "samples/gauge/made-sitelist.milc"))
	copy(listed[88:92], listed[92:96])
	must(t, os.WriteFile(dir+"/listed", listed, 0o644))
	must(t, os.WriteFile(dir+"/listed.info", read(t, shared(t, "samples/gauge/made-natural.milc.info")), 0o644))
	commandMustFail(t, dir, 3, "convert listed new", "site list", "listed.info is ignored")
}

func TestGaugeEnsembleOnAMount(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	point := mount(t, dir, shared(t, "samples/gauge"), "all", "--order", "even-odd")
	for _, s := range gaugeSamples(t) {
		readMustList(t, filepath.Join(point, s.name, "records/0000"), "binx.xml checksum payload record.xml")
		readMustEqual(t, s.name, read(t, point, s.name, "records/0000/payload"), run(t, dir, qiofs, "cat", s.path, "records/0000/payload", "--order", "even-odd"))
		readMustEqual(t, s.name+": raw", sh(t, filepath.Join(point, s.name), "cat raw/*"), read(t, s.path))
	}
}

func TestGaugeCopyFromNERSCToILDG(t *testing.T) {
	t.Parallel()
	dir, sample := workDir(t), shared(t, "samples/gauge/made-milc.nersc")
	mount(t, dir, sample, "nersc", "--layout", "quda", "--grid", "1,1,1,2")
	point := mount(t, dir, "new.ildg", "ildg", "--create", "--dims", "4,6,2,8", "--ildg")
	sh(t, dir, "cp -r nersc/records/0000 ildg/records/")
	unmount(t, point)
	readMustEqual(t, "payload", gaugePayload(t, dir, "new.ildg"), gaugePayload(t, dir, sample))
	mustSay(t, string(read(t, dir, "new.ildg")), "ildg-binary-data", "su3gauge", "0.5733786754")
	commandOutput(t, dir, "verify --strict new.ildg")
	commandMustFail(t, dir, 1, "mount "+sample+" again --rw", "convert")
}
