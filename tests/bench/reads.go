package main

import "fmt"

const payload = "mnt/records/0000/payload"

// dd reads a whole file, 1 MiB at a time.
func (b *bench) dd(path string) trial {
	return b.timed("dd of=/dev/null bs=1M status=none if=" + path)
}

// plain reads an input itself, with no qiofs.
func (b *bench) plain(input string) trial { return b.with(input, b.dd(input)) }

// firstRead reads an input's payload through a fresh mount.
func (b *bench) firstRead(input, flags string) trial { return b.mounted(input, flags, b.dd(payload)) }

// ddRange is a script that reads part of a file. The shell works out the offset.
func ddRange(path, offset string, bytes int64) string {
	return fmt.Sprintf("dd if=%s of=/dev/null bs=1M iflag=skip_bytes,count_bytes skip=$((%s)) count=%d status=none", path, offset, bytes)
}

// readRows are the cases that read through a mount.
func (b *bench) readRows() []row {
	g, v := b.gauge().Size(), b.vector().Size()
	gauge, vector, direct := b.firstRead("gauge", evenOdd), b.firstRead("vector", evenOdd), b.firstRead("gauge", evenOdd+" --direct")
	fread := func(path string) trial {
		return b.with("fread", b.timed(fmt.Sprint("fread ", path, " ", b.gaugeExtents.Volume())))
	}
	freadMount := b.mounted("gauge", evenOdd, fread(payload))
	secondRead := b.mounted("gauge", evenOdd, func() float64 { b.dd(payload)(); return b.dd(payload)() })
	eightReadAll := func(path string) trial { return b.together(8, ddRange(path, "0", g)) }
	eightShare := func(path string) trial { return b.together(8, ddRange(path, fmt.Sprint("i*", g/8), g/8)) }
	sliceBytes := g / int64(b.gaugeExtents[3])
	timeSlice := func(input string) trial {
		return b.mounted(input, "", b.timed(ddRange(payload, fmt.Sprint(sliceBytes), sliceBytes)))
	}
	cold := func(inner trial) trial {
		return b.with("gauge", func() float64 {
			b.sh("dd if=gauge iflag=nocache count=0 status=none")
			return inner()
		})
	}
	return []row{
		{name: "read: fread of 576 bytes", lacks: needCompiler(), measure: b.speeds(g, freadMount, "the plain file", fread("gauge"))},
		{name: "read: 1 MiB at a time", measure: b.speeds(g, gauge, "--direct", direct)},
		{name: "read: --direct", measure: b.speeds(g, direct, "dd", b.plain("gauge"))},
		{name: "read: --direct, against FUSE's limit", measure: b.speeds(g, direct, "idle server", b.onIdleServer(b.dd("idle/direct")))},
		{name: "read: page cache, against FUSE's limit", measure: b.speeds(g, gauge, "idle server", b.onIdleServer(b.dd("idle/cached")))},
		{name: "read: a second time", measure: b.speeds(g, secondRead, "dd", b.plain("gauge"))},
		{name: "read: 8 readers, each all", measure: b.speeds(8*g, b.mounted("gauge", evenOdd, eightReadAll(payload)), "8 dd", eightReadAll("gauge"))},
		{name: "read: 8 readers, each an eighth", measure: b.speeds(g, b.mounted("gauge", evenOdd, eightShare(payload)), "8 dd", eightShare("gauge"))},
		{name: "read: lex order", measure: b.speeds(g, b.firstRead("gauge", ""), "dd", b.plain("gauge"))},
		{name: "read: vector", measure: b.speeds(v, vector, "dd", b.plain("vector"))},
		{name: "read: 16 volumes", measure: b.speeds(g, b.firstRead("gauge.set", evenOdd), "single file", gauge)},
		{name: "read: vector, 16 volumes", measure: b.speeds(v, b.firstRead("vector.set", evenOdd), "single file", vector)},
		{name: "read: chunked DIME", measure: b.speeds(g, b.firstRead("gauge.dime", evenOdd), "LIME", gauge)},
		{name: "read: np.fromfile", lacks: needNumPy(), measure: b.speeds(g, b.mounted("gauge", "--order even-odd", b.selfTimed(numpyMount)), "NumPy alone", b.numpyAlone())},
		{name: "read: one time slice", measure: b.compare(seconds, timeSlice("gauge"), "of a file of 4", timeSlice(counted("slices", 4)))},
		{name: "read: from the disk", measure: b.speeds(g, cold(gauge), "dd", cold(b.plain("gauge")))},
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
