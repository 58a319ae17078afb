package disk

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

func openNoise(t *testing.T, size int) (*Contents, []byte) {
	t.Helper()
	data, path := make([]byte, size), filepath.Join(t.TempDir(), "file")
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := OpenContents(path)
	if err != nil {
		t.Fatal(err)
	}
	return file, data
}

func TestSpansReadAlikeMappedOrNot(t *testing.T) {
	const siteSize, chunk, pitch = 24, 1001, 1013
	for _, mapped := range []bool{true, false} {
		for _, descriptor := range []bool{true, false} {
			file, data := openNoise(t, 100*pitch)
			defer file.Close()
			if !mapped {
				file.mapping.close()
			}
			if !descriptor {
				file.CloseDescriptor()
			}
			chunked, joined := Span{frame.Frame{}, file}, []byte{}
			for at := int64(0); at < 100*pitch; at += pitch {
				_ = chunked.AddChunk(at, chunk)
				joined = append(joined, data[at:at+chunk]...)
			}
			for span, want := range map[*Span][]byte{&chunked: joined, new(SpanOf(file, "", 7, 100*chunk)): data[7:][:100*chunk]} {
				for _, m := range []lattice.Move{{Step: 1, Count: 4000, Size: 24, Pitch: 24}, {Position: 5, Step: 2, Count: 999, Skip: 8, Size: 12, Pitch: 16}, {Position: 1, Step: 900, Count: 4, Size: 24, Pitch: 24}} {
					got, expected := make([]byte, int(m.Count)*m.Pitch), make([]byte, int(m.Count)*m.Pitch)
					lattice.Contiguous{Data: want, SiteSize: siteSize}.Fetch(expected, m)
					if err := Guard(func() error { span.Storage(siteSize).Fetch(got, m); return nil }); err != nil || !bytes.Equal(got, expected) {
						t.Errorf("mapped %v, with a descriptor %v, %+v: %v", mapped, descriptor, m, err)
					}
				}
			}
		}
	}
}

func TestAWatchTellsChangesApart(t *testing.T) {
	file, _ := openNoise(t, 100)
	intact := true
	w := NewWatch("file", func() bool { return intact })
	w.Add(file)
	defer w.Release()
	want := func(step string, err error, changes int64, rewritten bool) {
		t.Helper()
		if err = errors.Join(err, w.Check()); err != nil || w.State().Changes != changes || w.State().Rewritten != rewritten {
			t.Fatalf("%s: %+v, %v", step, w.State(), err)
		}
	}
	want("at first", nil, 0, false)

	done := w.Own()
	err := os.Truncate(file.Path, 200)
	done()
	want("after its own append", err, 0, false)
	if w.Epoch() == 1 || w.Outdated() {
		t.Errorf("after its own append: %+v", w.State())
	}

	want("after touch", os.Chtimes(file.Path, time.Time{}, time.Unix(1, 0)), 1, true)
	if !w.Outdated() {
		t.Error("it is not outdated")
	}

	intact = false
	if err := errors.Join(os.Truncate(file.Path, 300), w.Check()); !errors.Is(err, errs.ErrChanged) {
		t.Errorf("after a change to the metadata: %v", err)
	}
}

func TestAVolumeOutOfSightIsAlwaysChanging(t *testing.T) {
	file, _ := openNoise(t, 100)
	file.CloseDescriptor()
	w := NewWatch("file", func() bool { return true })
	w.Add(file)
	defer w.Release()
	if err := os.Rename(file.Path, file.Path+".moved"); err != nil {
		t.Fatal(err)
	}
	for epoch := range int64(3) {
		w.settleAt = time.Time{}
		if err := w.Check(); err != nil || w.State() != (State{Epoch: epoch + 2, Changes: 1}) {
			t.Fatalf("%+v, %v", w.State(), err)
		}
	}
}

func TestAPartOfAFileIsAFileOfItsOwn(t *testing.T) {
	whole, data := openNoise(t, 20000)
	defer whole.Close()
	const start, size = 4608, 9000
	source, _ := OpenSource(whole.Path)
	file, err := ContentsOf(PartOf(source, start, size), "part", Files{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	span, mapped, read := SpanOf(file, "", 0, size), make([]byte, size), make([]byte, size+1)
	span.Read(mapped, 0)
	n, _ := file.ReadAt(read, 0)
	if want := data[start:][:size]; !bytes.Equal(mapped, want) || !bytes.Equal(read[:n], want) {
		t.Error("its bytes are not those of its range")
	}
	if file.Size() != size || file.File() != nil || file.Opened().SameFile(whole.Opened()) {
		t.Errorf("it passes for the whole file: %+v", file.Opened())
	}
}
