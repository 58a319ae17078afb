package main

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
)

func comma(n int) string { return humanize.Comma(int64(n)) }

// tenfold compares a count with its tenth.
func (b *bench) tenfold(name string, spell unit, kind string, count int, of func(input string, count int) trial) row {
	at := func(n int) trial { return b.with(counted(kind, n), of(counted(kind, n), n)) }
	return row{name: fmt.Sprintf(name, comma(count)), measure: b.compare(spell, at(count), comma(count/10), at(count/10))}
}

// scaleRows show how costs grow.
func (b *bench) scaleRows() []row {
	timed := func(format string) func(string, int) trial {
		return func(input string, _ int) trial { return b.timed(fmt.Sprintf(format, input)) }
	}
	// The clock includes the mounting, in which the server may do any amount of the work.
	mountAnd := func(script string) func(string, int) trial {
		return func(input string, _ int) trial {
			return func() float64 {
				start := time.Now()
				return b.mountedBy("qiofs", input, "", func() float64 { b.sh(script); return time.Since(start).Seconds() })()
			}
		}
	}
	// Of four records, each a quarter of the gauge field, a removal copies three.
	slices := b.gaugeExtents[3] / 4
	var removalTook float64
	copied := func(slices int) string { return humanize.Bytes(uint64(3 * gaugeField(b.withTime(slices)).Size())) }
	longestWait := b.waitDuringRemoval(slices, &removalTook)
	return []row{
		b.tenfold("scale: verify %s volume sets", seconds, "sets", b.sets, timed("qiofs verify %s")),
		b.tenfold("scale: mount and read %s volume sets", seconds, "sets", b.sets, mountAnd("cat mnt/*/records/0000/payload >/dev/null")),
		b.tenfold("scale: mount and list %s records", seconds, "records", b.listed, mountAnd("ls mnt/records >/dev/null")),
		{name: "scale: a reader's longest wait while a removal copies " + copied(slices),
			measure: b.compare(seconds, longestWait, "the removal", func() float64 { return removalTook })},
		{name: "scale: a reader's longest wait, against a smaller removal",
			measure: b.compare(seconds, longestWait, copied(slices/8), b.waitDuringRemoval(slices/8, new(float64)))},
	}
}

// waitDuringRemoval removes a record while a reader lists the records and opens another, over and over.
// It returns the reader's slowest turn, and leaves the time of the removal in took.
func (b *bench) waitDuringRemoval(slices int, took *float64) trial {
	input := counted("four-records", slices)
	removal := func() (longest float64) {
		start, done := time.Now(), make(chan error, 1)
		go func() { done <- b.command(b.ctx, "rm -r mnt/records/0000").Run() }()
		for turn := int64(0); len(done) == 0; turn++ {
			longest = max(longest, stopwatch(func() { b.peek(turn) })())
			time.Sleep(time.Millisecond)
		}
		*took = time.Since(start).Seconds()
		check(<-done)
		return longest
	}
	return b.with(input, b.removing(func() float64 {
		b.sh("cp " + input + " new; sync")
		return b.mountedBy("qiofs", "new", "--rw", removal)()
	}))
}

// peek lists the records, and reads a word of one. Each turn has another page, so that few are in the cache.
func (b *bench) peek(turn int64) {
	_, err := os.ReadDir(b.path("mnt/records"))
	check(err)
	file, err := os.Open(b.path("mnt/records/0002/payload"))
	check(err)
	defer file.Close()
	info, err := file.Stat()
	check(err)
	_, err = file.ReadAt(make([]byte, 8), turn*(257<<12)%(info.Size()/2))
	check(err)
}
