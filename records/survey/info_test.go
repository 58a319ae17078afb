package survey_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// listedFile has a field and then global data, or no record at all.
func listedFile(t *testing.T, empty bool) *store.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: lattice.Extents{4, 2}})
	if err == nil && !empty {
		err = errors.Join(
			records.Write(w, records.Group{}, make([]float32, 8)),
			records.Write(w, records.Group{Description: records.Description{Kind: records.Global}}, []float64{1, 2}))
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	file, err := store.Open(path, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestStreamedJSONIsLaidOutAsAWholeDocument(t *testing.T) {
	for _, empty := range []bool{false, true} {
		listing := survey.Listing{File: listedFile(t, empty), Name: "a\"b\n"}
		var info, raw bytes.Buffer
		if err := errors.Join(listing.WriteJSON(&info), listing.WriteRawJSON(&raw)); err != nil {
			t.Fatal(err)
		}
		for _, streamed := range []*bytes.Buffer{&info, &raw} {
			var whole bytes.Buffer
			if err := json.Indent(&whole, streamed.Bytes(), "", "  "); err != nil || whole.String() != streamed.String() {
				t.Errorf("expected\n%s\nfound\n%s\n%v", &whole, streamed, err)
			}
		}
	}
}

func TestListingNamesAViewOnlyWhereItMatters(t *testing.T) {
	file, evenOdd := listedFile(t, false), field.View{Order: lattice.EvenOdd}
	listing := survey.Listing{File: file, Entries: slices.Values([]survey.ListingEntry{
		{Name: "field", Record: file.Record(0), View: evenOdd},
		{Name: "global", Record: file.Record(1), View: evenOdd},
	})}
	var listed []records.RecordInfo
	for info, err := range listing.Records() {
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, info)
	}
	if field := listed[0]; field.Name != "field" || !slices.Equal(field.Shape, []int{2, 2, 2}) || field.View == nil || field.View.Order != "even-odd" {
		t.Errorf("expected the field in its own view, found %+v", field)
	}
	if global := listed[1]; global.View != nil {
		t.Errorf("an order means nothing to global data, but it has the view %+v", *global.View)
	}
}

func TestNumberedNamesHaveOneWidth(t *testing.T) {
	found := []string{survey.Numbered(0, 1), survey.Numbered(9999, 10_000), survey.Numbered(7, 10_001)}
	if want := []string{"0000", "9999", "00007"}; !slices.Equal(found, want) {
		t.Errorf("expected %q, found %q", want, found)
	}
}
