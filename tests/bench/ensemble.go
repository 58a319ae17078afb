package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
)

// ensembleRows show that time and memory are linear: ten times the files may cost ten times as much.
func (b *bench) ensembleRows() (rows []row) {
	many, few := b.smallRecords, b.smallRecords/10
	for _, form := range []struct{ name, ending string }{{"loose", ""}, {"in a tar", ".tar"}, {"in a tar.gz", ".tgz"}} {
		add := func(what string, spell unit, of func(script string) trial) {
			stats := func(count int) trial { return of(fmt.Sprintf("exec qiofs stats chains/%d%s", count, form.ending)) }
			rows = append(rows, row{
				name: fmt.Sprintf("ensemble: %s for stats of %s tiny files, %s", what, comma(many), form.name), inputs: []string{"chains"}, target: "about 10 or less",
				measure: b.once(b.compare(spell, stats(many), comma(few)+" files", stats(few))),
			})
		}
		add("processor time", seconds, b.processorTime)
		add("memory", mebibytes, b.peakMemory)
	}
	return rows
}

func (b *bench) processorTime(script string) trial {
	return func() float64 {
		command := b.command(b.ctx, script)
		check(command.Run())
		return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}
}

func (b *bench) peakMemory(script string) trial {
	return func() (bytes float64) {
		command := b.command(b.ctx, script)
		check(command.Start())
		peak := watchMemory(command.Process.Pid)
		defer func() { bytes = peak() }()
		check(command.Wait())
		return 0
	}
}

// writeChains makes two Markov chains of different 2^4 fields in NERSC's format, each also as archives.
func (b *bench) writeChains(dir string) {
	const header = "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE_3x3\nDIMENSION_1 = 2\nDIMENSION_2 = 2\nDIMENSION_3 = 2\nDIMENSION_4 = 2\n" +
		"CHECKSUM = %x\nSEQUENCE_NUMBER = %d\nFLOATING_POINT = IEEE64BIG\nEND_HEADER\n%s"
	random := rand.New(rand.NewPCG(3, 4))
	for _, count := range []int{b.smallRecords / 10, b.smallRecords} {
		check(os.MkdirAll(b.path(fmt.Sprint(dir, "/", count)), 0o700))
		for n := 1; n <= count; n++ {
			var links []byte
			for range 16 * 4 {
				links, _ = binary.Append(links, binary.BigEndian, randomLink(random)) // an array of numbers cannot fail
			}
			var sum uint32
			for at := 0; at < len(links); at += 4 {
				sum += binary.BigEndian.Uint32(links[at:])
			}
			check(os.WriteFile(b.path(fmt.Sprint(dir, "/", count, "/conf.", n)), fmt.Appendf(nil, header, sum, n, links), 0o600))
		}
		b.sh(fmt.Sprintf("cd %s; tar -cf %d.tar %[2]d; gzip -1 <%[2]d.tar >%[2]d.tgz", dir, count))
	}
}
