package payload

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/internal/format"
)

const (
	// minProved is the size from which a proof costs less than the pass that it saves.
	minProved = 16 << 20
	// The cache keeps the newest proofs, within both limits. A proof is about 1/20,000 of its record.
	maxProofs, maxProofBytes = 500, 128 << 20
	// Under a proof, decay shows only in the middle of a read, which some programs ignore. So a verdict lasts only this long.
	maxAge = 24 * time.Hour
	// edition changes whenever a proof's words come to mean something else.
	edition = 1
)

// proofs is one record's place in the cache: the file NAME.proof, and while the
// first pass is under way a file for each stripe in the directory NAME.stripes.
//
// Without a cache all is still right, only slower. So errors are ignored here,
// nothing is synced, and a nil *proofs finds nothing and saves nothing.
type proofs struct{ dir, name string }

// proofsOf returns nil for a small record, for bytes that lie in no file, and if the user has no cache directory.
func proofsOf(l *Ledger, h format.Heading) *proofs {
	if l.storedSize() < minProved {
		return nil
	}
	dir, stamp := ProofDir(l.options.CacheDir), l.watch.Stamp()
	if dir == "" || stamp == "" {
		return nil
	}
	hash := sha256.New()
	fmt.Fprintln(hash, edition, stamp, h.Checksum, h.OwnChecksum, l.source.Extents, l.source.Shape, l.source.Element, l.stored.SiteSize, l.witness)
	for _, span := range l.stored.Parts {
		fmt.Fprintln(hash, span.Offset, span.Length)
	}
	return &proofs{dir, fmt.Sprintf("%x", hash.Sum(nil)[:16])}
}

// of returns the place of the proofs that answer a question.
func (p *proofs) of(q question) *proofs {
	if p == nil || q == isSound {
		return p
	}
	return &proofs{p.dir, p.name + "-32"}
}

// ProofDir returns where this user's proofs lie, given Options.CacheDir, or "" if there is no such place.
func ProofDir(cacheDir string) string {
	if cacheDir == "" {
		home, _ := os.UserCacheDir()
		if xdg := os.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(xdg) { // on macOS too
			home = xdg
		}
		if !filepath.IsAbs(home) {
			return ""
		}
		cacheDir = filepath.Join(home, "qiofs")
	}
	return filepath.Join(cacheDir, "proofs-"+strconv.Itoa(os.Geteuid()))
}

// isPrivate reports whether the directory is there, and no other user can put files in it.
func (p *proofs) isPrivate() bool {
	if p == nil {
		return false
	}
	info, err := os.Lstat(p.dir)
	return err == nil && info.IsDir() && info.Mode().Perm()&0o022 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// prepare makes the directory and room in it, and reports whether it can be used.
func (p *proofs) prepare() bool {
	if p == nil {
		return false
	}
	_ = os.MkdirAll(filepath.Dir(p.dir), 0o700)
	_ = os.Mkdir(p.dir, 0o700)
	if !p.isPrivate() {
		return false
	}
	p.trim()
	return true
}

// trim removes the oldest proofs, and the stripes and temporary files that killed processes left.
func (p *proofs) trim() {
	entries, _ := os.ReadDir(p.dir)
	var files []fs.FileInfo
	for _, file := range entries {
		if info, err := file.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for newer, file := range files {
		size += file.Size()
		if newer >= maxProofs-1 || size > maxProofBytes {
			_ = os.RemoveAll(filepath.Join(p.dir, file.Name()))
		}
	}
}

func (p *proofs) wholePath() string  { return filepath.Join(p.dir, p.name+".proof") }
func (p *proofs) stripesDir() string { return filepath.Join(p.dir, p.name+".stripes") }

func (p *proofs) stripePath(n int64) string {
	return filepath.Join(p.stripesDir(), strconv.FormatInt(n, 10))
}

func (p *proofs) whole() evidence {
	if !p.isPrivate() {
		return nil
	}
	return load(p.wholePath())
}

func (p *proofs) saveWhole(shares []format.Share) {
	if !p.prepare() {
		return
	}
	e := make(evidence, len(shares))
	for n, share := range shares {
		e[n] = entry{int64(n), share}
	}
	save(p.wholePath(), e)
	_ = os.RemoveAll(p.stripesDir())
}

// discard removes what is known of a record that has turned out damaged.
func (p *proofs) discard() {
	if p.isPrivate() {
		_ = os.Remove(p.wholePath())
		_ = os.RemoveAll(p.stripesDir())
	}
}

// prepareStripes reports whether the first pass can be shared.
func (p *proofs) prepareStripes() bool {
	if !p.prepare() {
		return false
	}
	err := os.Mkdir(p.stripesDir(), 0o700)
	return err == nil || os.IsExist(err)
}

// beginStripe leaves an empty file to say that a stripe is being read. It reports false if another process was first.
func (p *proofs) beginStripe(n int64) bool {
	file, err := os.OpenFile(p.stripePath(n), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && file.Close() == nil
}

func (p *proofs) stripe(n int64) evidence { return load(p.stripePath(n)) }

// saveStripe writes in place. All who write a stripe write the same, and a reader of half of it sees a wrong CRC.
func (p *proofs) saveStripe(n int64, e evidence) {
	if file, err := os.OpenFile(p.stripePath(n), os.O_WRONLY, 0); err == nil {
		_, _ = file.Write(e.marshal())
		_ = file.Close()
	}
}

func load(path string) evidence {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || time.Since(info.ModTime()) > maxAge {
		return nil
	}
	file, _ := os.ReadFile(path)
	return parseEvidence(file)
}

func save(path string, e evidence) {
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return
	}
	_, err = file.Write(e.marshal())
	if file.Close() != nil || err != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
}
