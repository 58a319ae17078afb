package main

import (
	"cmp"
	"fmt"
	"path/filepath"
)

func (b *bench) cat(program, input, view string) trial {
	return b.with(input, b.timed(fmt.Sprintf("%s cat %s records/0000/payload %s >/dev/null", program, input, view)))
}

func (b *bench) verify(program, input string) trial {
	return b.with(input, b.timed(program+" verify "+input))
}

// commandRows are the cases that read with no mount.
func (b *bench) commandRows() []row {
	g := b.gauge().Size()
	fromLIME := b.cat("qiofs", "gauge", evenOdd)
	// A speed counts the larger of the bytes stored and the bytes shown.
	cat := func(name string, bytes int64, input, view string) row {
		return row{name: "cat: " + name, measure: b.compare(gigabytesPerSecond, rate(bytes, b.cat("qiofs", input, view)), "even-odd from LIME", rate(g, fromLIME))}
	}
	verify := func(name string, bytes int64, input string) row {
		return row{name: "verify: " + name, measure: b.speeds(bytes, b.verify("qiofs", input), "dd", b.plain(input))}
	}
	rows := []row{{name: "cat: even-odd", measure: b.speeds(g, fromLIME, "dd", b.plain("gauge"))}}
	for _, layout := range []string{"milc", "qdp", "quda", "tmlqcd"} {
		rows = append(rows, cat("--layout "+layout, g, "gauge", "--grid 1,2,2,2 --layout "+layout))
	}
	stats := b.with("gauge.nersc", b.timed("qiofs stats gauge"))
	return append(rows,
		cat("--float 32", g, "gauge", evenOdd+" --float 32"),
		cat("NERSC with 2 rows", g, "gauge.nersc", evenOdd),
		cat("MILC", g/2, "gauge.milc", evenOdd),
		cat("openQCD", g, "gauge.openqcd", evenOdd),
		verify("LIME", g, "gauge"),
		verify("vector", b.vector().Size(), "vector"),
		verify("NERSC with 2 rows", g/3*2, "gauge.nersc"),
		verify("MILC", g/2, "gauge.milc"),
		verify("openQCD", g, "gauge.openqcd"),
		row{name: "stats: gauge", lacks: cmp.Or(needNumPy(), needGaugeref()), measure: b.speeds(g, stats, "gaugeref.py", b.numpyStats())},
	)
}

// numpyStats times the three measurements of gaugeref.py, without its reading of the file.
func (b *bench) numpyStats() trial {
	script, err := filepath.Abs(*gaugeref)
	check(err)
	return b.selfTimed(fmt.Sprintf(`sys.path.insert(0, %q)
import gaugeref
u, _ = gaugeref.read("gauge.nersc")
start = time.perf_counter()
gaugeref.plaquette(u), gaugeref.link_trace(u), gaugeref.unitarity(u)`, filepath.Dir(script)))
}

// earlierRows set this clone beside another build, to show that a change made nothing slower.
func (b *bench) earlierRows() []row {
	g := b.gauge().Size()
	against := func(name string, of func(program string) trial) row {
		return row{name: "earlier: " + name, lacks: needEarlier(), measure: b.speeds(g, of("qiofs"), "earlier", of("earlier"))}
	}
	return []row{
		against("read, --direct", func(program string) trial {
			return b.with("gauge", func() float64 {
				// Release 1 has no such flag, and serves direct I/O anyway.
				direct := b.sh(program + " mount --help | sed -n 's/^ *\\(--direct\\) .*/\\1/p'")
				return b.mountedBy(program, "gauge", evenOdd+" "+direct, b.dd(payload))()
			})
		}),
		against("verify", func(program string) trial { return b.verify(program, "gauge") }),
		against("cat", func(program string) trial { return b.cat(program, "gauge", evenOdd) }),
		against("copy in", b.copyIn),
	}
}
