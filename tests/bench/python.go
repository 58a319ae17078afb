package main

import (
	"fmt"
	"path/filepath"
)

// pythonRows are the cases of this clone's Python package.
func (b *bench) pythonRows() []row {
	dir, err := filepath.Abs("cmd/qiofs/python")
	check(err)
	size := b.gauge().Size()
	imported := fmt.Sprintf("sys.path.insert(0, %q)\nimport os, qiofs, resource, subprocess\n", dir)
	timed := func(setUp, work string) trial {
		return b.selfTimed(imported + setUp + "\nstart = time.perf_counter()\n" + work)
	}
	each := func(call string) trial { // the first call finds the program
		return b.printedByPython(imported + "import timeit\n" + call + "\nprint(timeit.timeit(lambda: " + call + ", number=20) / 20)")
	}
	const load = `u = qiofs.load("gauge")`
	fromFile := fmt.Sprintf(`u = np.fromfile("gauge", "f8", %d).byteswap(inplace=True)`, size/8)
	const toFile = `with open("new", "wb") as f: u.tofile(f); f.flush(); os.fsync(f.fileno())`
	// The child's anonymous memory is a few MiB, and its mapped pages are the page cache's.
	peak := b.printedByPython(imported + load + "\nprint(1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)")
	return []row{
		{name: "python: load", target: "0.8", lacks: needNumPy(),
			measure: b.speeds(size, timed("", load), "np.fromfile and a byte swap", timed("", fromFile))},
		{name: "python: load, peak memory", target: "at most 1.1", lacks: needNumPy(),
			measure: b.once(b.compare(gigabytes, peak, "the array", func() float64 { return float64(size) }))},
		{name: "python: load of a small file", inputs: []string{"small"}, target: "under 2", lacks: needNumPy(),
			measure: b.compare(milliseconds, each(`qiofs.load("small")`), "qiofs --version", each(`subprocess.run(["qiofs", "--version"], capture_output=True)`))},
		{name: "python: save", target: "0.7", lacks: needNumPy(),
			measure: b.speeds(size, b.removing(timed(load, `qiofs.save("new.ildg", u)`)), "tofile and fsync", b.removing(timed(load, toFile)))},
	}
}
