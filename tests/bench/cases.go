package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

const (
	evenOdd = "--order even-odd --grid 1,2,2,2"
	payload = "mnt/records/0000/payload"
)

type benchCase struct {
	name, target string
	measure      func() []string
}

func (b *bench) dd(path, blockSize string) trial {
	return b.timed("dd if=%s of=/dev/null bs=%s status=none", path, blockSize)
}

// with makes an input before a trial's clock starts.
func (b *bench) with(input string, inner trial) trial {
	return func() time.Duration { b.input(input); return inner() }
}

func (b *bench) cases() []benchCase {
	read := func(file, view string) trial { return b.mounted(file, view, b.dd(payload, "1M")) }
	plain := func(file string) trial { return b.with(file, b.dd(file, "1M")) }
	cold := func(inner trial) trial {
		return func() time.Duration {
			b.sh("dd if=%s iflag=nocache count=0 status=none", b.input("gauge"))
			return inner()
		}
	}
	eight := func(path string) trial {
		return b.timed("for i in {0..7}; do dd if=%s of=/dev/null bs=1M skip=$((i*144)) count=144 status=none & done; wait", path)
	}
	slice := func(file string, t int) trial {
		return b.mounted(file, "", b.timed("dd if=%s of=/dev/null bs=1M skip=%d count=18 status=none", payload, t*18))
	}
	smallCached := b.mounted("gauge", evenOdd+" --page-cache", b.dd(payload, "4k"))
	g, v := gauge.Size(), vector.Size()
	return []benchCase{
		{"gauge, lex", "0.25", speeds(g, read("gauge", ""), "dd", plain("gauge"))},
		{"gauge, even-odd", "0.25", speeds(g, read("gauge", evenOdd), "dd", plain("gauge"))},
		{"gauge, even-odd, against FUSE's limit", "about 0.7", speeds(g, read("gauge", evenOdd), "idle server", b.onIdleServer(b.dd("idle/direct", "1M")))},
		{"vector, even-odd", "0.18", speeds(v, read("vector", "--order even-odd"), "dd", plain("vector"))},
		{"gauge from 16 volumes", "0.5", speeds(g, read("gauge-set", evenOdd), "single file", read("gauge", evenOdd))},
		{"vector from 16 volumes", "0.5", speeds(v, read("vector-set", evenOdd), "single file", read("vector", evenOdd))},
		{"gauge from chunked DIME", "0.5", speeds(g, read("gauge.dime", evenOdd), "LIME", read("gauge", evenOdd))},
		{"vector from chunked DIME", "0.5", speeds(v, read("vector.dime", evenOdd), "LIME", read("vector", evenOdd))},
		{"np.fromfile of gauge", "over 1", speeds(g, b.mounted("gauge", "--order even-odd", b.numpy(numpyMount)), "NumPy alone", b.numpy(numpyAlone))},
		{"4 KiB reads", "0.25", speeds(g, b.mounted("gauge", evenOdd, b.dd(payload, "4k")), "1 MiB reads", read("gauge", evenOdd))},
		{"4 KiB reads, against FUSE's limit", "", speeds(g, b.mounted("gauge", evenOdd, b.dd(payload, "4k")), "idle server", b.onIdleServer(b.dd("idle/direct", "4k")))},
		{"4 KiB reads, --page-cache", "0.25", speeds(g, smallCached, "1 MiB reads without", read("gauge", evenOdd))},
		{"4 KiB reads, --page-cache, against FUSE's limit", "", speeds(g, smallCached, "idle server", b.onIdleServer(b.dd("idle/cached", "4k")))},
		{"one time slice of 64", "", times(slice("gauge", 40), "all 64", read("gauge", ""))},
		{"one time slice of 64, against a small file", "about 1", times(slice("gauge", 40), "one of 4", slice("gauge-short", 2))},
		{"verify gauge", "0.7", speeds(g, b.with("gauge", b.timed("qiofs verify gauge")), "dd", plain("gauge"))},
		{"verify vector", "0.7", speeds(v, b.with("vector", b.timed("qiofs verify vector")), "dd", plain("vector"))},
		{"cat gauge, even-odd", "0.4", speeds(g, b.with("gauge", b.timed("qiofs cat gauge records/0000/payload %s >/dev/null", evenOdd)), "dd", plain("gauge"))},
		{"copy gauge in, even-odd", "0.5", speeds(g, b.with("gauge-folder", b.writing(gauge.Extents.String(), b.timed("cp -r gauge-folder mnt/records/new"))),
			"dd conv=fsync", b.removing(b.timed("dd if=gauge-folder/payload of=new bs=1M conv=fsync status=none")))},
		{"mount and list 100,000 records", "at most 12", times(b.list("100k"), "10,000", b.list("10k"))},
		{"append 10,000 small records", "at most 12", times(b.appendSmall(10_000), "1,000", b.appendSmall(1_000))},
		{"gauge, even-odd, 8 readers", "", speeds(g, b.mounted("gauge", evenOdd, eight(payload)), "8 dd", eight("gauge"))},
		{"gauge, even-odd, cold cache", "", speeds(g, cold(read("gauge", evenOdd)), "dd", cold(plain("gauge")))},
		{"memory: write and read 1.2 GB", "under 128 MiB", b.memory("32,32,32,64", g)},
		{"memory: write and read 12 GB", "under 128 MiB", b.memory("48,48,48,192", 48*48*48*192*576)},
	}
}

// Both scripts print their own time, without Python's start or the table of ranks.
const (
	numpyMount = `
start = time.perf_counter()
field = np.fromfile("` + payload + `", "f8")`
	numpyAlone = `
parity = np.indices((64, 32, 32, 32)).sum(0).ravel() % 2
ranks = np.argsort(parity, kind="stable")
with open("gauge", "rb") as f:
    offset = f.read(4096).index(b"scidac-binary-data") + 128
start = time.perf_counter()
field = np.fromfile("gauge", "f8", 72 * len(ranks), offset=offset).byteswap(inplace=True).reshape(-1, 72).take(ranks, 0)`
)

func (b *bench) numpy(script string) trial {
	return func() time.Duration {
		output, _ := b.sh("%s -c 'import time, numpy as np%s\nprint(time.perf_counter() - start)'", *python, script)
		took, err := time.ParseDuration(output + "s")
		check(err)
		return took
	}
}

// removing deletes what a trial wrote, and lets the disk come to rest.
func (b *bench) removing(inner trial) trial {
	return func() time.Duration {
		defer b.sh("rm new; sync")
		return inner()
	}
}

func (b *bench) writing(dims string, inner trial) trial {
	return b.removing(b.mounted("new", "--create --dims "+dims, inner))
}

func (b *bench) list(file string) trial {
	return func() time.Duration {
		b.input(file)
		defer b.sh("qiofs unmount mnt")
		return b.timed("qiofs mount %s mnt; ls mnt/records >/dev/null", file)()
	}
}

func (b *bench) appendSmall(count int) trial {
	return b.writing(small.Extents.String(), func() time.Duration {
		binx, _ := b.sh("qiofs binx --dims %s --type real --precision 32", small.Extents)
		start := time.Now()
		for n := range count {
			dir := b.path(fmt.Sprint("mnt/records/", n))
			check(os.Mkdir(dir, 0o755))
			check(os.WriteFile(dir+"/binx.xml", []byte(binx), 0o644))
			check(os.WriteFile(dir+"/payload", make([]byte, small.Size()), 0o644))
			check(os.WriteFile(dir+"/record.xml", []byte("<n/>"), 0o644))
		}
		return time.Since(start)
	})
}

var anonymousMemory = regexp.MustCompile(`RssAnon:\s*(\d+) kB`)

// memory samples the server's anonymous memory while a gauge field is written in even-odd order and read back.
func (b *bench) memory(dims string, size int64) func() []string {
	return func() []string {
		var peak int
		b.writing(dims, func() time.Duration {
			var server struct{ PID int }
			control, _ := b.sh("cat mnt/.qiofs")
			check(json.Unmarshal([]byte(control), &server))
			stop := make(chan struct{})
			defer func() { stop <- struct{}{} }()
			go func() {
				for tick := time.Tick(10 * time.Millisecond); ; {
					status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID))
					kibibytes, _ := strconv.Atoi(string(anonymousMemory.FindSubmatch(status)[1]))
					select {
					case <-stop:
						return
					case <-tick:
						peak = max(peak, kibibytes)
					}
				}
			}()
			return b.timed(`mkdir mnt/records/0000; cd mnt/records/0000; qiofs binx --dims %s %s >binx.xml; echo '<n/>' >record.xml
				dd if=/dev/zero of=payload bs=1M iflag=count_bytes count=%d status=none
				dd if=payload of=/dev/null bs=1M status=none; dd if=../../npy/0000.npy of=/dev/null bs=1M status=none`, dims, evenOdd, size)()
		})()
		return []string{fmt.Sprintf("%d MiB", peak>>10), "", ""}
	}
}
