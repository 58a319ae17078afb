package main

import (
	"fmt"
	"os"

	"github.com/qiofs/qiofs/lattice"
)

// removing deletes the file or set "new" that a trial wrote, and lets the disk come to rest.
func (b *bench) removing(inner trial) trial {
	return func() float64 {
		defer b.tidy("rm -rf new new.* .new.*; sync")
		return inner()
	}
}

// writing runs a trial on the mount of a new file.
func (b *bench) writing(program string, extents lattice.Extents, inner trial) trial {
	return b.removing(b.mountedBy(program, "new", "--create --dims "+extents.String(), inner))
}

func (b *bench) copyIn(program string) trial {
	return b.with("folder", b.writing(program, b.gaugeExtents, b.timed("cp -r folder mnt/records/new")))
}

// writeRows are the cases that end with the data on disk.
func (b *bench) writeRows() []row {
	g := b.gauge().Size()
	write := func(script string) trial { return b.with("folder", b.removing(b.timed(script))) }
	dd := write("dd if=folder/payload of=new bs=1M conv=fsync status=none")
	put := fmt.Sprintf("qiofs put new --create --dims %s ", b.gaugeExtents)
	job := func(flags string) trial {
		return b.with("nodes", b.removing(b.together(4, put+"- --type gauge --job bench --node $i "+fourNodes+flags+" <nodes/$i")))
	}
	count := b.smallRecords
	folders := counted("folders", count)
	putSmall := b.with(folders, b.removing(b.timed(fmt.Sprintf("qiofs put new --create --dims %s %s/*", small.Extents, folders))))
	return []row{
		{name: "put: a folder", measure: b.speeds(g, write(put+"folder"), "dd conv=fsync", dd)},
		{name: "put: a pipe", measure: b.speeds(g, write("cat folder/payload | "+put+"- --type gauge "+evenOdd),
			"the pipe into dd", write("cat folder/payload | dd of=new bs=1M iflag=fullblock conv=fsync status=none"))},
		{name: "put: 4 processes", measure: b.speeds(g, job(""), "dd conv=fsync", dd)},
		{name: "put: 4 processes, a volume each", measure: b.speeds(g, job(" --volumes partfile"), "dd conv=fsync", dd)},
		{name: fmt.Sprintf("put: %s small records", comma(count)), measure: b.compare(recordsPerSecond, rate(int64(count), putSmall),
			comma(count/10)+" through a mount", rate(int64(count/10), b.appendSmall(count/10)))},
		{name: "copy in through a mount", measure: b.speeds(g, b.copyIn("qiofs"), "dd conv=fsync", dd)},
	}
}

// appendSmall copies small records into a mount, which commits each by itself.
func (b *bench) appendSmall(count int) trial {
	return b.with("small-folder", b.writing("qiofs", small.Extents, stopwatch(func() {
		for n := range count {
			check(b.ctx.Err())
			check(os.CopyFS(b.path(fmt.Sprint("mnt/records/r", n)), os.DirFS(b.path("small-folder"))))
		}
	})))
}
