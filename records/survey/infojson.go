package survey

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/qiofs/qiofs/records/report/plain"
)

// WriteJSON writes info.json, a record at a time.
func (l Listing) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	fmt.Fprintf(out, "{\n  \"file\": %s", nestedJSON(l.Name, 1))
	writeMember(out, "extents", l.File.Extents())
	writeMember(out, "container", l.File.Format())
	writeMember(out, "volumes", len(l.File.Paths()))
	writeMember(out, "view", l.spellView(l.View))
	if number, known := l.File.Number(); known {
		writeMember(out, "number", number)
	}
	if text, err := l.xml(l.File.XML); err != nil {
		return err
	} else if text != nil {
		writeMember(out, "xml", text)
	}

	fmt.Fprint(out, ",\n  \"records\": ")
	list := jsonList{out: out, depth: 1}
	for info, err := range l.Records() {
		if err != nil {
			return err
		}
		addItem(&list, info)
	}
	list.end()

	if l.Job != nil {
		writeMember(out, "job", l.Job)
	}
	if damage := l.File.Damage(); len(damage) > 0 {
		fmt.Fprint(out, ",\n  \"damage\": ")
		list = jsonList{out: out, depth: 1}
		for _, err := range damage {
			addItem(&list, err.Error())
		}
		list.end()
	}
	fmt.Fprint(out, "\n}\n")
	return out.Flush()
}

// WriteRawJSON writes a list with a [RawInfo] for each physical record.
func (l Listing) WriteRawJSON(w io.Writer) error {
	list := jsonList{out: bufio.NewWriter(w)}
	for n := range l.File.RawCount() {
		addItem(&list, l.Raw(n))
	}
	list.end()
	fmt.Fprintln(list.out)
	return list.out.Flush()
}

// writeMember adds a key and its value to the outermost object.
func writeMember[T any](out *bufio.Writer, key string, value T) {
	fmt.Fprintf(out, ",\n  %q: %s", key, nestedJSON(value, 1))
}

// A jsonList writes a list item by item, laid out as encoding/json would lay out the whole.
type jsonList struct {
	out   *bufio.Writer
	depth int // of the list in its document
	begun bool
}

func addItem[T any](list *jsonList, item T) {
	separator := "["
	if list.begun {
		separator = ","
	}
	list.begun = true
	fmt.Fprintf(list.out, "%s%s%s", separator, newline(list.depth+1), nestedJSON(item, list.depth+1))
}

func (list *jsonList) end() {
	if list.begun {
		fmt.Fprintf(list.out, "%s]", newline(list.depth))
	} else {
		fmt.Fprint(list.out, "[]")
	}
}

// nestedJSON spells a value that lies depth levels inside a document.
func nestedJSON[T any](value T, depth int) []byte {
	text, _ := plain.JSON(value) // strings and integers cannot fail
	return bytes.ReplaceAll(bytes.TrimSuffix(text, newline(0)), newline(0), newline(depth))
}

func newline(depth int) []byte { return append([]byte{'\n'}, bytes.Repeat([]byte("  "), depth)...) }
