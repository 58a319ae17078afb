package write

import (
	"bytes"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
)

// MissingXML stands in for user metadata that was never given.
const MissingXML = qio.MissingXML

func framing(c packing.Container, chunkSize int64) frame.Format {
	if c == packing.DIME {
		return dime.Format(chunkSize)
	}
	return lime.Format()
}

// CheckText returns user text without the NUL that may end it. Text that could not be read back whole is refused.
func CheckText(text []byte) ([]byte, error) {
	text = bytes.TrimRight(text, "\x00")
	if len(text) >= qio.MaxText {
		return nil, errs.Invalidf("the text has %d bytes, but the limit is 64 MiB", len(text))
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, errs.Invalidf("the text has a NUL at byte %d, where readers would cut it: save it as UTF-8", at)
	}
	return text, nil
}
