package main

import (
	"cmp"
	"fmt"
	"path/filepath"
)

func catScript(program, input, flags string) string {
	return fmt.Sprintf("%s cat %s records/0000/payload %s", program, input, flags)
}

func (b *bench) cat(input, flags string) trial {
	return b.timed(catScript("qiofs", input, flags) + " >/dev/null")
}

// commandRows are the cases that read with no mount.
func (b *bench) commandRows() []row {
	size, vectorsSize, vectors := b.gauge().Size(), b.vectors().Size(), []string{"vectors"}
	save := func(name, flags string) row {
		return row{name: "cat: -o FILE, " + name, target: "0.8",
			measure: b.speeds(size, b.removing(b.timed(catScript("qiofs", "gauge", flags+" -o new"))), "dd conv=fsync", b.ddToDisk())}
	}
	sixteenth := catScript("qiofs", "gauge", "--order even-odd --grid 1,2,2,4 --node 5 >/dev/null")
	withProof := func() float64 { b.sh(sixteenth); return stopwatch(func() { b.sh(sixteenth) })() }
	// With 2 GB of address space the file is not mapped, so the kernel counts what is read of it.
	bytesRead := b.printed("prlimit --as=2147483648 " + catScript("qiofs", "vectors", "--layout quda") + " >/dev/null; sed -n 's/^rchar: //p' /proc/$$/io")
	return []row{
		{name: "cat: even-odd", measure: b.speeds(size, b.cat("gauge", evenOdd), "dd", b.dd("gauge"))},
		{name: "cat: links in --layout quda", measure: b.speeds(size, b.cat("gauge", "--layout quda"), "--layout milc", b.cat("gauge", "--layout milc"))},
		{name: "cat: a sixteenth, with its proof saved", target: "at most 0.15", measure: b.compare(seconds, withProof, "the whole", b.cat("gauge", evenOdd))},
		save("even-odd", evenOdd),
		save("--layout quda", "--layout quda"),
		{name: "cat: 256 vectors in --layout quda", inputs: vectors, target: "0.5",
			measure: b.speeds(vectorsSize, b.cat("vectors", "--layout quda"), "--layout milc", b.cat("vectors", "--layout milc"))},
		{name: "cat: bytes read for them, if they do not fit in memory", inputs: vectors, target: "at most 6", lacks: needUnmapped(vectorsSize),
			measure: b.once(b.compare(gigabytes, bytesRead, "the file", func() float64 { return float64(vectorsSize) }))},
		{name: "verify: by a SciDAC checksum", measure: b.speeds(size, b.timed("qiofs verify gauge"), "dd", b.dd("gauge"))},
		{name: "verify: by openQCD's plaquette", inputs: []string{"openqcd"}, target: "0.25",
			measure: b.speeds(size, b.timed("qiofs verify openqcd"), "dd", b.dd("openqcd"))},
		{name: "stats: a gauge field", inputs: []string{"eighth"}, target: "25", lacks: cmp.Or(needNumPy(), needGaugeref()),
			measure: b.compare(gigabytesPerSecond, rate(size, b.timed("qiofs stats gauge")), "gaugeref.py", rate(size/8, b.numpyStats()))},
	}
}

// numpyStats times the three measurements of gaugeref.py, without its reading of the file.
// It has an eighth of the field, as it needs many times the field's size in memory.
func (b *bench) numpyStats() trial {
	script, err := filepath.Abs(*gaugeref)
	check(err)
	return b.selfTimed(fmt.Sprintf(`sys.path.insert(0, %q)
import gaugeref
u, _ = gaugeref.read("eighth")
start = time.perf_counter()
gaugeref.plaquette(u), gaugeref.link_trace(u), gaugeref.unitarity(u)`, filepath.Dir(script)))
}
