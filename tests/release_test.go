package tests

import (
	"debug/elf"
	"flag"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

var buildArchives = flag.Bool("archives", false, "build the release archives, which takes a minute")

func TestReleaseArchives(t *testing.T) {
	if !*buildArchives {
		t.Skip("skipped without -archives, as it builds for two processors")
	}
	dir := workDir(t)
	run(t, "..", ".ci/release", "v9.9.9", dir)
	sh(t, dir, `sha256sum -c SHA256SUMS; for archive in *.tar.gz; do tar -xf $archive; done`)
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		path := filepath.Join(dir, "qiofs-v9.9.9-linux-"+arch, "qiofs")
		binary, err := elf.Open(path)
		must(t, err)
		if binary.Machine != machine || slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Errorf("%s: expected a static binary for %v, found one for %v, or a dynamic one", arch, machine, binary.Machine)
		}
		binary.Close()
		if arch == runtime.GOARCH {
			mustSay(t, run(t, dir, path, "--version"), "v9.9.9")
			mustSay(t, run(t, dir, path, "demo"), "3 of 3 records verified")
		}
	}
}
