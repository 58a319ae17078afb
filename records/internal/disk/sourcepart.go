package disk

import (
	"io"
	"os"
)

// A part is the Source of a range of another, such as a member of a tar archive.
type part struct {
	Source
	offset, length int64
}

// PartOf returns a range of whole, which it takes over.
func PartOf(whole Source, offset, length int64) Source { return part{whole, offset, length} }

func (p part) ReadAt(data []byte, offset int64) (int, error) {
	return io.NewSectionReader(p.Source, p.offset, p.length).ReadAt(data, offset)
}

func (p part) Version() (Version, error) {
	whole, err := p.Source.Version()
	return whole.Part(p.offset, min(p.length, max(whole.Size-p.offset, 0))), err
}

func (p part) Descriptor() (*os.File, int64) {
	file, offset := p.Source.Descriptor()
	return file, offset + p.offset
}

// Identity is the same for all versions of one file, or of one part of a file.
func (v Version) Identity() Version {
	return Version{device: v.device, inode: v.inode, offset: v.offset}
}
