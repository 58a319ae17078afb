package records

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/qiofs/qiofs/lattice"
)

func TestASurveySortsNamesByTheirContents(t *testing.T) {
	dir := filepath.Dir(create(t, small, Packaging{Volumes: Multifile, Grid: lattice.Extents{2, 1, 1, 1}}))
	check(t, os.Rename(create(t, small, Packaging{}), filepath.Join(dir, "notes.txt")))
	for _, name := range []string{"conf.ildg", ".notes.txt.jobs", ".notes.txt.rewrite"} {
		save(t, filepath.Join(dir, name), []byte("<html/>"))
	}
	for _, name := range []string{"more", ".notes.txt.lock", "notes.txt.staged"} {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o755))
	}
	want := Directory{Files: []string{"file", "notes.txt"}, Others: []string{"conf.ildg"}, Subdirectories: []string{"more"}}
	if got := must(Survey(dir)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
