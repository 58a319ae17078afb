package qio

import (
	"bytes"
	"errors"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

// A sumState says what became of a record's checksum.
type sumState uint8

const (
	sumAbsent sumState = iota // its writer stored none
	sumStored
	sumLost // it was cut off or overwritten
)

// readChecksum looks at the frames of a record up to the one numbered end. Damage, if not nil, lies there.
func (x *indexer) readChecksum(r *Record, c candidate, end int, damage error) {
	text := bytes.TrimSpace(r.Frame(c.Checksum).Text())
	switch {
	case c.Checksum == Absent && x.hadChecksum(r, c, end, damage):
		r.sumState = sumLost
		if damage == nil {
			x.damaged("it is cut off: it ends without the checksum of record %d", r.number)
		}
	case c.Checksum == Absent, string(text) == "0": // the first version of QIO wrote that for none
	default:
		sum, err := scidac.ParseChecksum(text)
		switch {
		case err != nil:
			r.sumState = sumLost
			x.damaged("record %d: its checksum is unreadable: %w", r.number, err)
		case sum != scidac.Checksum{}: // two zeros stand for a sum that the writer did not take
			r.checksum, r.sumState = lattice.Checksum(sum), sumStored
		}
	}
}

// hadChecksum tells a record that has lost its checksum from one whose writer stores none.
func (x *indexer) hadChecksum(r *Record, c candidate, end int, damage error) bool {
	master := x.file.Master()
	isLast := end == master.NumFrames()
	switch {
	case c.Private != Absent && errors.Is(c.cutOffBy, frame.ErrMalformed): // something overwrote the next header
		return true
	case isLast && damage != nil && master.endsWithinChecksum():
		return true
	case isLast && damage == nil && r.number > 0 && r.isWrittenLike(x.file.At(r.number-1)):
		return true
	default:
		// QIO ends a record's message with the checksum. Other writers may just forget the flag.
		return (c.Private != Absent || damage != nil) && master.messageBreaksOff(int(c.Binary), end, isLast || damage != nil)
	}
}

// isWrittenLike reports whether an earlier record has a checksum, and flags its data as this one does.
func (r *Record) isWrittenLike(earlier *Record) bool {
	return earlier.group.Checksum != Absent && earlier.Frame(earlier.group.Binary).Ends == r.Frame(r.group.Binary).Ends
}

// messageBreaksOff reports whether the message that runs on through frame n has no end:
// another begins first, or else there are no more frames after the one before end.
func (v *Volume) messageBreaksOff(n, end int, noMore bool) bool {
	if !v.Frame(0).Begins || v.Frame(n).Begins { // this writer's flags mean nothing
		return false
	}
	for ; n < end; n++ {
		if f := v.Frame(n); f.Begins || f.Ends {
			return f.Begins
		}
	}
	return noMore
}

// endsWithinChecksum reports whether the broken frame at the volume's end has the type of a checksum.
func (v *Volume) endsWithinChecksum() bool {
	header := make([]byte, 64)
	n, _ := v.ReadAt(header, v.End()) // it may well be shorter
	return bytes.Contains(header[:n], []byte(TypeChecksum))
}
