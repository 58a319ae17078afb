package scidac

import (
	"reflect"
	"testing"
)

func TestOtherSpellings(t *testing.T) {
	if c, err := ParseChecksum([]byte("<suma> 0x00aB\n</suma><!-- <sumb>2 --><q:sumb>1</q:sumb>")); err != nil || c != (Checksum{0xab, 1}) {
		t.Errorf("got %v, %v", c, err)
	}
	if f, err := ParseFile([]byte("\n<?xml version=\"1.0?><dims>4 8 </dims><multifile>1</multifile>")); err != nil || !reflect.DeepEqual(f, File{Dims: []int{4, 8}}) {
		t.Errorf("got %v, %v", f, err)
	}
	if r, err := ParseRecord([]byte("<globaldata>1</globaldata><colors>-77</colors>")); err != nil || r.Type != Global {
		t.Errorf("got %v, %v", r, err)
	}
}

// Whatever parses keeps its numbers when it is written again.
func FuzzParse(f *testing.F) {
	f.Add(File{Dims: []int{4, 8}, VolumeFormat: Partfile}.Marshal())
	f.Add(Record{Type: Hypercube, Lower: []int{0}, Upper: []int{1}, Datatype: "a<b", Typesize: 4}.Marshal())
	f.Add(Checksum{1, 0xffffffff}.Marshal())
	f.Add(Format{Dims: []int{1, 2, 3, 4}, WordSize: 8, Field: "sp4gauge", Rows: 2}.MarshalILDG())
	f.Add([]byte("<dimension><elem>4</elem></dimension><floating_point>IEEE32BIG</floating_point>"))
	f.Fuzz(func(t *testing.T, text []byte) {
		same := func(a, b any) {
			if !reflect.DeepEqual(a, b) {
				t.Fatalf("%+v came back as %+v", a, b)
			}
		}
		if file, err := ParseFile(text); err == nil {
			again, _ := ParseFile(file.Marshal())
			same(file, again)
		}
		if r, err := ParseRecord(text); err == nil {
			again, _ := ParseRecord(r.Marshal())
			again.Date, again.Datatype, again.Precision = r.Date, r.Datatype, r.Precision
			same(r, again)
		}
		if c, err := ParseChecksum(text); err == nil {
			again, _ := ParseChecksum(c.Marshal())
			same(c, again)
		}
		if format, err := ParseFormat(text); err == nil && len(format.Dims) == 4 {
			again, _ := ParseFormat(format.MarshalILDG())
			same(format.Dims, again.Dims)
		}
	})
}
