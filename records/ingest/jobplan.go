package ingest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
)

// A plan is what the seal needs to know of a job.
type plan struct {
	Description field.Description
	View        field.View // of the parts, which are little-endian whatever the hosts are
	XML         []byte
	Checksum    *lattice.Checksum
	Options     PutOptions
	// Volumes says that each part is a volume of a new set, and not a node's bytes as they came.
	Volumes bool
}

func (s *session) planOf(in *input) (*plan, error) {
	p := &plan{Description: in.Description, View: in.View, XML: in.XML, Checksum: in.Checksum, Options: s.PutOptions}
	p.Description.Job, p.View.ByteOrder = job.Label(s.Name), field.LittleEndian
	if s.Volumes == packing.SingleFile || !s.makesFile(s.PutOptions) {
		return p, nil
	}
	set, err := p.splitSet(s.Path)
	if err != nil {
		return nil, err
	}
	_, p.Volumes = set.VolumeOf(p.box(in.node))
	p.Volumes = p.Volumes && !s.file.exists // an old set stays whole until the new one is
	return p, nil
}

func (p *plan) group() Group {
	return Group{Description: p.Description, View: p.View, XML: p.XML, Checksum: p.Checksum}
}

// layout returns the sites of the nodes.
func (p *plan) layout() *lattice.Layout {
	layout, _ := field.LayoutOf(p.Description, p.View) // the view has been checked
	return layout
}

func (p *plan) box(node int) lattice.Box { return p.layout().NodeBox(node) }

func (p *plan) splitSet(path string) (*write.SplitSet, error) {
	target, err := p.Options.target(path)
	if err != nil {
		return nil, err
	}
	return write.NewSplitSet(target, write.Record{Description: p.Description, XML: p.XML, Checksum: p.Checksum})
}

func (p *plan) run(launch string) (job.Run, error) {
	text, err := json.Marshal(p)
	return job.Run{Launch: launch, Nodes: p.group().nodes(), Terms: p.terms(), Plan: text}, err
}

func (p *plan) terms() []job.Term {
	d, v, o := p.Description, p.View, p.Options
	plaquette := "none"
	if o.Plaquette != nil {
		plaquette = fmt.Sprint(*o.Plaquette)
	}
	term := func(name, format string, args ...any) job.Term {
		return job.Term{Name: name, Value: fmt.Sprintf(format, args...)}
	}
	return []job.Term{
		term("the extents", "%s", d.Extents),
		term("the record", "%s %s of %s, shape %v", d.Kind, d.Box, d.Element, d.Shape),
		term("the datatype", "%q, %d of %d bytes", d.Datatype, d.Datacount, d.Typesize),
		term("the basis", "%q, stored as %q", cmp.Or(v.Basis, d.Basis), d.Basis),
		term("the grid", "%q", v.Grid),
		term("the order of nodes", "%s fastest", v.NodeOrder),
		term("the order of sites", "%s", v.Order),
		term("the layout", "%q, whole sites %t", v.Layout, v.WholeSites),
		term("the record's XML", "%d bytes with the hash %.6x", len(p.XML), sha256.Sum256(p.XML)),
		term("the checksum", "%v", p.Checksum),
		term("the plaquette", "%s", plaquette),
		term("ILDG", "%t, with the LFN %q", o.ILDG, o.LFN),
		term("the packaging", "%s, volume format %d, native order %t, chunk size %d", o.Container, o.Volumes, o.Native, o.ChunkSize),
		term("the grid of volumes", "%q", o.IOGrid),
		term("overwriting", "%t", o.Overwrite),
		term("writing volumes of their own", "%t", p.Volumes),
	}
}
