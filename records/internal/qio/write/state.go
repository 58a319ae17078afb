package write

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A state is a file that exists, as its writer last left it.
type state struct {
	*target
	file *qio.File
	// These have one element for each volume. For a set they are ahead of the index, which appends do not extend.
	paths []string
	tails []disk.Tail
	size  int64 // of the master, with any pending tail

	census census
	// headed means that the last file header gives the extents, on which a new record relies.
	headed bool
	given  lattice.Extents // by the user, or nil
}

// MasterOf returns the file that stands for a name when it is locked: the master of a
// set, or the target of a symbolic link. A name that leads to nothing is returned as it is.
func MasterOf(name string) (string, error) {
	path, err := qio.FirstPath(name)
	if err != nil {
		return "", err
	}
	if info, err := os.Lstat(path); err != nil {
		return path, nil //nolint:nilerr // whoever opens it says so
	} else if info.Mode()&fs.ModeSymlink != 0 {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
	}
	file, err := disk.OpenContents(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if set, isSet := qio.SetOf(file); isSet {
		return set.Path(0), nil
	}
	return path, nil
}

// openState indexes a file that is to be changed. It refuses one that is damaged.
func openState(path string, options Options) (*state, error) {
	s, err := readState(path, options)
	if errors.Is(err, errs.ErrDamaged) {
		return nil, fmt.Errorf("%w; a damaged file cannot be written: to save its records, %v", err, advice.Salvage)
	}
	return s, err
}

func readState(path string, options Options) (*state, error) {
	master, err := GlanceAt(path)
	if err != nil {
		return nil, err
	}
	reading := options.Reading
	file, err := qio.OpenFile(master.file, format.Options{
		Name: cmp.Or(reading.Name, path), Reading: format.Reading{Extents: reading.Extents, WordSize: reading.WordSize, CacheDir: reading.CacheDir},
	})
	if err != nil {
		return nil, err
	}
	s := &state{file: file, given: options.Extents}
	if err := file.Watch().Access(func() error { return s.survey(master.container, options) }); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *state) close() { s.file.Watch().Release() }

func (s *state) format() frame.Format { return framing(s.packaging.Container, 0) }

// survey learns from the index all that writing needs, and refuses a file that cannot be changed.
// It reads the metadata, so it runs within the Watch's Access.
func (s *state) survey(container packing.Container, options Options) error {
	summary, master := s.file.Summary(), s.file.Master()
	if len(summary.Damage) > 0 {
		return summary.Damage[0]
	}
	if master.Role(0) != qio.RoleOf(master.Frame(0).Type) {
		return errs.Invalidf("%s: files of the first QIO, whose physical records have no types, cannot be written: %v", s.file.Name(), advice.Convert)
	}
	if options.Extents != nil && summary.Extents != nil && !slices.Equal(options.Extents, summary.Extents) {
		return errs.Invalidf("%s: expected the extents %s, found %s", s.file.Name(), options.Extents, summary.Extents)
	}
	s.target = &target{name: s.file.Name(), extents: summary.Extents, packaging: packing.Packaging{
		Container: container, ChunkSize: options.ChunkSize, ILDG: options.ILDG, LFN: options.LFN,
	}}
	if s.extents == nil {
		s.extents = options.Extents
	}
	if err := s.packaging.Validate(); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	s.countRecords()
	s.findTails()
	return nil
}

func (s *state) countRecords() {
	master := s.file.Master()
	s.census = census{frames: master.NumFrames(), records: s.file.NumRecords()}
	for n := range master.NumFrames() {
		switch master.Role(n) {
		case qio.RoleILDGFormat:
			s.census.ildg++
		case qio.RolePrivateFile:
			header, _ := scidac.ParseFile(master.Frame(n).Text()) // a bad one is damage
			s.headed = header.Dims != nil && slices.Equal(header.Dims, s.extents)
		}
	}
}

// findTails notes where each volume's sealed frames end, which is where the next append begins.
func (s *state) findTails() {
	s.size = s.file.Master().Size()
	listed := s.listedRecords()
	for i, v := range s.file.Volumes() {
		tail := disk.Tail{DataEnd: v.DataEnd(), End: v.End()}
		// What follows the master's records in another volume belongs to an append that was never sealed.
		if i > 0 && listed < v.NumFrames()-1 {
			tail = disk.Tail{DataEnd: v.Frame(listed).End, End: v.Frame(listed).End}
		}
		s.paths, s.tails = append(s.paths, v.Path), append(s.tails, tail)
		if sites := s.file.Sites(); sites != nil {
			s.lists = append(s.lists, sites.Ranks(i))
		}
	}
}

// listedRecords returns how many records have a frame in every volume of a set.
func (s *state) listedRecords() (listed int) {
	for n := 0; s.file.IsSet() && n < s.file.NumRecords(); n++ {
		r := s.file.At(n)
		if private, _ := scidac.ParseRecord(r.Frame(r.Group().Private).Text()); private.Type != scidac.Global {
			listed++
		}
	}
	return listed
}

// checkUnchanged fails if the file is not the one that was indexed, or has grown or shrunk behind our back.
func (s *state) checkUnchanged() error {
	disk.Refresh(s.paths[0])
	now, err := disk.VersionAt(s.paths[0])
	resized := s.size != unknownSize && now.Size != s.size
	if err != nil || resized || !now.SameFile(s.file.Master().Opened()) {
		return fmt.Errorf("%s: %w: another program moved, replaced or resized it", s.paths[0], errs.ErrChanged)
	}
	return s.file.Watch().Check()
}

// unknownSize is that of a master whose append failed, and whose tail could not be cut either.
const unknownSize = -1
