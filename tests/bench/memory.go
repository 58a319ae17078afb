package main

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/lattice"
)

// watchMemory samples a process's anonymous memory until peak is called.
// Mapped pages of files are left out, as they belong to the page cache.
func watchMemory(pid int) (peak func() float64) {
	stop, result := make(chan struct{}), make(chan float64)
	go func() {
		most := anonymousBytes(pid)
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-tick:
				most = max(most, anonymousBytes(pid))
			case <-stop:
				result <- max(most, anonymousBytes(pid))
				return
			}
		}
	}()
	return func() float64 { close(stop); return <-result }
}

// anonymousBytes is 0 for a process that has ended.
func anonymousBytes(pid int) float64 {
	var kibibytes float64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("RssAnon:"))
	_, _ = fmt.Sscan(string(rest), &kibibytes)
	return 1024 * kibibytes
}

// noteServerMemory ends the watch on a server, and remembers the hungriest case.
func (b *bench) noteServerMemory(peak func() float64) {
	if bytes := peak(); bytes > b.hungry.bytes {
		b.hungry.name, b.hungry.bytes = b.current, bytes
	}
}

// memoryRows come last, since the last of them sums up every mount before it.
func (b *bench) memoryRows() []row {
	ls := func(flags string) func(string, int) trial {
		return func(input string, count int) trial {
			return func() float64 { return b.memoryOf("qiofs ls "+flags+" "+input) / float64(count) }
		}
	}
	writeAndRead := func(larger, smaller lattice.Extents) row {
		size := func(extents lattice.Extents) string { return humanize.Bytes(uint64(gaugeField(extents).Size())) }
		return row{name: "memory: the server, to write and read " + size(larger), measure: b.compare(mebibytes, b.serverMemory(larger), size(smaller), b.serverMemory(smaller))}
	}
	huge := writeAndRead(b.withTime(10*b.gaugeExtents[3]), b.gaugeExtents)
	huge.huge = true
	rows := []row{
		b.tenfold("memory: ls, for each of %s empty records", bytesEach, "bare", b.bareRecords, ls("")),
		b.tenfold("memory: ls --json, for each of %s empty records", bytesEach, "bare", b.bareRecords, ls("--json")),
		b.tenfold("memory: ls, for each of %s small records", bytesEach, "records", b.listed, ls("")),
		writeAndRead(b.gaugeExtents, b.withTime(b.gaugeExtents[3]/8)),
		huge,
		{name: "memory: the server, at most in any case above", measure: func() []string {
			atRest := b.mounted("small", "", func() float64 { return anonymousBytes(b.serverPID()) })()
			return []string{fmt.Sprintf("%s (%s)", mebibytes(b.hungry.bytes), b.hungry.name), "at rest, " + mebibytes(atRest), fmt.Sprintf("%.2f", b.hungry.bytes/atRest)}
		}},
	}
	for i := range rows {
		rows[i].measure = b.once(rows[i].measure)
	}
	return rows
}

// once is for a figure that hardly varies and is slow to take. -rounds overrules it.
func (b *bench) once(measure measurement) measurement {
	return func() []string {
		defer func(usual int) { b.rounds = usual }(b.rounds)
		b.rounds = max(1, *rounds)
		return measure()
	}
}

// memoryOf returns the peak of a command.
func (b *bench) memoryOf(line string) float64 {
	command := b.command(b.ctx, "exec "+line)
	check(command.Start())
	peak := watchMemory(command.Process.Pid)
	err := command.Wait()
	bytes := peak()
	if command.ProcessState.ExitCode() != 3 { // a record with no data is listed, and counts as damage
		check(err)
	}
	return bytes
}

// serverMemory returns the server's peak while a gauge field is written in even-odd order and read back.
func (b *bench) serverMemory(extents lattice.Extents) trial {
	return b.writing("qiofs", extents, func() (bytes float64) {
		peak := watchMemory(b.serverPID())
		defer func() { bytes = peak() }()
		b.sh(fmt.Sprintf(`mkdir mnt/records/0000; cd mnt/records/0000; qiofs binx --dims %s %s >binx.xml; echo '<n/>' >record.xml
			dd if=/dev/zero of=payload bs=1M iflag=count_bytes count=%d status=none
			dd if=payload of=/dev/null bs=1M status=none; dd if=../../npy/0000.npy of=/dev/null bs=1M status=none`, extents, evenOdd, gaugeField(extents).Size()))
		return bytes
	})
}
