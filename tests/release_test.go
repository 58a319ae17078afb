package tests

import (
	"debug/elf"
	"debug/macho"
	"flag"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

var buildRelease = flag.Bool("release", false, "build and install the wheels and archives, which takes minutes")

func needRelease(t *testing.T) {
	t.Helper()
	if !*buildRelease {
		t.Skip("skipped without -release, as it builds the program again")
	}
}

// newEnvironment makes a Python environment that has nothing but the system's packages, and installs one more.
func newEnvironment(t *testing.T, requirement string) (bin string) {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, python(t), "-m", "venv", "--system-site-packages", "env")
	run(t, dir, filepath.Join(dir, "env/bin/pip"), "install", "--no-index", requirement)
	return filepath.Join(dir, "env/bin")
}

func TestReleaseArchivesAndWheels(t *testing.T) {
	needRelease(t)
	dir := workDir(t)
	run(t, "..", ".ci/release", "v9.9.9", dir)
	sh(t, dir, `sha256sum -c SHA256SUMS; for archive in *.tar.gz; do tar -xf $archive; done`)
	for processor, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		binary, err := elf.Open(filepath.Join(dir, "qiofs-v9.9.9-linux-"+processor, "qiofs"))
		must(t, err)
		if binary.Machine != machine || slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Errorf("%s: expected a static binary for %v, found one for %v, or a dynamic one", processor, machine, binary.Machine)
		}
		binary.Close()
	}
	for processor, cpu := range map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64} {
		binary, err := macho.Open(filepath.Join(dir, "qiofs-v9.9.9-darwin-"+processor, "qiofs"))
		if must(t, err); binary.Cpu != cpu {
			t.Errorf("%s: found a binary for %v", processor, binary.Cpu)
		}
		binary.Close()
	}

	archive := filepath.Join(dir, "qiofs-v9.9.9-linux-"+runtime.GOARCH)
	mustSay(t, run(t, dir, archive+"/qiofs", "--version"), "v9.9.9")
	mustSay(t, run(t, dir, archive+"/qiofs", "demo"), "verified")
	mustSay(t, string(read(t, archive, "qiofs.1")), "v9.9.9")
	mustSay(t, string(read(t, archive, "NOTICES")), "hanwen/go-fuse", "urfave/cli", "The Go Authors")

	wheels, _ := filepath.Glob(filepath.Join(dir, "qiofs-9.9.9-*linux*"+map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]+".whl"))
	if len(wheels) != 1 {
		t.Fatalf("found the wheels %q", wheels)
	}
	bin := newEnvironment(t, wheels[0])
	mustSay(t, run(t, dir, bin+"/qiofs", "--version"), "v9.9.9")
	// The package must find its own program, though there is none on PATH.
	pythonMustPass(t, append(pythonEnvironment(t, "tests"), "PATH=/nowhere"), bin+"/python", "test_load")
}

func TestReleaseFromAGitURL(t *testing.T) {
	needRelease(t)
	checkout, err := filepath.Abs("..")
	must(t, err)
	bin := newEnvironment(t, "git+file://"+checkout+"#subdirectory=cmd/qiofs/python")
	pythonMustPass(t, append(pythonEnvironment(t, "tests"), "PATH=/nowhere"), bin+"/python", "test_save")
}
