package flat

import (
	"fmt"
	"sync"

	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// NERSC is the format of the NERSC gauge archive.
var NERSC = format.Format{
	Name:      "nersc",
	Endings:   []string{".nersc"},
	Recognise: func(head []byte, _ int64) bool { return nersc.Recognise(head) },
	Open:      opener("nersc", parseNERSC),
	Writing:   nerscWriting,
}

func parseNERSC(file *disk.Contents, options format.Options) (*configuration, error) {
	h, err := readNERSCHeader(file)
	if err != nil {
		return nil, refusal("NERSC", err, nersc.ErrUnsupported)
	}
	start, text := file.Size()-h.LinksSize(), headerxml.New(headerxml.NERSC)
	for _, e := range h.Entries {
		text.Entries = append(text.Entries, headerxml.Entry(e))
	}
	c := &configuration{
		heading: format.Heading{Description: describe(h.Dims, h.Colors, h.WordSize, h.Value("CREATION_DATE")), Checkable: h.Value("CHECKSUM") != ""},
		claims:  text.Claims(),
		xml:     text.Marshal(),
		raw:     []disk.Span{disk.SpanOf(file, "nersc-header", 0, start), disk.SpanOf(file, "nersc-links", start, h.LinksSize())},
	}
	c.noteDoubts(h, options.Name)
	var order byteOrderOnce
	c.stored = func() (format.Stored, error) {
		bigEndian, err := order.find(h, c.links())
		if err != nil {
			return format.Stored{}, err
		}
		return storedNERSC(h, c.heading.Description, c.links(), bigEndian), nil
	}
	return c, nil
}

// readNERSCHeader tries a short read first, since few headers need more.
func readNERSCHeader(file *disk.Contents) (h nersc.Header, err error) {
	for _, length := range []int64{16 << 10, nersc.MaxHeader} {
		head := disk.SpanOf(file, "", 0, min(length, file.Size())).All()
		if h, err = nersc.Parse(head, file.Size()); err == nil {
			break
		}
	}
	return h, err
}

func (c *configuration) noteDoubts(h nersc.Header, name string) {
	if err := (nerscDigest{header: h}).unreadable(); err != nil {
		c.summary.Damage = append(c.summary.Damage, fmt.Errorf("%s: %w", name, err))
	}
	if h.Plaquette == nil && h.Value("PLAQUETTE") != "" {
		c.notef("%s: PLAQUETTE = %.40q is not a number, so it cannot be tested", name, h.Value("PLAQUETTE"))
	}
	if h.LinkTrace == nil && h.Value("LINK_TRACE") != "" {
		c.notef("%s: LINK_TRACE = %.40q is not a number, so it cannot be tested", name, h.Value("LINK_TRACE"))
	}
	if h.Order == nersc.Unstated && h.Checksum == nil {
		c.notef("%s: FLOATING_POINT names no byte order, and no CHECKSUM tells: it is read as big-endian", name)
	}
}

func storedNERSC(h nersc.Header, whole field.Description, links disk.Span, bigEndian bool) format.Stored {
	packed := whole
	packed.Shape, packed.Typesize = []int{4, h.Rows, h.Colors}, whole.Typesize/h.Colors*h.Rows
	return format.Stored{
		Parts: []disk.Span{links}, SiteSize: packed.SiteSize(), Digest: nerscDigest{h, bigEndian},
		Source: func(parts []lattice.Storage) field.Source {
			source, _ := field.WithRows(field.Source{Description: packed, Storage: parts[0], BigEndian: bigEndian}, h.Colors) // SU(N) has the rule
			source.Description = whole
			return source
		},
	}
}

// A byteOrderOnce settles the byte order of a file that does not state it. That
// takes a pass over the links, so it waits until they are wanted.
type byteOrderOnce struct {
	mu               sync.Mutex
	known, bigEndian bool
}

// find takes big-endian, unless only the little-endian checksum matches.
func (o *byteOrderOnce) find(h nersc.Header, links disk.Span) (bigEndian bool, err error) {
	if h.Order != nersc.Unstated || h.Checksum == nil {
		return h.Order != nersc.Little, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.known {
		return o.bigEndian, nil
	}
	var big, little uint32
	err = disk.Guard(func() error {
		for block := range parallel.BlockCount(links.Length) {
			links.Use(block*parallel.BlockSize, parallel.BlockLength(block, links.Length), func(data []byte) {
				big, little = big+nersc.Sum(data, true), little+nersc.Sum(data, false)
			})
		}
		return nil
	})
	// If neither matches, the file is damaged, and may yet be mended.
	o.known = err == nil && (big == *h.Checksum || little == *h.Checksum)
	o.bigEndian = big == *h.Checksum || little != *h.Checksum
	return o.bigEndian, err
}

type nerscDigest struct {
	header    nersc.Header
	bigEndian bool
}

func (d nerscDigest) Sum(part int, offset int64, data []byte) format.Share {
	if d.header.Checksum == nil {
		return format.Unchecked{}.Sum(part, offset, data)
	}
	return format.Share{nersc.Sum(data, d.bigEndian)}
}

func (nerscDigest) Add(a, b format.Share) format.Share { return format.Share{a[0] + b[0]} }

func (d nerscDigest) Check(total format.Share) error {
	switch err := d.unreadable(); {
	case err != nil:
		return err
	case d.header.Checksum == nil:
		return format.ErrUnchecked
	case total[0] != *d.header.Checksum:
		return errs.Damagedf("%w: the NERSC header says %x, but the links give %x", errs.ErrChecksum, *d.header.Checksum, total[0])
	default:
		return nil
	}
}

func (d nerscDigest) unreadable() error {
	if text := d.header.Value("CHECKSUM"); text != "" && d.header.Checksum == nil {
		return errs.Damagedf("the checksum is unreadable: expected up to 8 hexadecimal digits, found %.40q", text)
	}
	return nil
}
