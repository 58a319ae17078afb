package headerxml

import (
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/codec/nersc"
)

func TestAHeaderComesBackFromItsXML(t *testing.T) {
	awkward := Entry{`a "<key>"`, `"x" & <y>`}
	text := New(NERSC, awkward).Marshal()
	if got := NERSCEntries(text); !slices.Equal(got, []nersc.Entry{nersc.Entry(awkward)}) || !Holds(text, "nersc") {
		t.Errorf("got %q from %s", got, text)
	}
	if Holds(text, "milc") || MILCInfo(text) != nil || OpenQCDPlaquette(text) != "" {
		t.Error("a NERSC header is taken for another format's")
	}
	withInfo := New(MILC)
	withInfo.Info = &Info{[]Entry{awkward}}
	if got := MILCInfo(withInfo.Marshal()); !slices.Equal(got, milc.Info{milc.Entry(awkward)}) {
		t.Errorf("got %q", got)
	}
	if got := OpenQCDPlaquette(New(OpenQCD, Entry{"nx", "4"}, Entry{PlaquetteKey, "0.5"}).Marshal()); got != "0.5" {
		t.Errorf("got %q", got)
	}
}
