package flat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/report"
)

const (
	infoSuffix   = ".info"
	siteListType = "milc-sitelist"
)

// MILC is the MILC code's own binary format.
var MILC = define(format.Format{
	Name: "milc", Endings: []string{".milc"},
	Recognise: func(head []byte, _ int64) bool { return milc.Recognise(head) },
	Writing:   &format.Writing{Bits: []int{32}, Claims: true, Fit: fitMILC},
}, parseMILC, writeMILC)

func parseMILC(c *configuration) error {
	h, err := milc.ReadHeader(c.file)
	if err != nil {
		err = c.refusal(err)
	} else {
		err = c.describeMILC(h)
	}
	if !errors.Is(err, errs.ErrDamaged) {
		return err
	}
	fork, fits := milc.ForkOf(c.head(format.HeadSize), c.file.Size())
	if data := disk.SpanOf(c.file, "", fork.Offset, c.file.Size()-fork.Offset); fits && sumsUp(data, milcDigest{fork.Header}) {
		extents := lattice.Extents(fork.Extents)
		return errs.Unsupportedf("its MILC checksums hold, but it has %d numbers on each site of %s, and only four links in four dimensions are supported",
			data.Length/4/extents.Volume(), extents)
	}
	return err
}

func (c *configuration) describeMILC(h milc.Header) error {
	if h.Checksum != (milc.Checksum{}) {
		c.checksum, c.digest = h.Checksum.String(), milcDigest{h}
	}
	c.addPart("milc-header", h.LinksOffset())
	if h.Listed {
		c.raw = nil
		c.addPart("milc-header", milc.ListOffset)
		c.addPart(siteListType, h.ListSize())
		c.addPart("milc-checksums", h.LinksOffset()-c.end())
	}
	r := linksReading(h.Dims[:], 3, h.WordSize, h.BigEndian)
	if !c.fits(c.end() + r.size()) {
		others := slices.DeleteFunc(c.linkReadings(c.end(), h.Dims[:], h.BigEndian, h.WordSize, otherWordSize(h.WordSize)), func(r reading) bool { return r.rows > 0 })
		if other, isConfirmed := c.confirmed(others, r, c.end()); isConfirmed {
			r = other
		}
	}
	r.Date = h.TimeStamp
	if err := c.addData("milc-links", r); err != nil {
		return err
	}
	c.setHeader(c.headerOfMILC(h))
	if h.Listed {
		c.settle = (&siteList{file: c, header: h}).settle
	}
	return nil
}

func (c *configuration) headerOfMILC(h milc.Header) headerxml.Document {
	header := headerxml.New(headerxml.MILC, slices.Concat(
		[]headerxml.Entry{{Key: "time_stamp", Value: h.TimeStamp}, {Key: "checksums", Value: h.Checksum.String()}},
		extentEntries(h.Dims[:]),
		[]headerxml.Entry{
			{Key: "byte_order", Value: map[bool]string{false: "little-endian", true: "big-endian"}[h.BigEndian]},
			{Key: "order", Value: map[bool]string{false: "natural", true: "site list"}[h.Listed]},
		})...)
	lines, err := readInfo(c.file.Beside, c.file.Path+infoSuffix, h)
	if err != nil {
		c.notef("%s is ignored: %v", c.file.Path+infoSuffix, err)
	}
	if lines != nil {
		header.Info = new(headerxml.Info)
		for _, e := range lines {
			header.Info.Entries = append(header.Info.Entries, headerxml.Entry(e))
		}
	}
	return header
}

// readInfo returns the lines of a file's .info, or nil if it has none.
func readInfo(names disk.Namespace, path string, h milc.Header) (milc.Info, error) {
	file, err := names.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Size() > milc.MaxInfo {
		return nil, fmt.Errorf("it has %d bytes, but the limit is %d", file.Size(), milc.MaxInfo)
	}
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, err
	}
	lines := milc.ParseInfo(text)
	if !lines.Describes(h) {
		return nil, fmt.Errorf("it belongs to another file, since it does not repeat the checksums %s", h.Checksum)
	}
	return lines, nil
}

// A siteList is read when the links are first wanted, and then kept.
type siteList struct {
	file      *configuration
	header    milc.Header
	mu        sync.Mutex
	positions []uint32 // of each rank
}

func (l *siteList) settle() (_ reading, _ format.Digest, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.file.reading
	if l.positions == nil {
		if l.positions, err = l.header.ReadPositions(l.file.file); err != nil {
			return r, nil, errs.Damagedf("%s: %w", l.file.options.Name, err)
		}
	}
	positions := l.positions
	r.arrange = func(sites lattice.Storage) lattice.Storage { return listedSites{sites, positions} }
	return r, l.file.digest, nil
}

// listedSites is Storage in rank order over sites that lie in the order of a list.
type listedSites struct {
	stored    lattice.Storage
	positions []uint32
}

// Fetch takes evenly spaced sites in one call. Lists keep the two parities apart, so those are every other one.
func (s listedSites) Fetch(dst []byte, m lattice.Move) {
	place := func(i int64) int64 { return int64(s.positions[m.Position+i*m.Step]) }
	for lane := range int64(2) {
		for i := lane; i < m.Count; {
			run := lattice.Move{Position: place(i), Step: 1, Count: 1, Skip: m.Skip, Size: m.Size, Pitch: 2 * m.Pitch}
			if i+2 < m.Count {
				run.Step = max(1, place(i+2)-run.Position)
			}
			for i+2*run.Count < m.Count && place(i+2*run.Count) == run.Position+run.Count*run.Step {
				run.Count++
			}
			s.stored.Fetch(dst[int(i)*m.Pitch:], run)
			i += 2 * run.Count
		}
	}
}

// A milcDigest's shares hold the plain sums and then the signed ones.
type milcDigest struct{ header milc.Header }

func (d milcDigest) Sum(_ int, offset int64, data []byte) format.Share {
	sum := milc.Sum
	if d.header.WordSize == 8 {
		sum = milc.SumDoubles
	}
	s := sum(data, offset, d.header.BigEndian)
	return format.Share{s.Plain.Sum29, s.Plain.Sum31, s.Signed.Sum29, s.Signed.Sum31}
}

func (milcDigest) Add(a, b format.Share) format.Share { return a.Xor(b) }

func (d milcDigest) Check(total format.Share) error {
	plain, signed := milc.Checksum{Sum29: total[0], Sum31: total[1]}, milc.Checksum{Sum29: total[2], Sum31: total[3]}
	if stored := d.header.Checksum; stored != plain && stored != signed {
		return errs.Damagedf("%w: the MILC header says %s, but the links give %s", errs.ErrChecksum, stored, plain)
	}
	return nil
}

func fitMILC(d field.Description) error {
	_, err := linksOf(d, 3)
	return err
}

// writeMILC puts the claims into a .info, which is where MILC keeps them.
func writeMILC(ctx context.Context, out *newFile, o format.Output) error {
	h := milc.Header{Dims: [4]int(o.Extents), WordSize: 4, TimeStamp: timeStamp(o.Date)}
	var total milc.Share
	err := writeSites(ctx, out, h.LinksOffset(), o.Source, field.View{ByteOrder: field.LittleEndian}, func(block []byte, offset int64) {
		total = total.Combine(milc.Sum(block, offset, false))
	})
	if err != nil {
		return err
	}
	h.Checksum = total.Plain
	claims := milc.Claims{SpatialPlaquette: o.Measured.Spatial, TemporalPlaquette: o.Measured.Temporal, LinkTrace: o.Measured.LinkTrace}
	info := milc.MarshalInfo(h, claims, headerxml.MILCInfo(o.XML))
	out.seal = func(ctx context.Context) error { return sealWithInfo(ctx, out, h, info) }
	_, err = out.WriteAt(h.Marshal(), 0)
	return err
}

// sealWithInfo stores a new file's .info first, so that a kill never leaves the file without its claims.
func sealWithInfo(ctx context.Context, out *newFile, h milc.Header, info []byte) error {
	path := out.target.Path + infoSuffix
	fill := func(file disk.File) error { _, err := file.WriteAt(info, 0); return err }
	if out.target.Replaces { // the old file keeps its own until it is gone
		if err := out.transaction.Seal(); err != nil {
			return err
		}
		return disk.Overwrite(path, fill)
	}
	switch err := disk.Publish(path, fill); {
	case err == nil:
		if err = out.transaction.Seal(); err != nil && !errors.Is(err, fs.ErrExist) { // a twin that won may rely on it
			os.Remove(path)
		}
		return err
	case errors.Is(err, fs.ErrExist):
		if _, err := readInfo(disk.Files{}, path, h); err != nil { // or else a killed run has left it
			report.Notef(ctx, "%s exists and was left as it is, so the new file's claims are not stored", path)
		}
	case errors.Is(err, syscall.ENAMETOOLONG):
		report.Notef(ctx, "the claims are not stored: %v", err)
	default:
		return err
	}
	return out.transaction.Seal()
}

// timeStamp keeps a date that begins as C's ctime spells one, as QIO's and NERSC's do. Otherwise it is now.
func timeStamp(date string) string {
	when, err := time.Parse(time.ANSIC, date[:min(len(date), len(time.ANSIC))])
	if err != nil {
		when = time.Now().UTC()
	}
	return when.Format(time.ANSIC)
}
