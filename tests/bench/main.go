// Command bench measures qiofs beside its baselines, and prints a table in Markdown.
//
//	go run ./tests/bench [-quick | -tiny] [-only REGEXP] [-rounds N] [-earlier QIOFS] [-dir DIR]
//
// Run it from the top of the clone. docs/performance.md gives the method and what it needs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	quick    = flag.Bool("quick", false, "use smaller inputs and fewer rounds, to finish in about a minute")
	tiny     = flag.Bool("tiny", false, "use inputs too small to measure, to see that every case runs")
	only     = flag.String("only", "", "run only the cases whose names match this `REGEXP`")
	rounds   = flag.Int("rounds", 0, "run each case exactly `N` times (default: up to 5, or 3 with -quick)")
	parent   = flag.String("dir", os.TempDir(), "make the inputs under `DIR`, which should not be a tmpfs")
	earlier  = flag.String("earlier", "", "also compare with this other `QIOFS` binary")
	python   = flag.String("python", "/usr/bin/python3", "an `INTERPRETER` that has NumPy")
	gaugeref = flag.String("gaugeref", "../shared/tools/gaugeref.py", "the NumPy `SCRIPT` that stats is compared with")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func chosenScale() scale {
	switch {
	case *tiny:
		return tinyScale
	case *quick:
		return quickScale
	default:
		return fullScale
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if flag.NArg() > 0 || *rounds < 0 || *quick && *tiny {
		return errors.New("expected no arguments, a positive -rounds, and at most one of -quick and -tiny")
	}
	// An interrupted case fails, and unmounts as it does so.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	dir, err := os.MkdirTemp(*parent, "qiofs-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{ctx: ctx, scale: chosenScale(), made: map[string]bool{}}
	if b.dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if *rounds > 0 {
		b.rounds, b.patience = *rounds, 24*time.Hour
	}
	rows := slices.DeleteFunc(b.rows(), func(r row) bool { return !wanted.MatchString(r.name) })
	if len(rows) == 0 {
		return fmt.Errorf("no case matches %q", *only)
	}
	if err := b.installPrograms(); err != nil {
		return err
	}
	return b.printTable(rows)
}

// installPrograms puts this clone's qiofs, and the earlier one, on the PATH of the cases.
func (b *bench) installPrograms() error {
	if output, err := exec.Command("go", "build", "-o", b.path("bin/qiofs"), "github.com/qiofs/qiofs/cmd/qiofs").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	if *earlier != "" {
		if output, err := exec.Command("install", "--", *earlier, b.path("bin/earlier")).CombinedOutput(); err != nil {
			return fmt.Errorf("-earlier: %w: %s", err, output)
		}
	}
	return errors.Join(os.Setenv("PATH", b.path("bin")+":"+os.Getenv("PATH")), os.Setenv("XDG_CACHE_HOME", b.path("cache")))
}

// printTable goes on past a case that fails, since the others take minutes to reach again.
func (b *bench) printTable(rows []row) error {
	start, failures := time.Now(), 0
	fmt.Println("| case | qiofs | baseline | ratio | target |\n|---|---|---|---|---|")
	for _, r := range rows {
		if r.lacks != "" {
			log.Printf("skipped %q for want of %s", r.name, r.lacks)
			continue
		}
		b.current = r.name
		cells, err := attempt(func() []string { b.provide(r.inputs); return r.measure() })
		if b.ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			log.Printf("%q failed: %v", r.name, err)
			failures++
			continue
		}
		fmt.Printf("| %s | %s | %s |\n", r.name, strings.Join(cells, " | "), r.target)
	}
	log.Printf("took %s", time.Since(start).Round(time.Second))
	if failures > 0 {
		return fmt.Errorf("%d of the cases failed", failures)
	}
	return nil
}

// A failure is what check panics with. It unwinds a case through the deferred calls that unmount.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// attempt turns a case's failure back into an error.
func attempt(measure measurement) (cells []string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return measure(), nil
}

func needCompiler() string {
	if _, err := exec.LookPath("cc"); err != nil {
		return "a C compiler"
	}
	return ""
}

func needNumPy() string {
	if exec.Command(*python, "-c", "import numpy").Run() != nil {
		return "NumPy (see -python)"
	}
	return ""
}

func needGaugeref() string {
	if _, err := os.Stat(*gaugeref); err != nil {
		return "gaugeref.py (see -gaugeref)"
	}
	return ""
}

func needUnmapped(size int64) string {
	if size <= 512<<20 {
		return "a file too large to map: it runs only at the full size"
	}
	if _, err := exec.LookPath("prlimit"); err != nil {
		return "prlimit"
	}
	return ""
}
