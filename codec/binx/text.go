package binx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextSize = 1 << 20

// decodeText returns data as UTF-8. A byte order mark overrides the XML
// declaration, which editors leave as it was when they change the encoding.
func decodeText(data []byte) ([]byte, error) {
	if len(data) > maxTextSize {
		return nil, fmt.Errorf("%w: %d bytes of text, and the limit is %d", ErrInvalid, len(data), maxTextSize)
	}
	declared, err := declaredEncoding(data)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(declared), data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	// C programs write the terminating NUL. After UTF-16 it is half a
	// character, which decodes as U+FFFD.
	return bytes.TrimRight(text, "\x00\uFFFD \t\r\n"), nil
}

func declaredEncoding(data []byte) (transform.Transformer, error) {
	label := encodingLabel(data)
	encoding, name := charset.Lookup(label)
	switch {
	// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
	case label == "", name == "utf-8", strings.HasPrefix(name, "utf-16"):
		return transform.Nop, nil
	case encoding == nil:
		return nil, fmt.Errorf("%w: unknown encoding %q", ErrInvalid, label)
	default:
		return encoding.NewDecoder(), nil
	}
}

// encodingLabel returns the encoding in the XML declaration, if there is one.
func encodingLabel(data []byte) string {
	token, _ := newDecoder(bytes.TrimSpace(data)).RawToken() // readTree reports bad XML
	declaration, ok := token.(xml.ProcInst)
	if !ok || declaration.Target != "xml" {
		return ""
	}
	// encoding/xml allows spaces around "=" in a tag, but not in a declaration.
	var tag struct {
		Encoding string `xml:"encoding,attr"`
	}
	if xml.Unmarshal(fmt.Appendf(nil, "<tag %s/>", declaration.Inst), &tag) != nil {
		return ""
	}
	return strings.TrimSpace(tag.Encoding)
}

// newDecoder returns a decoder that leaves the encoding to decodeText.
func newDecoder(text []byte) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder
}
