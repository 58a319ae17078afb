package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// pythonEnvironment lets a Python in any directory import from folders of the checkout, and write nothing there.
func pythonEnvironment(t *testing.T, folders ...string) []string {
	t.Helper()
	for i := range folders {
		absolute, err := filepath.Abs(filepath.Join("../cmd/qiofs/python", folders[i]))
		must(t, err)
		folders[i] = absolute
	}
	return []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + strings.Join(folders, ":")}
}

// pythonMustPass runs one module of the package's own tests, and passes on what it skipped.
func pythonMustPass(t *testing.T, environment []string, interpreter, module string) {
	t.Helper()
	r := try(t, t.TempDir(), "env", slices.Concat(environment, []string{interpreter, "-m", "unittest", "-v", module})...)
	if r.code != 0 {
		t.Fatal(r.stdout, r.stderr)
	}
	for _, skipped := range regexp.MustCompile(`(?m)^(\w+) .* skipped '(.*)'$`).FindAllStringSubmatch(r.stderr, -1) {
		t.Run(skipped[1], func(t *testing.T) {
			if !strings.Contains(skipped[2], "samples") {
				lacking(t, strings.TrimPrefix(skipped[2], "there is no "))
			}
			t.Skip(skipped[2])
		})
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	modules, err := filepath.Glob("../cmd/qiofs/python/tests/test_*.py")
	if must(t, err); len(modules) == 0 {
		t.Fatal("found no tests")
	}
	for _, path := range modules {
		module := strings.TrimSuffix(filepath.Base(path), ".py")
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			pythonMustPass(t, pythonEnvironment(t, ".", "tests"), python(t), module)
		})
	}
}

func TestPythonUnderMPI(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	needPrograms(t, "mpirun")
	if try(t, dir, python(t), "-c", "import mpi4py").code != 0 {
		lacking(t, "mpi4py")
	}
	// A process that waits for another must leave it the core.
	launch := slices.Concat(pythonEnvironment(t, ".", "tests"), jobMPI, []string{"OMPI_MCA_mpi_yield_when_idle=1", "mpirun", "-n", "2", python(t)})
	run(t, dir, "env", append(launch, "-m", "unittest", "mpi_blocks")...)

	example := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(read(t, "../docs/python.md"))[1]
	must(t, os.WriteFile(filepath.Join(dir, "example.py"), example, 0o644))
	writeUnitLinks(t, filepath.Join(dir, "conf.100"))
	run(t, dir, "env", append(launch, "example.py")...)
	mustSay(t, run(t, dir, qiofs, "diff", "conf.100", "smeared.ildg"), "equal")
}
