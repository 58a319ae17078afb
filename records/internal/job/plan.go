package job

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/input"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// A plan is what the first process decides for all.
type plan struct {
	// ID tells this job from an earlier one of the same name.
	ID          string
	Description field.Description
	View        field.View
	// Checksum, if not nil, came with the input, and must be that of the record.
	Checksum    *lattice.Checksum
	Terms       []term
	Reservation *write.Reservation
}

// A term is something on which all processes must agree.
type term struct{ Name, Value string }

func (p *plan) nodes() int { return int(p.View.Grid.Volume()) }

func (p *plan) marshal() (string, error) {
	text, err := json.Marshal(p)
	return string(text), err
}

func parsePlan(notice string) (*plan, error) {
	p := new(plan)
	err := json.Unmarshal([]byte(notice), p)
	if err == nil && (p.Reservation == nil || len(p.Reservation.Volumes) == 0) {
		err = errors.New("it reserves nothing")
	}
	if d := p.Description; err == nil && (d.Element > dtype.Complex128 || d.Kind > field.Hypercube) {
		err = errors.New("it describes no record that can be written")
	}
	if err == nil {
		_, err = field.Completed(p.Description, p.Description.Extents)
	}
	if err == nil {
		_, err = field.Arrange(p.Description, p.View)
	}
	if err != nil {
		return nil, fmt.Errorf("its plan is damaged: %w", err)
	}
	return p, nil
}

// termsOf leaves out the byte order, in which hosts may differ.
func (j *Job) termsOf(r *input.Record) []term {
	d, v, p := r.Description, r.View, j.Options.Packaging
	return []term{
		{"the record", fmt.Sprintf("%s %s of %s, shape %v", d.Kind, d.Box, d.Element, d.Shape)},
		{"the datatype", fmt.Sprintf("%q, %d of %d bytes", d.Datatype, d.Datacount, d.Typesize)},
		{"the grid", fmt.Sprintf("%q", v.Grid)},
		{"the order of nodes", v.NodeOrder.String() + " fastest"},
		{"the order of sites", v.Order.String()},
		{"the layout", fmt.Sprintf("%q", v.Layout)},
		{"the record's XML", fmt.Sprintf("%d bytes with the hash %.6x", len(r.XML), sha256.Sum256(r.XML))},
		{"the checksum", fmt.Sprint(r.Checksum)},
		{"ILDG", fmt.Sprintf("%t, with the LFN %q", p.ILDG, p.LFN)},
		{"the packaging", fmt.Sprintf("%s, volume format %d, native order %t, chunk size %d", p.Container, p.Volumes, p.Native, p.ChunkSize)},
	}
}

// agree checks that this process means the record that the job began with.
func (s *session) agree(r *input.Record) error {
	if given := s.Options.Extents; given != nil && given.String() != s.plan.Description.Extents.String() {
		return errs.Invalidf("expected the extents %s, found %s", given, s.plan.Description.Extents)
	}
	for i, mine := range s.termsOf(r) {
		if i < len(s.plan.Terms) && mine != s.plan.Terms[i] {
			return errs.Invalidf("its processes disagree on %s: it began with %s, but this one has %s; run all with the same options, or give it up with --abort",
				mine.Name, s.plan.Terms[i].Value, mine.Value)
		}
	}
	return nil
}

// begin looks at the input before it changes anything, so that a mistake leaves no file behind.
func (j *Job) begin(member *board.Member, resolve func(lattice.Extents) (*input.Record, error)) (_ *plan, err error) {
	board.Reveal(j.Master)
	extents, isNew := j.Options.Extents, j.Create && !disk.Exists(j.Master)
	if !isNew {
		if extents, err = j.File.Extents(); err != nil {
			return nil, err
		}
	}
	r, err := resolve(extents)
	if err != nil {
		return nil, err
	}
	if isNew {
		if err := j.create(member); err != nil {
			return nil, err
		}
	}
	p := &plan{ID: rand.Text(), Description: r.Description, View: r.View, Checksum: r.Checksum, Terms: j.termsOf(r)}
	p.Description.Date = time.Now().UTC().Format(time.ANSIC) + " UTC"
	if p.Reservation, err = write.Plan(j.Master, j.Options, write.Record{Description: p.Description, XML: r.XML}); err != nil {
		return nil, err
	}
	return p, member.Guard(func() error {
		if err := leaveBallast(member.Board, p.nodes()); err != nil {
			return err
		}
		if err := p.Reservation.Reserve(j.dir()); err != nil {
			return errors.Join(err, p.Reservation.Abandon(j.dir()))
		}
		return nil
	})
}

// create makes the file. A process that died making a set has left volumes with
// no master. They are replaced, but only if the board shows them to be this job's.
func (j *Job) create(member *board.Member) error {
	options, attempts := j.Options, board.Log[struct{}]{Board: member.Board, Name: "create"}
	if _, hasVolumes := qio.FindSet(j.Path); disk.Exists(j.Path) || hasVolumes && attempts.Count() == 0 {
		return disk.Taken(j.Path)
	}
	earlier, err := attempts.Append(member, struct{}{})
	if err != nil {
		return err
	}
	options.Truncate = earlier > 0
	return member.Guard(func() error { return write.Create(j.Path, options) })
}
