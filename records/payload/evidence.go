package payload

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/records/internal/format"
)

// Evidence is a proof, or the piece of one that a stripe gives.
// On disk it is a sealed array of its entries, and of one more that holds their CRC.
type evidence []entry

type entry struct {
	slot  int64
	share format.Share
}

const entrySize = 8 + 4*len(format.Share{})

func (e entry) appendTo(file []byte) []byte {
	file = binary.NativeEndian.AppendUint64(file, uint64(e.slot))
	for _, word := range e.share {
		file = binary.NativeEndian.AppendUint32(file, word)
	}
	return file
}

func parseEntry(data []byte) entry {
	e := entry{slot: int64(binary.NativeEndian.Uint64(data))}
	for i := range e.share {
		e.share[i] = binary.NativeEndian.Uint32(data[8+4*i:])
	}
	return e
}

func (e evidence) marshal() []byte {
	file := headerFor(len(e))
	for _, entry := range e {
		file = entry.appendTo(file)
	}
	return entry{share: format.Share{crc32.ChecksumIEEE(file)}}.appendTo(file)
}

func headerFor(entries int) []byte {
	header, _ := sealed.Header(int64(entries)+1, entrySize) // it fails only for more than memory holds
	return header
}

// parseEvidence returns nil for a file that is unfinished or spoilt.
func parseEvidence(file []byte) evidence {
	data := file[min(len(file), len(headerFor(0))):]
	e := make(evidence, max(len(data)/entrySize-1, 0))
	for i := range e {
		e[i] = parseEntry(data[i*entrySize:])
	}
	if !bytes.Equal(e.marshal(), file) {
		return nil
	}
	return e
}
