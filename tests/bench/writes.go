package main

import (
	"fmt"
	"os"

	"github.com/qiofs/qiofs/lattice"
)

// removing deletes the file or set "new" that a trial wrote, and lets the disk come to rest.
// It first fills and frees some page cache, since a virtual machine is slow to hand out
// memory that has lain free, and that would otherwise decide which of two trials wins.
func (b *bench) removing(inner trial) trial {
	return func() float64 {
		b.sh("dd if=gauge of=new bs=1M status=none; rm new")
		defer b.tidy("rm -rf new new.* .new.*; sync")
		return inner()
	}
}

// writing runs a trial on the mount of a new file.
func (b *bench) writing(program string, extents lattice.Extents, inner trial) trial {
	return b.removing(b.mountedBy(program, "new", "--create --dims "+extents.String(), inner))
}

func (b *bench) ddToDisk() trial {
	return b.removing(b.timed("dd if=gauge of=new bs=1M conv=fsync status=none"))
}

func (b *bench) putScript(program string) string {
	return fmt.Sprintf("%s put new --create --dims %s ", program, b.gaugeExtents)
}

func (b *bench) putFolder(program string) trial {
	return b.removing(b.timed(b.putScript(program) + "folder"))
}

func (b *bench) copyIn(program string) trial {
	return b.writing(program, b.gaugeExtents, b.timed("cp -r folder mnt/records/new"))
}

// writeRows are the cases that end with the data on disk.
func (b *bench) writeRows() []row {
	againstDD := func(name, input, target string, ours trial) row {
		return row{name: name, inputs: []string{input}, target: target, measure: b.speeds(b.gauge().Size(), ours, "dd conv=fsync", b.ddToDisk())}
	}
	put := b.putScript("qiofs")
	job := func(flags string) trial {
		return b.removing(b.together(4, put+"- --type gauge --job bench --node $i "+fourNodes+flags+" <nodes/$i"))
	}
	count := b.smallRecords
	putSmall := b.removing(b.timed(fmt.Sprintf("qiofs put new --create --dims %s folders/*", small.Extents)))
	return []row{
		againstDD("write: put of a folder", "folder", "", b.putFolder("qiofs")),
		againstDD("write: put from a pipe", "folder", "", b.removing(b.timed("cat folder/payload | "+put+"- --type gauge "+evenOdd))),
		againstDD("write: copy in through a mount", "folder", "0.6", b.copyIn("qiofs")),
		againstDD("write: a job of 4 processes, to a single file", "nodes", "0.4", job("")),
		againstDD("write: a job of 4 processes, to volumes", "nodes", "0.7", job(" --volumes partfile")),
		{name: fmt.Sprintf("write: put of %s small records", comma(count)), inputs: []string{"folders"},
			measure: b.compare(recordsPerSecond, rate(int64(count), putSmall), "through a mount", rate(int64(count/50), b.appendSmall(count/50)))},
	}
}

// appendSmall copies small records into a mount, which commits each by itself.
func (b *bench) appendSmall(count int) trial {
	return b.writing("qiofs", small.Extents, stopwatch(func() {
		for n := range count {
			check(b.ctx.Err())
			check(os.CopyFS(b.path(fmt.Sprint("mnt/records/r", n)), os.DirFS(b.path("folders/000000"))))
		}
	}))
}
