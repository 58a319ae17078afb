package records

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

// An encoder writes frames. After an error it does nothing, and flush reports it.
type encoder struct {
	packaging Packaging
	out       *bufio.Writer
	begins    bool // the next frame begins a message
	err       error
}

// The buffer gathers headers and chunks. It is smaller than a block, so that blocks pass it by.
func newEncoder(w io.Writer, packaging Packaging, size int64) *encoder {
	return &encoder{packaging: packaging, out: bufio.NewWriterSize(w, int(min(size+4096, blockSize/4))), begins: true}
}

func (e *encoder) frame(frameType string, length int64, ends bool, write func(io.Writer) error) {
	if e.err != nil {
		return
	}
	packaging := e.packaging
	if roleOf(frameType) != roleBinary {
		packaging.ChunkSize = 0
	}
	if packaging.Container == DIME {
		frameType = dimePrefix + frameType
	}
	var data io.WriteCloser
	if data, e.err = packaging.format().NewWriter(e.out, frame.Header{Type: frameType, Length: length, Begins: e.begins, Ends: ends}); e.err == nil {
		if e.err = write(data); e.err == nil {
			e.err = data.Close()
		}
	}
	e.begins = ends
}

func (e *encoder) text(frameType string, text []byte, ends bool) {
	e.frame(frameType, int64(len(text))+1, ends, func(w io.Writer) error {
		if _, err := w.Write(text); err != nil {
			return err
		}
		_, err := w.Write([]byte{0})
		return err
	})
}

func (e *encoder) flush() error {
	if e.err != nil {
		return e.err
	}
	return e.out.Flush()
}

// encodeGroup writes the master's frames of a record. others is the checksum of the sites in other volumes.
func (w *Writer) encodeGroup(out io.Writer, e *entry, others lattice.Checksum) error {
	enc, private := newEncoder(out, w.packaging, e.Size()), e.private()
	private.Date = cmp.Or(private.Date, now())
	enc.text(typePrivate, private.Marshal(), false)
	enc.text(typeRecordXML, e.xml, false)
	sites, err := w.sitesIn(0, e)
	if err != nil {
		return err
	}
	binaryType := typeBinary
	if gauge := w.ildgFor(e); gauge != nil {
		binaryType = typeILDGBinary
		enc.ildg(e.Description, gauge)
	} else if w.packaging.Container == DIME || e.needsBinX() {
		binx, err := e.BinX(storedView)
		if err != nil {
			return err
		}
		if w.file.sites != nil && e.hasSites() {
			binx = e.listedBinX(sites)
		}
		enc.text(typeBinX, binx, false)
	}
	total := tally{sum: others}
	enc.frame(binaryType, sites*int64(e.SiteSize()), false, func(data io.Writer) error {
		if err := w.encodeSites(data, 0, e, &total); err != nil {
			return err
		}
		return e.confirm(total.sum)
	})
	enc.text(typeChecksum, scidac.Checksum(total.sum).Marshal(), true)
	return enc.flush()
}

func (w *Writer) ildgFor(e *entry) *ildg {
	p := w.packaging
	if p.Container == DIME || !e.isGaugeField() {
		return nil
	}
	if !p.ILDG && p.LFN == "" {
		return e.ildg
	}
	// Grid cannot read ILDG without an LFN.
	kept := cmp.Or(e.ildg, &ildg{})
	return &ildg{kept.field, cmp.Or(p.LFN, kept.lfn, "lfn://"+filepath.Base(w.file.name))}
}

func (e *encoder) ildg(d Description, gauge *ildg) {
	rows, colors := d.Shape[1], d.Shape[2]
	format := scidac.Format{Dims: d.Extents, WordSize: d.Element.Word().Size(), Field: cmp.Or(gauge.field, fmt.Sprintf("su%dgauge", colors))}
	if rows != colors {
		format.Rows = rows
	}
	e.text(typeILDGFormat, format.MarshalILDG(), false)
	if gauge.lfn != "" {
		e.text(typeLFN, []byte(gauge.lfn), false)
	}
}

// sitesIn returns how many of a record's sites a volume holds.
func (w *Writer) sitesIn(volume int, e *entry) (sites int64, err error) {
	index := w.file.sites
	if index == nil || !e.hasSites() {
		return e.sites(), nil
	}
	err = guard(func() error {
		t, err := index.table(e.box())
		if err == nil {
			sites = t.count(volume)
		}
		return err
	})
	return sites, err
}

// encodeSites writes a volume's share of a record in stored order, and adds its checksum to total.
func (w *Writer) encodeSites(out io.Writer, volume int, e *entry, total *tally) error {
	stored, err := e.layout(storedView)
	if err != nil {
		return err
	}
	if w.file.sites == nil || !e.hasSites() {
		return e.stream(out, stored, e.sites(), total)
	}
	const batchSize = 1 << 18
	var batch lattice.SiteList
	return guard(func() error {
		for rank := range w.file.sites.lists[volume].ranks() {
			if _, inBox := stored.Position(rank); inBox {
				batch = append(batch, rank)
			}
			if len(batch) == batchSize {
				if err := e.stream(out, batch, batchSize, total); err != nil {
					return err
				}
				batch = batch[:0]
			}
		}
		return e.stream(out, batch, int64(len(batch)), total)
	})
}

func (e *entry) stream(out io.Writer, sites lattice.Sequence, count int64, total *tally) error {
	t := e.source
	t.Sites, t.BigEndian = sites, true
	out = &observer{e.ctx, out, e.progress}
	return pipeline(count*int64(e.SiteSize()), func(buffer []byte, offset int64) error {
		return e.access(func() error { total.add(t.ReadSum(buffer, offset)); return nil })
	}, func(block []byte) error {
		_, err := out.Write(block)
		return err
	})
}
