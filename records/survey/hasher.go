package survey

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// A hasher makes the manifest of a walk, and tests the files against an earlier one. Only sums is for several goroutines.
type hasher struct {
	isOn    bool
	against *Manifest // may be nil
	ignored []disk.Version

	made       Manifest
	incomplete bool
	met        map[string]bool // the names in against that the walk has come upon
	unlisted   []string
}

// A fileSum is the hash of one file as it is stored.
type fileSum struct {
	path, name string // name is within the walk's root
	sum        [sha256.Size]byte
	err        error
}

func newHasher(options Options) *hasher {
	h := &hasher{isOn: options.Hash || options.Against != nil, against: options.Against, met: map[string]bool{}}
	h.made.sums = map[string][sha256.Size]byte{}
	for _, path := range options.Ignored {
		if version, err := VersionAt(path); err == nil {
			h.ignored = append(h.ignored, version)
		}
	}
	return h
}

func nameWithin(root, path string) string {
	name, _ := filepath.Rel(root, path) // a walk makes its paths from its root
	return name
}

func (h *hasher) sums(ctx context.Context, item Item) (sums []fileSum) {
	for i := 0; h.isOn && i < len(item.stored); i++ {
		path := item.stored[i]
		if version, err := item.names.Version(path); err != nil || !slices.ContainsFunc(h.ignored, version.SameFile) {
			sums = append(sums, sumOf(ctx, item.names, item.Root, path))
		}
	}
	return sums
}

func sumOf(ctx context.Context, names archive.Names, root, path string) fileSum {
	s := fileSum{path: path, name: nameWithin(root, path)}
	ctx = report.Counting(ctx, nil)
	source, err := names.In(ctx).Stored(path)
	if s.err = err; err != nil {
		return s
	}
	defer source.Close()
	before, _ := source.Version() // it fails again below
	hash, buffer := sha256.New(), parallel.Buffer()
	defer parallel.Recycle(buffer)
	_, s.err = io.CopyBuffer(report.Writer(ctx, hash), io.NewSectionReader(source, 0, before.Size), buffer[:])
	if after, err := source.Version(); s.err == nil && (err != nil || after != before) {
		s.err = fmt.Errorf("%s: %w", path, errs.ErrChanged)
	}
	hash.Sum(s.sum[:0])
	return s
}

// meet notes that an item's files are there, whichever process hashes them.
func (h *hasher) meet(item Item) {
	h.incomplete = h.incomplete || item.Err != nil && (item.kind == subdirectory || item.isArchive() && item.isRoot)
	for i := 0; h.against != nil && i < len(item.stored); i++ {
		h.met[nameWithin(item.Root, item.stored[i])] = true
	}
}

// compare records the sums of an item, and returns what is wrong with them.
func (h *hasher) compare(sums []fileSum) (faults []error) {
	for _, s := range sums {
		if s.err != nil {
			h.incomplete, faults = true, append(faults, fmt.Errorf("no SHA-256 can be taken: %w", s.err))
			continue
		}
		if h.made.sums[s.name] = s.sum; h.against == nil {
			continue
		}
		if listed, isListed := h.against.sums[s.name]; !isListed {
			h.unlisted = append(h.unlisted, s.path)
		} else if listed != s.sum {
			faults = append(faults, errChangedSince(s.path))
		}
	}
	return faults
}

func errChangedSince(path string) error {
	return errs.Damagedf("%s: it has changed: its SHA-256 is not the one in the manifest", path)
}

// reportMissing gives a Result for each listed file that the walk did not come upon. It first looks for
// the file itself, since the walk follows no link to a directory, an editor may have put spaces after a name,
// and Windows spells a slash backwards.
func (h *hasher) reportMissing(ctx context.Context, roots []string, hand func(Result) error) error {
	if h.against == nil {
		return nil
	}
	for _, name := range slices.DeleteFunc(h.against.names(), func(name string) bool { return h.met[name] }) {
		if err := h.lookFor(ctx, roots[0], name); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			r := newResult(filepath.Join(roots[0], name))
			r.fail(err)
			if err := hand(r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *hasher) lookFor(ctx context.Context, root, name string) error {
	plain := filepath.Clean(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
	path := archive.Join(root, plain)
	sum, found := h.made.sums[plain]
	if !filepath.IsLocal(plain) {
		return errs.Invalidf("the manifest lists %q, which is not within %s: make it from inside the directory", name, root)
	}
	if !found && isOnDisk(path) {
		s := sumOf(ctx, archive.New(ctx), root, path)
		sum, found = s.sum, s.err == nil
	}
	switch {
	case !found:
		return errs.Damagedf("%s: it is missing, though the manifest lists it", path)
	case sum != h.against.sums[name]:
		return errChangedSince(path)
	}
	if plain != name {
		h.unlisted = slices.DeleteFunc(h.unlisted, func(unlisted string) bool { return unlisted == path })
	}
	return nil
}

// manifest returns nil unless every file was hashed.
func (h *hasher) manifest() *Manifest {
	if !h.isOn || h.incomplete {
		return nil
	}
	return &h.made
}
