package tests

import "testing"

const writeNumPy = `py <<<'
import json, numpy as np
from numpy.lib.format import open_memmap
LEX = (8, 4, 4, 4)
def array(dtype, shape):
    a = np.arange(1, 1 + int(np.prod(shape))).reshape(shape)
    return np.asarray(a + 1j / a if np.dtype(dtype).kind == "c" else a).astype(dtype)
def same(a, b):
    assert (a.shape, a.dtype.str[1:]) == (b.shape, b.dtype.str[1:]), (a.shape, a.dtype, b.shape, b.dtype)
    assert a.astype(b.dtype).tobytes() == b.tobytes(), (a.shape, a.dtype)
def remount(flags=""): sh("qiofs unmount m; qiofs mount f m --rw " + flags)
def round_trip(arrays, flags=""):
    for n, a in enumerate(arrays):
        np.save(f"m/npy/x{n}.npy", a); same(np.load(f"m/npy/x{n}.npy"), a)
    remount(flags)
    for n, a in enumerate(arrays): same(np.load(f"m/npy/{n + 2:04}.npy"), a)
    return json.load(open("m/info.json"))["records"][2:]
`

func writeArrayCase(name, program, after string) writeCase {
	return writeCase{name: name, needs: writePython, script: writeNumPy + program + "'\n" + after}
}

func TestWriteArrays(t *testing.T) {
	writeCases(t, []writeCase{
		writeArrayCase("every type and order", `
types = "f4 f8 c8 c16 i1 u1 i2 u2 i4 u4 i8 u8".split()
round_trip([np.asarray(array(end + t, LEX + (2, 3)), order=order) for t in types for end in "<>" for order in "CF"])`, "settled"),
		writeArrayCase("odd shapes", `
sites = [(), (1,), (1, 1), (2,), (7,), (1, 3), (1, 3, 3), (3, 1), (2, 2), (5, 4, 3), (2, 2, 3, 3), (2, 1, 2, 1, 2)]
round_trip([array(t, LEX + site) for site in sites for t in ("f4", "c16", "i4", "u1")])`, "settled"),
		writeArrayCase("global data", `
info = round_trip([array(t, shape) for shape in [(), (1,), (3,), (8,), (512,)] for t in ("f8", ">c8", "i8", "u2")])
assert {r["kind"] for r in info} == {"global"}`, "settled"),
		writeArrayCase("USQCD datatypes", `
names = {(4, 3, 3): "D3_ColorMatrix", (3,): "D3_ColorVector", (4, 3): "D3_DiracFermion", (4, 4, 3, 3): "D3_DiracPropagator", (): "D_Complex"}
info = round_trip([array("c16", LEX + site) for site in names] + [array("f4", LEX)])
assert [r["datatype"] for r in info] == ["USQCD_" + name for name in [*names.values(), "F_Real"]], info`, "settled"),
		writeArrayCase("in the view of the mount", `
view = "--order even-odd --grid 1,2,1,2 --byte-order big"
remount(view)
round_trip([np.asfortranarray(np.load("m/npy/0000.npy")), np.load("m/npy/0001.npy").astype("<c16")], view)`,
			"cmp $R/{0000,0002}/checksum; cmp $R/{0001,0003}/checksum"),
		writeArrayCase("cp and mv", `
np.save("g.npy", np.fromfile("b/payload", "c16").reshape(LEX + (4, 3, 3)))`, `
			mkdir $N; cp b/record.xml $N; cp g.npy m/npy/new.npy; holds a v b; cmp g.npy m/npy/new.npy; cmp b/payload $N/payload
			cp g.npy m/npy/.tmp; mv m/npy/.tmp m/npy/0001.npy; cp v/record.xml b; cmp $R/0001/checksum b/checksum
			mv m/npy/new.npy m/npy/0000.npy; test "$(echo $(ls $R))" = '0000 0001'; cmp g.npy m/npy/0000.npy
			cp m/npy/0001.npy m/npy/again.npy; cmp $R/again/payload b/payload; settled`),
		writeArrayCase("the XML is closed last", `
os.mkdir(N)
with open(N + "/record.xml", "w") as xml:
    np.save("m/npy/new.npy", array("f8", LEX)); sh("untouched"); xml.write("<mine/>")`,
			"xml records/0002/record.xml '<mine/>'; settled"),
		{name: "a staged array outlives its record", script: `
			cp m/npy/0000.npy whole; head -c 128 whole > m/npy/0000.npy
			rm -r $R/0000; holds v; tail -c +129 whole >> m/npy/0000.npy
			cmp a/payload $R/0000/payload; settled`},
		writeArrayCase("refusals", `
for reason, a in [("leading axes", array("f8", (4, 4, 4, 8))), ("object", np.array([None, 1])), ("structured", np.zeros(LEX, "f8,i4")),
        ("f2", array("f2", LEX)), ("b1", array("?", LEX)), ("U1", np.array(["a"])), ("at least 1", np.zeros(0))]:
    try: np.save("m/npy/bad.npy", a)
    except OSError as e: assert e.errno == errno.EINVAL, e
    else: sys.exit(f"it took {a.dtype} {a.shape}")
    sh(f"says \"{reason}\""); os.remove("m/npy/bad.npy")
np.save("good.npy", array("f8", LEX))`, `
			head -c 1000 good.npy > short; cat good.npy short > long
			for bad in short long b/record.xml; do fails 'Invalid argument' cp $bad m/npy/bad.npy; done
			rm m/npy/bad.npy; untouched; settled`),
		writeArrayCase("a writable mapping is refused", `
def refused(number, mapping):
    try: mapping()
    except OSError as e: assert e.errno == number, e
    else: sys.exit("it was mapped")
    sh("soon says np.memmap; says np.save; untouched")
refused(errno.EPERM, lambda: np.load("m/npy/0000.npy", mmap_mode="r+"))
refused(errno.EPERM, lambda: np.memmap("m/records/0000/payload", "u1", "r+"))
remount(); refused(errno.ENODEV, lambda: open_memmap("m/npy/new.npy", "w+", "c16", LEX)); os.remove("m/npy/new.npy")
remount(); refused(errno.ENODEV, lambda: np.memmap("m/records/0000/payload", "u1", "w+", shape=SIZE))`,
			"cp b/payload $R/0000; cp a/record.xml b; holds b v; settled"),
		writeArrayCase("what was saved can be mapped for reading", `
for a in array("c16", LEX + (3,)), np.asfortranarray(array("f4", LEX)):
    np.save("m/npy/new.npy", a); same(np.load("m/npy/new.npy", mmap_mode="r"), a)
    changed = np.load("m/npy/new.npy", mmap_mode="c"); changed[0] = 0; same(np.load("m/npy/new.npy"), a)
del changed; remount("--direct"); same(np.load("m/npy/0002.npy", mmap_mode="r"), a)`, "settled"),
		writeArrayCase("room that is made for others is not stored", `
with open("m/records/0000/payload", "wb") as f: f.seek(SIZE - 1); f.write(bytes(1))
sh("untouched")
with open("m/records/0000/payload", "r+b") as f: f.write(load("b/payload"))`, "cp a/record.xml b; holds b v; settled"),
	})
}
