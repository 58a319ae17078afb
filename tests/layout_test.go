package tests

import (
	"strings"
	"testing"
)

// layoutPrelude makes the file f, which holds a gauge field, a fermion and three
// vectors. memory is what a code keeps, by plain loops over its formulas.
const layoutPrelude = `
import itertools, json, subprocess, numpy as np
from pathlib import Path
def run(line): return subprocess.run(["bash", "-euo", "pipefail", "-c", line], capture_output=True)
def sh(line):
    r = run(line)
    assert r.returncode == 0, (line, r.stderr)
    return r.stdout
def refused(line, cause):
    r = run(line)
    assert r.returncode != 0 and cause in r.stderr.decode(), (line, r.returncode, r.stderr)
L = (4, 9, 6, 12)
rng = np.random.default_rng(1)
def noise(*site): return rng.standard_normal(L[::-1] + site) + 1j * rng.standard_normal(L[::-1] + site)
gauge, fermion, vectors = noise(4, 3, 3), noise(4, 3), noise(3, 3)
FIELDS = [(gauge, 4), (fermion, 1), (vectors, 3)]
for name, (a, count) in zip(["gauge", "fermion", "vector"], FIELDS): a.tofile(name)
sh("""qiofs mount --create --dims 4,9,6,12 f m
for type in gauge fermion 'vector --count 3'; do
    r=m/records/${type%% *}; mkdir $r; echo '<a/>' > $r/record.xml
    qiofs binx --dims 4,9,6,12 --type $type > $r/binx.xml; cp ${type%% *} $r/payload
done
qiofs unmount m""")
def memory(a, count, code, G, nodes):
    (lx, ly, lz, lt), (Gx, Gy, Gz, Gt) = (n // g for n, g in zip(L, G)), G
    V, parts = lx * ly * lz * lt, a.reshape(L[::-1] + (count, -1))
    out = np.empty((Gx * Gy * Gz * Gt,) + ((count, V) if code in ("qdp", "quda") else (V, count)) + parts.shape[-1:], a.dtype)
    for T, Z, Y, X in itertools.product(*map(range, L[::-1])):
        (mx, x), (my, y), (mz, z), (mt, t) = divmod(X, lx), divmod(Y, ly), divmod(Z, lz), divmod(T, lt)
        node = {"x": mx + Gx * (my + Gy * (mz + Gz * mt)), "t": mt + Gt * (mz + Gz * (my + Gy * mx)), "z": mz + Gz * (my + Gy * (mx + Gx * mt))}[nodes]
        i, j, site = x + lx * (y + ly * (z + lz * t)), z + lz * (y + ly * (x + lx * t)), parts[T, Z, Y, X]
        e = (X + Y + Z + T) % 2 * V // 2 + i // 2
        if code == "lex": out[node, i] = site
        elif code == "milc": out[node, e] = site
        elif code == "tmlqcd": out[node, j] = site[[3, 0, 1, 2]] if count == 4 else site
        else: out[node, :, e] = site
    return out
`

func layoutScript(t *testing.T, program string) {
	t.Helper()
	t.Parallel()
	run(t, workDir(t), python(t), "-c", layoutPrelude+program)
}

func TestLayoutsFillEachCodesArrays(t *testing.T) {
	layoutScript(t, `
G = (2, 3, 1, 4)
for flags, code, nodes, dtype in [
    ("--layout milc", "milc", "x", "c16"), ("--layout Chroma", "qdp", "x", "c16"), ("--layout pyquda --float 32", "quda", "t", "c8"),
    ("--layout tmlqcd", "tmlqcd", "z", "c16"), ("--node-order t", "lex", "t", "c16"), ("--layout quda --node-order x", "quda", "x", "c16"),
]:
    flags += " --grid 2,3,1,4"
    sh("qiofs mount f m " + flags)
    for n, (a, count) in enumerate(FIELDS):
        want, info = memory(a, count, code, G, nodes).astype(dtype), json.load(open("m/info.json"))["records"][n]
        array = np.load(f"m/npy/{n:04}.npy")
        assert Path(f"m/records/{n:04}/payload").read_bytes() == array.tobytes() == want.tobytes(), (flags, n)
        assert (tuple(info["shape"]), info["dtype"], info["size"]) == (array.shape, array.dtype.name, array.nbytes), (flags, info)
    assert sh("qiofs cat f records/0002/payload --node 7 " + flags) == want[7].tobytes(), flags
    assert sh("qiofs binx --dims 4,9,6,12 --type gauge " + flags) == Path("m/records/0000/binx.xml").read_bytes(), flags
    sh("qiofs unmount m")

want = memory(gauge, 4, "quda", G, "t").astype("c8").tobytes()
sh("mkdir ensemble; cp f ensemble; qiofs mount ensemble m -o ro,layout=qdp,node_order=t,float=32,grid=2,3,1,4")
assert Path("m/f/records/0000/payload").read_bytes() == want
sh("qiofs bake f 0 baked --layout quda --float 32 --grid 2,3,1,4")
assert Path("baked").read_bytes().endswith(want)
`)
}

func TestLayoutsAreCopiedBetweenAnyViews(t *testing.T) {
	layoutScript(t, `
views = ["", "--layout quda --grid 2,3,1,4", "--layout tmlqcd --grid 1,3,2,4 --byte-order big", "--layout qdp --grid 4,3,2,4",
    "--node-order t --grid 2,1,3,4", "--layout quda --float 32", "--layout milc --float 64", ""]
source, want = "f", [a for a, _ in FIELDS]
for n, (before, after) in enumerate(zip(views, views[1:])):
    sh(f"qiofs mount {source} m {before}; qiofs mount --create --dims 4,9,6,12 copy{n} out {after}")
    sh("cp -r m/records/0000 m/records/0001 m/records/0002 out/records; qiofs unmount out; qiofs unmount m")
    source = f"copy{n}"
    sh("qiofs verify " + source)
    if "--float" in before: want = [a.astype("c8" if "32" in before else "c16") for a in want]
    for r, a in enumerate(want):
        assert sh(f"qiofs cat {source} records/{r:04}/payload") == a.tobytes(), (before, after, r)
for r in range(3):
    assert sh(f"qiofs cat f records/{r:04}/binx.xml") == sh(f"qiofs cat {source} records/{r:04}/binx.xml")
`)
}

func TestLayoutOfPyQUDAIsSavedBack(t *testing.T) {
	layoutScript(t, `
sh("qiofs mount f m --rw --layout pyquda")
arrays = [np.load(f"m/npy/{n:04}.npy") for n in range(3)]
assert [a.shape for a in arrays] == [(4, 2, 12, 6, 9, 2, 3, 3), (2, 12, 6, 9, 2, 4, 3), (3, 2, 12, 6, 9, 2, 3)]
for n, a in enumerate(arrays): np.save(f"m/npy/new{n}.npy", a)
sh("qiofs unmount m")
for n, name in itertools.product(range(3), ["payload", "binx.xml"]):
    assert sh(f"qiofs cat f records/{n:04}/{name}") == sh(f"qiofs cat f records/{n + 3:04}/{name}"), (n, name)
`)
}

func TestLayoutsThatCannotBeHadAreNamed(t *testing.T) {
	layoutScript(t, `
sh("qiofs mount --create --dims 2,2,4,2,6 five m")
np.save("m/npy/a.npy", np.full((6, 2, 4, 2, 2), 1e300))
sh("qiofs unmount m; qiofs mount five m --layout tmlqcd")
for name in ["status", "info.json"]:
    text = Path("m", name).read_text()
    assert "layout tmlqcd" in text and "5 dimensions" in text, text
assert run("cat m/records/0000/payload").returncode != 0
refused("qiofs cat five records/0000/payload --layout tmlqcd", "5 dimensions")
refused("qiofs cat five records/0000/payload --float 32", "too large for 32 bits")
sh("qiofs mount five narrow --float 32")
refused("exec 3<narrow/npy/0000.npy", "Input/output error")
sh("qiofs unmount narrow")
refused("qiofs cat f records/0000/payload --layout qdp --order lex", "contradicts")
refused("qiofs cat f records/0000/payload --layout cps", "expected milc or")

damaged = bytearray(Path("f").read_bytes())
damaged[10007] ^= 1  # too small a change for 32 bits to show
Path("damaged").write_bytes(damaged)
refused("qiofs cat damaged records/0000/payload --layout quda --float 32", "wrong checksum")
`)
}

// Grid wrote both files from one field, one of them with two rows of each link.
func TestLayoutsShowReducedLinksWhole(t *testing.T) {
	t.Parallel()
	reduced, full := shared(t, "samples/gauge/made-grid-nc3-reduced64.ildg"), shared(t, "samples/gauge/made-grid-nc3-full32.ildg")
	run(t, workDir(t), python(t), "-c", `
import subprocess, sys, numpy as np
def sh(line): subprocess.run(["bash", "-ec", line, *sys.argv[1:]], check=True)
sh('qiofs mount "$0" plain; qiofs mount "$0" m --layout quda; qiofs mount "$1" full --layout quda --float 64')
stored, whole, full = (np.load(m + "/npy/0000.npy") for m in ["plain", "m", "full"])
assert stored.shape[-2:] == (2, 3) and whole.shape == full.shape and whole.dtype == full.dtype
assert abs(np.linalg.det(whole) - 1).max() < 1e-6 and abs(whole - full).max() < 1e-6
dims = ",".join(map(str, stored.shape[3::-1]))
sh(f"qiofs mount --create --ildg --dims {dims} copy out; cp -r m/records/0000 out/records; qiofs unmount out; qiofs mount copy out --layout quda")
assert (np.load("out/npy/0000.npy") == whole).all()
`, reduced, full)
}

func TestLayoutOfAHalfRecordFollowsTheGrid(t *testing.T) {
	t.Parallel()
	file, dir := shared(t, "samples/grid/grid-odd-sites.scidac"), t.TempDir()
	cat := func(flags string) string {
		return run(t, dir, qiofs, append([]string{"cat", file, "records/0000/payload"}, strings.Fields(flags)...)...)
	}
	stored := cat("")
	if cat("--grid 1,2,1,1 --order even-odd") != stored {
		t.Error("with neither layout nor node order, the grid moved a half record's sites")
	}
	split := cat("--grid 1,2,1,1 --layout milc")
	if split == stored || split != cat("--grid 1,2,1,1 --node 0")+cat("--grid 1,2,1,1 --node 1") {
		t.Error("the nodes' slices are not the payload on their grid")
	}
	if cat("--grid 1,1,1,2 --node 1") != stored[len(stored)/2:] {
		t.Error("the later half of time is not the second half of the record")
	}
	commandMustFail(t, dir, 1, "cat "+file+" records/0000/payload --grid 4,1,1,1 --node 0", "even extent in x")
}
