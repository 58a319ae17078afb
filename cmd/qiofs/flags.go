package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/store"
)

// A flagReader turns flags into values, and keeps the first usage error.
type flagReader struct {
	c   *cli.Context
	err error
}

// readFlagsOf starts with a check of the number of arguments.
func readFlagsOf(c *cli.Context, leastArgs, mostArgs int) *flagReader {
	return &flagReader{c, needArgs(c, leastArgs, mostArgs)}
}

func (r *flagReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = usagef(r.c, format, args...)
	}
}

// choice returns the index of the flag's value among choices, or 0 if it has none. The choice "" stands for that.
func (r *flagReader) choice(name string, choices ...string) int {
	i := slices.Index(choices, strings.ToLower(r.c.String(name)))
	if i < 0 && r.c.IsSet(name) {
		r.fail("--%s: expected %s, found %q", name, strings.TrimPrefix(strings.Join(choices, " or "), " or "), r.c.String(name))
	}
	return max(i, 0)
}

// word returns the flag's value, which must be among choices. It is "" if the flag has none.
func (r *flagReader) word(name string, choices ...string) string {
	choices = append([]string{""}, choices...)
	return choices[r.choice(name, choices...)]
}

// bits returns 32 or 64, or 0 if the flag is not given.
func (r *flagReader) bits(name string) int { return 32 * r.choice(name, "", "32", "64") }

// parsed returns the zero value for a flag that is not given.
func parsed[T any](r *flagReader, name string, parse func(string) (T, error)) (value T) {
	if !r.c.IsSet(name) {
		return value
	}
	value, err := parse(r.c.String(name))
	if err != nil {
		r.fail("--%s: %v", name, err)
	}
	return value
}

// number reads a finite number that is not below least. It may be written as Fortran does, such as 1d-6.
func (r *flagReader) number(name string, least float64, expected string) float64 {
	return parsed(r, name, func(text string) (float64, error) {
		value, err := strconv.ParseFloat(strings.Replace(strings.ToLower(strings.TrimSpace(text)), "d", "e", 1), 64)
		if err != nil || !(value >= least) || math.IsInf(value, 0) {
			return 0, fmt.Errorf("expected %s, found %.40q", expected, text)
		}
		return value, nil
	})
}

func (r *flagReader) extents(name string) lattice.Extents {
	return parsed(r, name, lattice.ParseExtents)
}

func usagef(c *cli.Context, format string, args ...any) error {
	return exit.Errorf(exit.Usage, "%s; see `%s --help`", fmt.Sprintf(format, args...), c.Command.HelpName)
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	if name, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); isUnknown {
		return usagef(c, "there is no flag --%s", name)
	}
	return usagef(c, "%v", err)
}

// needArgs checks the number of arguments. A negative most means any number.
func needArgs(c *cli.Context, least, most int) error {
	if c.NArg() < least || most >= 0 && c.NArg() > most {
		return usagef(c, "expected the arguments %q, found %q", c.Command.ArgsUsage, c.Args().Slice())
	}
	return nil
}

// text reads the file that a flag names. It returns nil if the flag is not given.
func (r *flagReader) text(name string) []byte {
	if !r.c.IsSet(name) || r.err != nil {
		return nil
	}
	text, err := readText(r.c.String(name))
	if err != nil {
		r.err = fmt.Errorf("--%s: %w", name, err)
	}
	return text
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, store.MaxText+1))
	if len(text) > store.MaxText {
		return nil, fmt.Errorf("%s is longer than the limit of 64 MiB for metadata", path)
	}
	return text, err
}

// noteUnused names those of the flags that were given.
func noteUnused(c *cli.Context, reason string, names ...string) {
	for _, name := range names {
		if c.IsSet(name) {
			console.Notef("--%s has no effect: %s", name, reason)
		}
	}
}
