package tests

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

const modulePath = "github.com/qiofs/qiofs/"

// libraryPackages are those that the manual shows, by their names.
var libraryPackages = map[string]string{
	"records": "records", "fusefs": "fusefs", "lattice": "lattice", "frame": "codec/frame", "lime": "codec/lime", "dime": "codec/dime",
}

// exampleProgram runs the manual's examples, whose calls take the place of its verb.
const exampleProgram = `package main

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func main() {
	ctx, sites := context.Background(), make([]byte, 4*4*4*4*576)
	if err := %s; err != nil {
		log.Fatal(err)
	}
}
`

// nested makes one call of the examples. Each sees the variables of those before it,
// and ends early only by an error.
func nested(examples []string) string {
	if len(examples) == 0 {
		return "error(nil)"
	}
	last := regexp.MustCompile(`(?m)^return `)
	return "func() error {\n" + last.ReplaceAllString(examples[0], "err = ") + "if err != nil { return err }\nreturn " + nested(examples[1:]) + "\n}()"
}

func writeUnitLinks(t *testing.T, path string) {
	t.Helper()
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: lattice.Extents{4, 4, 4, 8}, Packaging: records.Packaging{ILDG: true}})
	must(t, err)
	links := records.Group{Description: records.Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}}}
	must(t, records.WriteSites(w, links, records.Serial, func(_ []int, site []complex128) {
		clear(site)
		for link := range 4 {
			site[9*link], site[9*link+4], site[9*link+8] = 1, 1, 1
		}
	}))
	must(t, w.Close())
}

func TestLibraryExamplesRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var examples []string
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(read(t, "../docs/library.md"), -1) {
		examples = append(examples, string(block[1]))
	}
	must(t, os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, exampleProgram, nested(examples)), 0o644))
	run(t, "..", "go", "build", "-o", filepath.Join(dir, "examples"), filepath.Join(dir, "main.go"))
	writeUnitLinks(t, filepath.Join(dir, "gauge.ildg"))

	// The last example is a job of two processes.
	for process := range 2 {
		output := sh(t, dir, fmt.Sprintf("rm -f time.scidac; OMPI_COMM_WORLD_RANK=%d OMPI_COMM_WORLD_SIZE=2 ./examples", process))
		readMustEqual(t, "the output", output, "18432 complex numbers\n1 []\n")
	}
	mustSay(t, run(t, dir, qiofs, "verify", "time.scidac", "out.scidac"), "2 files")
	times := run(t, dir, qiofs, "cat", "time.scidac", "records/0/payload", "--byte-order", "big")
	readMustEqual(t, "the last site's t", times[len(times)-8:], "\x40\x1c\x00\x00\x00\x00\x00\x00")
}

// importLibrary returns the types of libraryPackages.
func importLibrary(t *testing.T) map[string]*types.Package {
	t.Helper()
	list := []string{"list", "-export", "-f", "{{.Export}}"}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(run(t, "..", "go", append(list, path)...)))
	})
	packages := map[string]*types.Package{}
	for name, path := range libraryPackages {
		imported, err := from.Import(modulePath + path)
		must(t, err)
		packages[name] = imported
	}
	return packages
}

// A nameReader finds what the names in a row of a table mean. As for a person,
// `Reader.Next`, `Peek` names two methods of Reader.
type nameReader struct {
	packages map[string]*types.Package
	lastType types.Object
}

func (r *nameReader) exists(name string) bool {
	within, parts := r.packages["records"], strings.Split(name, ".")
	if named := r.packages[parts[0]]; named != nil && len(parts) > 1 {
		within, parts = named, parts[1:]
	}
	found := within.Scope().Lookup(parts[0])
	if found == nil {
		return len(parts) == 1 && hasMember(r.lastType, parts[0])
	}
	if len(parts) == 1 {
		return true
	}
	r.lastType = found
	if function, isFunction := found.(*types.Func); isFunction { // as in frame.Format.NewWriter
		r.lastType = function.Signature().Results().At(0)
	}
	return hasMember(r.lastType, parts[1])
}

func hasMember(owner types.Object, name string) bool {
	if owner == nil {
		return false
	}
	member, _, _ := types.LookupFieldOrMethod(owner.Type(), true, nil, name)
	return member != nil
}

func TestLibraryHasExactlyTheManualsNames(t *testing.T) {
	t.Parallel()
	page, packages := string(read(t, "../docs/library.md")), importLibrary(t)
	goName := regexp.MustCompile("`((?:[a-z]+\\.)?[A-Z][A-Za-z.]*)`")
	for line := range strings.Lines(page) {
		reader := nameReader{packages: packages}
		for _, name := range goName.FindAllStringSubmatch(line, -1) {
			if name[1] != "errors.Is" && !reader.exists(name[1]) {
				t.Errorf("the manual names %s, which the library lacks", name[1])
			}
		}
	}

	// Types and constants follow from the calls that take them, so the manual need not list them.
	scope := packages["records"].Scope()
	for _, name := range scope.Names() {
		calls := []types.Object{scope.Lookup(name)}
		if named, isOwn := calls[0].Type().(*types.Named); isOwn && named.Obj() == calls[0] {
			for method := range named.Methods() {
				calls = append(calls, method)
			}
		}
		for _, call := range calls {
			_, isCall := call.(*types.Func)
			if isCall && token.IsExported(name) && call.Exported() && !regexp.MustCompile(`\b`+call.Name()+`\b`).MatchString(page) {
				t.Errorf("records exports %v, which the manual does not show", call)
			}
		}
	}
}
