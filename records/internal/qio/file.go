package qio

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
)

// File is the index of a LIME or DIME file, or of a set of volumes. It implements format.Index.
type File struct {
	watch   *disk.Watch
	set     Set
	volumes []*Volume // the master first
	rawEnds []int     // the number of frames in volumes 1 to n
	header  scidac.File
	fileXML int
	sites   *SiteIndex // nil unless there are site lists

	indexer indexer // used only by Open and Extend
	entries pages[entry]
	summary atomic.Pointer[format.Summary]
}

// Open implements format.Format. A file with a volume's name and a site list stands for its whole set.
func Open(file *disk.Contents, options format.Options) (format.Index, error) {
	f, err := OpenFile(file, options)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// OpenFile is Open for callers that need more than a format.Index.
func OpenFile(file *disk.Contents, options format.Options) (*File, error) {
	f := new(File)
	f.watch = disk.NewWatch(options.Name, f.intact)
	f.indexer = indexer{file: f, options: options}
	err := disk.Guard(func() error {
		if err := f.openVolumes(file, options.Salvage); err != nil {
			return err
		}
		return f.indexer.begin()
	})
	if err != nil {
		f.watch.Release()
		return nil, err
	}
	return f, nil
}

func (f *File) intact() bool { return f.Master().intact() && (f.sites == nil || f.sites.intact()) }

// Extend indexes what this process has appended to a single file, which now ends at size.
// One goroutine at a time may call it, within the Watch's Own.
func (f *File) Extend(size int64) error {
	master := f.Master()
	master.Resize(size)
	return disk.Guard(func() error {
		if err := master.scan(false); err != nil {
			return err
		}
		f.indexer.extend()
		f.indexer.publish()
		return master.lastEnding().damage
	})
}

// Renamed gives a single file its new names, for messages and on disk. Call it before the File is shared.
func (f *File) Renamed(name, path string) error {
	f.watch.Renamed(name)
	return f.Master().Renamed(path)
}

// Name returns what the user called the file or set.
func (f *File) Name() string { return f.watch.Name() }

// Master returns the volume that holds the metadata. For a single file, it is that file.
func (f *File) Master() *Volume { return f.volumes[0] }

// Volumes returns all the volumes, the master first.
func (f *File) Volumes() []*Volume { return f.volumes }

// IsSet reports whether the file is a set of volumes, even of one.
func (f *File) IsSet() bool { return f.set.Plain != "" }

// HeaderExtents returns the extents in the first private file XML, or nil.
func (f *File) HeaderExtents() lattice.Extents { return f.header.Dims }

// FileXML returns the frame of the user's file metadata, which may be absent.
func (f *File) FileXML() disk.Span { return f.Master().Frame(f.fileXML) }

// Sites returns the index of the site lists, or nil if the sites are in rank order.
func (f *File) Sites() *SiteIndex { return f.sites }

// Watch implements format.Index.
func (f *File) Watch() *disk.Watch { return f.watch }

// Summary implements format.Index.
func (f *File) Summary() format.Summary { return *f.summary.Load() }

// XML implements format.Index.
func (f *File) XML() []byte { return f.FileXML().Text() }

// NumRecords implements format.Index.
func (f *File) NumRecords() int { return f.entries.len() }

// Record implements format.Index. The result is a *Record.
func (f *File) Record(n int) format.Record { return f.At(n) }

// At returns record n.
func (f *File) At(n int) *Record { return &Record{f, n, f.entries.at(n)} }

// RawCount implements format.Index.
func (f *File) RawCount() int { return f.Master().NumFrames() + f.rawEnds[len(f.rawEnds)-1] }

// Raw implements format.Index. The master's frames come first.
func (f *File) Raw(n int) disk.Span {
	if n < f.Master().NumFrames() {
		return f.Master().Frame(n)
	}
	n -= f.Master().NumFrames()
	v, _ := slices.BinarySearch(f.rawEnds, n+1)
	return f.volumes[v].Frame(n - f.rawEnds[v-1])
}

// RawEditable implements format.Index. Only a single file's frames that qiofs does not interpret are.
func (f *File) RawEditable(n int) bool {
	return !f.IsSet() && f.Master().Role(n) == RoleOther && f.Master().Frame(n).Length < MaxText
}

func isDamage(err error) bool { return errors.Is(err, errs.ErrDamaged) }
