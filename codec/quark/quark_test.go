package quark

import (
	"encoding/xml"
	"fmt"
	"reflect"
	"testing"
)

const (
	milcInfo = `<?xml version="1.0"?><usqcdPropFile><version>1.0</version><info>gauge.filename = a
quark.kappa = 0.125000
source.description = point
source.x = 1
source.y = 0
source.z = 2
source.t = 3
</info></usqcdPropFile>`
	chromaInfo = `<Propagator><ForwardProp><FermionAction><FermAct>CLOVER</FermAct><Mass>1</Mass></FermionAction></ForwardProp>
<PropSource><Source><SourceType>%s</SourceType><t_srce>1 0 2 3</t_srce></Source><t_source>3</t_source></PropSource>
<Config_info><FermionAction><Kappa>0.2</Kappa></FermionAction></Config_info></Propagator>`
)

func TestOnlyAWritersOwnMetadataShowsIt(t *testing.T) {
	label, chroma := string(SolutionXML(1, 2, false)), fmt.Sprintf(chromaInfo, "")
	for _, c := range []struct {
		datatype, format, record, file string
		want                           Writer
	}{
		{"USQCD_F3_DiracFermion", "", label, milcInfo, MILC},
		{"USQCD_F3_DiracFermion", "", "<note/>", milcInfo, ""},
		{"USQCD_F3_DiracFermion", "", label, "<usqcdPropFile><info>" + chroma + "</info></usqcdPropFile>", Chroma},
		{"USQCD_F3_DiracFermion", "", label, "<usqcdPropFile><info>by CPS</info></usqcdPropFile>", ""},
		{"Lattice", "", "\ufeff<?xml version=\"1.0\"?>\r\n<!-- <a> -->\n" + chroma, "", Chroma},
		{"Lattice", "", "<record><Propagator/></record>", "<file><by>QDP++</by></file>", ""},
		{"GRID_D_SpinVector4_ColourVector3", "grid-format", "", "", Grid},
		{"", TypeSourceFormat, "", "", TmLQCD},
	} {
		if got := RecordWriter(c.datatype, c.format, []byte(c.record), FileWriter([]byte(c.file))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheSolveIsRead(t *testing.T) {
	point := []int{1, 0, 2, 3}
	known := Solve{Kappa: 0.125, Point: point, Time: &point[3]}
	for text, want := range map[string]Solve{
		milcInfo:                                known,
		string(PairsXML(known, false)):          known,
		string(PlainXML(known)):                 known,
		fmt.Sprintf(chromaInfo, "POINT_SOURCE"): {Kappa: 0.1, Point: point, Time: &point[3]},
		fmt.Sprintf(chromaInfo, "SHELL_SOURCE"): {Kappa: 0.1, Time: &point[3]},
		"<other><kappa>0.1</kappa></other>":     {},
	} {
		if got := ParseSolve([]byte(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	if got := ParseInverterInfo([]byte("noiter = 4\nkappa = 0.1600, mu = -0.25\n")); got.Kappa != 0.16 || got.TwistedMass != -0.25 {
		t.Errorf("tmLQCD: got %+v", got)
	}
}

func TestEachVectorKeepsItsMetadata(t *testing.T) {
	texts := [][]byte{[]byte(prolog + "<info><eigVal>0.5</eigVal></info>\n"), []byte("]]></vector><vector>&"), []byte("\xff\x00\r\n"), {}}
	packed := Vectors{Spins: 1, Colors: 3, XML: texts}.Marshal()
	if err := xml.Unmarshal(packed, new(struct{})); err != nil {
		t.Fatal(err)
	}
	if got := XMLOfVectors(packed); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", texts) {
		t.Errorf("got %q", got)
	}
}
