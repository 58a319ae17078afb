package write

import (
	"context"
	"errors"
	"math"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// An output lays out groups of frames in the volumes of a transaction.
type output struct {
	*target
	volumes *openVolumes
	cursors []*cursor
}

// outputTo begins each volume at its tail's end. With no transaction, it is a dry run.
func (t *target) outputTo(transaction disk.Transaction, tails []disk.Tail) *output {
	o := &output{target: t}
	if transaction != nil {
		o.volumes = &openVolumes{transaction.Open, map[int]disk.File{}}
	}
	for v, tail := range tails {
		o.cursors = append(o.cursors, &cursor{
			volumes: o.volumes, volume: v, offset: tail.End, container: t.packaging.Container, chunkSize: t.packaging.ChunkSize,
		})
	}
	return o
}

func (o *output) master() *cursor { return o.cursors[0] }

func (o *output) flush() error {
	for _, c := range o.cursors {
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}

// finish flushes unless there is already an error, and closes the volumes.
func (o *output) finish(err error) error {
	if err == nil {
		err = o.flush()
	}
	return errors.Join(err, o.volumes.close())
}

func (o *output) privateFile() text {
	return text{qio.TypePrivateFile, scidac.File{Dims: o.extents, VolumeFormat: int(o.packaging.Volumes)}.Marshal()}
}

// group writes all the frames of a record.
func (o *output) group(ctx context.Context, e *entry) error {
	if err := o.metadata(e); err != nil {
		return err
	}
	if err := o.binary(ctx, e, o.binaryHeader(e, 0)); err != nil {
		return err
	}
	return o.master().text(checksumText(e.sum), true)
}

// metadata writes the frames that come before the binary data.
func (o *output) metadata(e *entry) error {
	if err := o.master().texts(e.head...); err != nil {
		return err
	}
	for _, f := range e.Frames {
		if err := o.master().kept(f); err != nil {
			return err
		}
	}
	return o.master().texts(e.formats...)
}

// binaryHeader returns the header of a volume's binary frame. Outside the master, that is a whole message.
func (o *output) binaryHeader(e *entry, volume int) frame.Header {
	return o.cursors[volume].header(e.binaryType, e.lengths[volume], volume > 0)
}

// longestChecksum takes the most room, since the sums are written without leading zeros.
var longestChecksum = checksumText(lattice.Checksum{A: math.MaxUint32, B: math.MaxUint32})

// maxOpen leaves descriptors for others, even under `ulimit -n 64`.
const maxOpen = 8

// openVolumes keeps a few of a transaction's volumes open.
type openVolumes struct {
	open  func(volume int) (disk.File, error)
	files map[int]disk.File
}

// use opens a volume if need be, and lends it.
func (o *openVolumes) use(volume int, use func(disk.File) error) error {
	if file, isOpen := o.files[volume]; isOpen {
		return use(file)
	}
	for other, file := range o.files {
		if len(o.files) < maxOpen {
			break
		}
		delete(o.files, other)
		if err := file.Close(); err != nil {
			return err
		}
	}
	file, err := o.open(volume)
	if err != nil {
		return err
	}
	o.files[volume] = file
	return use(file)
}

func (o *openVolumes) close() (err error) {
	for _, file := range o.files {
		err = errors.Join(err, file.Close())
	}
	clear(o.files)
	return err
}
