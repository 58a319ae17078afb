package binx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextSize = 1 << 20

// newDecoder reads UTF-8, or the encoding of a byte order mark.
func newDecoder(data []byte) (*xml.Decoder, error) {
	if len(data) > maxTextSize {
		return nil, fmt.Errorf("%w: %d bytes of text, and the limit is %d", ErrInvalid, len(data), maxTextSize)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	// C programs write the terminating NUL. After UTF-16 it is half a
	// character, which decodes as U+FFFD.
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x00\uFFFD \t\r\n")))
	// Editors leave the declaration as it was when they change the encoding.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder, nil
}
