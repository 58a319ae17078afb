package tests

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// physicsLinks returns an SU(3) field on 4,2,2,4 whose y links turn by a quarter with each
// step in x. Its xy planes give 1/3 and the others 1, so the plaquette is 8/9. The link trace is 5/6.
func physicsLinks() (links []complex128) {
	turns := []complex128{1, 1i, -1, -1i}
	for site := range 64 {
		for mu := range 4 {
			link := []complex128{1, 0, 0, 0, 1, 0, 0, 0, 1}
			if mu == 1 {
				link[0], link[4] = turns[site%4], turns[(4-site%4)%4]
			}
			links = append(links, link...)
		}
	}
	return links
}

func physicsFrame(frameType string, data []byte) []byte {
	header := binary.BigEndian.AppendUint64([]byte{0x45, 0x67, 0x89, 0xab, 0, 1, 0xc0, 0}, uint64(len(data)))
	return slices.Concat(header, []byte(frameType), make([]byte, 128-len(frameType)), data, make([]byte, -len(data)&7))
}

// physicsILDG writes links with no checksum, after some text records given as type and text.
func physicsILDG(t *testing.T, path string, links []complex128, order binary.ByteOrder, texts ...string) {
	t.Helper()
	var file []byte
	texts = append(texts, "ildg-format", "<ildgFormat><field>su3gauge</field><precision>64</precision><lx>4</lx><ly>2</ly><lz>2</lz><lt>4</lt></ildgFormat>")
	for pair := range slices.Chunk(texts, 2) {
		file = append(file, physicsFrame(pair[0], []byte(pair[1]))...)
	}
	data, err := binary.Append(nil, order, links)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, append(file, physicsFrame("ildg-binary-data", data)...), 0o666))
}

// physicsDir returns a directory with physicsLinks as "bare", and with a checksum and an LFN as "good".
func physicsDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	physicsILDG(t, dir+"/bare", physicsLinks(), binary.BigEndian)
	commandOutput(t, dir, "convert bare good --ildg --lfn lfn://e/good")
	return dir
}

// physicsRow is an object of `stats --json`.
type physicsRow struct {
	File             string
	Record           int
	Plaquette        *float64
	ClaimedPlaquette *float64 `json:"claimed_plaquette"`
	Spatial          *float64 `json:"plaquette_spatial"`
	Temporal         *float64 `json:"plaquette_temporal"`
	LinkTrace        *float64 `json:"link_trace"`
	ClaimedLinkTrace *float64 `json:"claimed_link_trace"`
	Unitarity, Norm2 *float64
	NotFinite        int       `json:"not_finite"`
	SliceNorms       []float64 `json:"norm2_per_t"`
	Mismatches       []string
}

func physicsStats(t *testing.T, dir string, args ...string) (rows []physicsRow) {
	t.Helper()
	must(t, json.Unmarshal([]byte(run(t, dir, qiofs, append([]string{"stats", "--json"}, args...)...)), &rows))
	return rows
}

func physicsNear(t *testing.T, what string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is null, not %v", what, want)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s is %v, not %v", what, *got, want)
	}
}

func physicsSpoil(t *testing.T, dir, file string, offset int) {
	t.Helper()
	sh(t, dir, fmt.Sprintf("printf '\\x55\\x55' | dd of=%s bs=1 seek=%d conv=notrunc status=none", file, offset))
}
