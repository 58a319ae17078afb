package frame_test

import (
	"bytes"
	"fmt"
	"io"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
)

func ExampleReader_SeekRecord() {
	var buffer bytes.Buffer
	format := dime.Format(3) // chunks of three bytes
	for _, name := range []string{"first", "second", "third"} {
		w, _ := format.NewWriter(&buffer, frame.Header{Type: "text/" + name, Length: int64(len(name))})
		fmt.Fprint(w, name)
		w.Close()
	}

	file := bytes.NewReader(buffer.Bytes())
	r := frame.NewReader(format, file, file.Size())
	_, err := r.SeekRecord(2, io.SeekStart, "text/first")
	fmt.Println(err)
	last, _ := r.SeekRecord(2, io.SeekStart, "text/third")
	previous, _ := r.SeekRecord(-2, io.SeekCurrent, "")
	data, _ := io.ReadAll(previous.Open(file))
	fmt.Println(last.Type, string(data))
	// Output:
	// wrong record type: expected record 2 to be "text/first", found "text/third"
	// text/third second
}
