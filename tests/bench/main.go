// Command bench measures qiofs beside its baselines, and prints a table.
//
//	go run ./tests/bench [-dir DIR] [-rounds N] [-only REGEXP]
//
// It needs dd, FUSE, Python with NumPy, 8 GB of free memory and 32 GB in DIR.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	parent = flag.String("dir", os.TempDir(), "where to make the inputs; not a tmpfs")
	rounds = flag.Int("rounds", 5, "runs of each case, of which the median counts")
	only   = flag.String("only", "", "run only the cases whose names match")
	python = flag.String("python", "/usr/bin/python3", "an interpreter that has NumPy")
	idle   = flag.String("serve-nothing", "", "(internal) be the idle server at this directory")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *idle != "" {
		serveNothing(*idle)
		return
	}
	wanted := regexp.MustCompile(*only)
	dir, err := os.MkdirTemp(*parent, "qiofs-bench-")
	check(err)
	defer os.RemoveAll(dir)
	b := &bench{dir: dir, made: map[string]bool{}}
	check(exec.Command("go", "build", "-o", b.path("qiofs"), "github.com/qiofs/qiofs/cmd/qiofs").Run())
	check(os.Setenv("PATH", dir+":"+os.Getenv("PATH")))
	fmt.Println("| case | qiofs | baseline | ratio | target |\n|---|---|---|---|---|")
	for _, c := range b.cases() {
		if wanted.MatchString(c.name) {
			fmt.Printf("| %s | %s | %s |\n", c.name, strings.Join(c.measure(), " | "), c.target)
		}
	}
}

// check panics, so that deferred calls unmount and clean up.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

type bench struct {
	dir  string
	made map[string]bool
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// sh returns a script's output, and the time it took.
func (b *bench) sh(format string, args ...any) (string, time.Duration) {
	command := exec.Command("bash", "-ec", fmt.Sprintf(format, args...))
	command.Dir, command.Stderr = b.dir, os.Stderr
	start := time.Now()
	output, err := command.Output()
	check(err)
	return strings.TrimSpace(string(output)), time.Since(start)
}

// A trial does something once, and returns the time that counts.
type trial func() time.Duration

func (b *bench) timed(format string, args ...any) trial {
	return func() time.Duration { _, took := b.sh(format, args...); return took }
}

// mounted runs a trial on a fresh mount at mnt, so that every read is a first one.
func (b *bench) mounted(file, flags string, inner trial) trial {
	return func() time.Duration {
		b.sh("qiofs mount %s mnt %s", b.input(file), flags)
		defer b.sh("qiofs unmount --discard mnt")
		return inner()
	}
}

// medians alternates two trials, so that both meet the same conditions.
func medians(ours, baseline trial) (oursTook, baselineTook float64) {
	var a, b []time.Duration
	for range *rounds {
		a, b = append(a, ours()), append(b, baseline())
	}
	slices.Sort(a)
	slices.Sort(b)
	return a[len(a)/2].Seconds(), b[len(b)/2].Seconds()
}

// speeds gives the ratio of two speeds.
func speeds(bytes int64, ours trial, baselineName string, baseline trial) func() []string {
	return func() []string {
		a, b := medians(ours, baseline)
		gigabytes := float64(bytes) / 1e9
		return []string{fmt.Sprintf("%.2f GB/s", gigabytes/a), fmt.Sprintf("%s, %.2f GB/s", baselineName, gigabytes/b), fmt.Sprintf("%.2f", b/a)}
	}
}

// times gives the ratio of two times.
func times(ours trial, baselineName string, baseline trial) func() []string {
	return func() []string {
		a, b := medians(ours, baseline)
		return []string{fmt.Sprintf("%.3f s", a), fmt.Sprintf("%s, %.3f s", baselineName, b), fmt.Sprintf("%.3g", a/b)}
	}
}
