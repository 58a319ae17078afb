package main

import (
	"fmt"
)

const payload = "mnt/records/0000/payload"

// dd reads a whole file, 1 MiB at a time.
func (b *bench) dd(path string) trial {
	return b.timed("dd of=/dev/null bs=1M status=none if=" + path)
}

// readRows are the cases in which a program loads the gauge field.
func (b *bench) readRows() []row {
	size := b.gauge().Size()
	fread := func(path string) string { return fmt.Sprint("./fread ", path, " ", b.gaugeExtents.Volume()) }
	inC := func(name string, ours trial) row {
		return row{name: name, inputs: []string{"fread"}, target: "0.65", lacks: needCompiler(),
			measure: b.speeds(size, b.afterFreeing(ours), "the plain file", b.afterFreeing(b.timed(fread("gauge"))))}
	}
	throughMount := b.mounted("gauge", evenOdd, b.timed(fread(payload)))
	firstRead := func(input, flags string) trial { return b.mounted(input, evenOdd+flags, b.dd(payload)) }
	secondRead := b.mounted("gauge", evenOdd, func() float64 { b.dd(payload)(); return b.dd(payload)() })
	cold := func(inner trial) trial {
		return func() float64 {
			b.sh("dd if=gauge iflag=nocache count=0 status=none")
			return inner()
		}
	}
	return []row{
		inC("read: C, an fread a site, through a mount", throughMount),
		inC("read: the same from cat, through a pipe", b.timed(catScript("qiofs", "gauge", evenOdd)+" | "+fread("/dev/stdin"))),
		{name: "read: np.fromfile through a mount", lacks: needNumPy(),
			measure: b.speeds(size, b.mounted("gauge", "--order even-odd", b.selfTimed(numpyMount)), "NumPy alone", b.numpyAlone())},
		{name: "read: dd through a mount with --direct", measure: b.speeds(size, firstRead("gauge", " --direct"), "without it", firstRead("gauge", ""))},
		{name: "read: dd through a mount, a second time", measure: b.speeds(size, secondRead, "the plain file", b.dd("gauge"))},
		{name: "read: dd through a mount, from the disk", measure: b.speeds(size, cold(firstRead("gauge", "")), "the plain file", cold(b.dd("gauge")))},
		{name: "read: dd through a mount of 16 volumes", inputs: []string{"set"},
			measure: b.speeds(size, firstRead("set", ""), "a single file", firstRead("gauge", ""))},
	}
}

// afterFreeing fills and frees memory for a reader's array and its page cache. A virtual machine
// gives memory that lies free back to its host, and is slow to get it again. Without this the
// plain file, which needs half as much, would always find what the trial before it had freed.
func (b *bench) afterFreeing(inner trial) trial {
	return func() float64 {
		b.sh("dd if=gauge of=new bs=1M status=none; ./fread gauge " + fmt.Sprint(b.gaugeExtents.Volume()) + "; rm new")
		return inner()
	}
}

const numpyMount = `start = time.perf_counter()
field = np.fromfile("` + payload + `", "f8")`

// numpyAlone puts the file's sites in even-odd order with no checksum. Its table of sites is not timed.
func (b *bench) numpyAlone() trial {
	return b.selfTimed(fmt.Sprintf(`parity = np.indices((%s)[::-1]).sum(0).ravel() %% 2
ranks = np.argsort(parity, kind="stable")
with open("gauge", "rb") as f:
    offset = f.read(4096).index(b"scidac-binary-data") + 128
start = time.perf_counter()
field = np.fromfile("gauge", "f8", 72 * len(ranks), offset=offset).byteswap(inplace=True).reshape(-1, 72).take(ranks, 0)`, b.gaugeExtents))
}
