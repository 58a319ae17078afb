package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"time"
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
	peak := func(input, flags string, work trial) trial {
		return b.mounted(input, flags, func() (bytes float64) {
			peak := watchMemory(b.serverPID())
			defer func() { bytes = peak() }()
			return work()
		})
	}
	atRest := peak("gauge", "", func() float64 { return 0 })
	memory := func(of trial) measurement { return b.once(b.compare(mebibytes, of, "at rest", atRest)) }
	const target = "under 128 MiB"
	return []row{
		{name: "memory: the server, with 16 readers of stats/0000.json", target: target,
			measure: memory(peak("gauge", "", b.together(16, "cat mnt/stats/0000.json")))},
		{name: "memory: the server, listing " + comma(b.listed) + " records", inputs: []string{"records"}, target: target,
			measure: memory(peak("records", "", b.timed("ls -l mnt/records >/dev/null")))},
		{name: "memory: the server, at most in any case", target: target, measure: func() []string {
			log.Printf("the server needed most memory in %q", b.hungry.name)
			return memory(func() float64 { return b.hungry.bytes })()
		}},
	}
}

// once is for a figure that hardly varies and is slow to take. -rounds overrules it.
func (b *bench) once(measure measurement) measurement {
	return func() []string {
		defer func(usual int) { b.rounds = usual }(b.rounds)
		b.rounds = max(1, *rounds)
		return measure()
	}
}
