package fermions

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report"
)

// A spool takes apart vectors that lie side by side, so that their input is read
// once, and not once for each. It is a file with no name beside the output. The
// vector that is wanted first lies last, so it shrinks as the output grows.
type spool struct {
	order []int // of the vectors, as they are wanted
	file  *os.File
	size  int64    // of one vector on all its sites
	xml   [][]byte // of each vector
}

// split makes a record of each vector of one, in the given order. They must be opened in that order.
func (c *conversion) split(r convert.Record, order []int) []convert.Record {
	one := propagator.OneVector(r.Description)
	s := &spool{order: order, size: one.Size()}
	c.Defer(s.close)
	records := make([]convert.Record, len(order))
	for place := range records {
		records[place] = convert.Record{Description: one, Label: r.Label, Open: func(reading *convert.Reading) (convert.Content, error) {
			all, err := r.Open(reading) // each counts only with the verdict on the input
			if err == nil && s.file == nil {
				err = c.fill(reading, s, all)
			}
			if err != nil {
				return convert.Content{}, err
			}
			return s.take(place, field.Source{Description: one, BigEndian: all.BigEndian})
		}}
	}
	return records
}

func (s *spool) offset(place int) int64 { return int64(len(s.order)-1-place) * s.size }

func (s *spool) take(place int, one field.Source) (convert.Content, error) {
	one.Storage = disk.Unmapped(io.NewSectionReader(s.file, s.offset(place), s.size), one.SiteSize())
	var metadata format.Metadata
	if len(s.xml[s.order[place]]) > 0 {
		metadata.XML = s.xml[s.order[place]]
	}
	return convert.Content{Source: one, Metadata: metadata}, s.file.Truncate(s.offset(place) + s.size)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

func (c *conversion) fill(reading *convert.Reading, s *spool, all convert.Content) (err error) {
	if s.file, err = disk.Scratch(filepath.Dir(c.Path)); err != nil {
		return err
	}
	s.xml = quark.XMLOfEach(all.XML, len(s.order))
	before := c.changes()
	if err = s.write(reading.Pass(all.Size()), all.Source); err == nil && c.changes() != before {
		err = fmt.Errorf("%w: convert it again", errs.ErrChanged)
	}
	if err != nil {
		s.close()
	}
	return err
}

// changes counts how often the inputs were found to have changed.
func (c *conversion) changes() (total int64) {
	for n, r := range c.stored {
		if n == 0 || r.File() != c.stored[n-1].File() {
			total += r.File().Changes()
		}
	}
	return total
}

// A block has enough sites for each vector's part of it to be a large write, up to a limit on memory.
const partSize, maxBlock = 128 << 10, 8 << 20

func (s *spool) write(ctx context.Context, all field.Source) error {
	siteSize, sites := all.SiteSize(), field.Sites(all.Description)
	item := siteSize / len(s.order)
	blockSites := min(sites, int64(max(1, min(partSize/item, maxBlock/siteSize))))
	buffers := sync.Pool{New: func() any { return new(make([]byte, blockSites*int64(siteSize+item))) }}
	return parallel.Each(ctx, (sites+blockSites-1)/blockSites, func(n int64) error {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		first := n * blockSites
		count := min(blockSites, sites-first)
		block, part := (*buffer)[:count*int64(siteSize)], (*buffer)[count*int64(siteSize):][:count*int64(item)]
		err := disk.Guard(func() error {
			all.Storage.Fetch(block, lattice.Move{Position: first, Step: 1, Count: count, Size: siteSize, Pitch: siteSize})
			return nil
		})
		for place := 0; place < len(s.order) && err == nil; place++ {
			lattice.Contiguous{Data: block, SiteSize: siteSize}.Fetch(part, lattice.Move{Step: 1, Count: count, Skip: s.order[place] * item, Size: item, Pitch: item})
			_, err = s.file.WriteAt(part, s.offset(place)+first*int64(item))
		}
		report.Advance(ctx, int64(len(block)))
		return err
	})
}
