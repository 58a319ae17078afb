package records

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/internal/qio"
)

func framing(packaging Packaging) frame.Format {
	if packaging.Container == DIME {
		return dime.Format(0)
	}
	return lime.Format()
}

func eachContainer(t *testing.T, test func(t *testing.T, packaging Packaging)) {
	for _, container := range []Container{LIME, DIME} {
		t.Run(container.String(), func(t *testing.T) { test(t, Packaging{Container: container}) })
	}
}

func TestHarmlessTailsAreMended(t *testing.T) {
	eachContainer(t, func(t *testing.T, packaging Packaging) {
		groups, format := mixedGroups()[:2], framing(packaging)
		// The checksum's length decides the padding, of which two bytes are needed.
		for seed := uint64(0); -(len(sumPiece(groups[0].Data, 48).data)+1)&3 < 2; seed++ {
			groups[0].Data = noise(seed, 8*48)
		}
		first, both := create(t, small, packaging, groups[0]), create(t, small, packaging, groups...)
		sound, dataEnd := must(os.ReadFile(first)), open(t, first, Options{}).file.Index().(*qio.File).Master().DataEnd()
		unsealed := slices.Concat(sound, format.Pending[:], must(os.ReadFile(both))[len(sound)+4:])
		for name, data := range map[string][]byte{
			"no padding": sound[:dataEnd], "newline for padding": append(slices.Clone(sound[:dataEnd]), '\n'),
			"newline": append(slices.Clone(sound), '\n'), "zeros": append(slices.Clone(sound), make([]byte, format.HeaderSize)...),
			"one byte of the mark": unsealed[:len(sound)+1], "half a group": unsealed[:len(sound)+400], "a whole group": unsealed,
		} {
			t.Run(name, func(t *testing.T) {
				path := save(t, tempPath(t), data)
				f := open(t, path, Options{})
				wantGroups(t, f, groups[0])
				if want := len(data) > len(sound) && name != "newline"; f.file.Pending() != want {
					t.Errorf("Pending is %v", f.file.Pending())
				}
				w := writer(t, path, WriteOptions{Mode: Append})
				check(t, w.Append(groups[1]))
				wantSameBytes(t, path, both)
				wantGroups(t, w.File(), groups...)
			})
		}
	})
}

func TestDamageIsNeverCut(t *testing.T) {
	eachContainer(t, func(t *testing.T, packaging Packaging) {
		groups, format := mixedGroups(), framing(packaging)
		sound, all := must(os.ReadFile(create(t, small, packaging, groups[0]))), must(os.ReadFile(create(t, small, packaging, groups...)))
		for name, tail := range map[string][]byte{
			"junk": []byte("junk"), "two newlines": []byte("\n\n"), "many zeros": make([]byte, format.HeaderSize+1),
			"half a sealed group":           all[len(sound):][:401],
			"records after a pending group": slices.Concat(format.Pending[:], all[len(sound)+4:]),
		} {
			data := slices.Concat(sound, tail)
			path := save(t, tempPath(t), data)
			_, err := OpenWriter(path, WriteOptions{Mode: Append})
			wantError(t, err, ErrDamaged, "salvage")
			wantPayload(t, open(t, path, Options{}).all()[0], storedView, groups[0].Data)
			if !bytes.Equal(must(os.ReadFile(path)), data) {
				t.Errorf("%s: the file changed", name)
			}
		}
	})
}

func TestAnEmptyLastChunkIsNotTakenForPadding(t *testing.T) {
	groups := mixedGroups()[:2]
	path := create(t, small, Packaging{Container: DIME}, groups[0])
	data, last := must(os.ReadFile(path)), frameOf(open(t, path, Options{}).Record(0), checksumFrame).Offset
	const continues, ends = 1, 2
	data[last] ^= continues | ends
	data = append(data, 8|ends, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\n')

	w := writer(t, save(t, tempPath(t), data), WriteOptions{Mode: Append})
	check(t, w.Append(groups[1]))
	wantGroups(t, open(t, w.File().file.Paths()[0], Options{}), groups...)

	w = writer(t, save(t, tempPath(t), data), WriteOptions{Mode: Append})
	check(t, w.SetFileXML([]byte("<new/>")))
	wantGroups(t, w.File(), groups[0])
}

func TestEditsKeepEverythingElse(t *testing.T) {
	for _, packaging := range []Packaging{{}, {ILDG: true, LFN: "lfn://x"}, {Container: DIME}, nativeDIME(small)} {
		groups := mixedGroups()
		path := create(t, small, packaging, groups...)
		link := filepath.Join(t.TempDir(), "link")
		check(t, os.Symlink(path, link))
		check(t, os.Chmod(path, 0o640))
		reader, w := open(t, path, Options{}), writer(t, link, WriteOptions{Mode: Append})

		edited := []Group{groups[0], groups[2], noisyGroup(9, small, groups[3].Description)}
		edited[0].XML = []byte("<new/>")
		check(t, w.SetRecordXML(0, edited[0].XML))
		check(t, w.Replace(3, edited[2]))
		check(t, w.Remove(1))
		wantError(t, w.Remove(3), ErrInvalid)
		wantSameBytes(t, path, create(t, small, packaging, edited...))
		wantGroups(t, reader, groups...)
		if mode := must(os.Lstat(path)).Mode(); mode != 0o640 {
			t.Errorf("the mode became %v", mode)
		}
		_, err := OpenWriter(path, WriteOptions{Mode: Append})
		wantError(t, err, ErrLocked)
	}
}

func TestRefusedWritesLeaveTheFileAlone(t *testing.T) {
	g := mixedGroups()[0]
	path, same := create(t, small, Packaging{}, g), create(t, small, Packaging{}, g)
	_, err := OpenWriter(path, WriteOptions{Extents: small})
	wantError(t, err, os.ErrExist)
	w := writer(t, path, WriteOptions{Mode: Append})
	_, err = OpenWriter(path, WriteOptions{Mode: Truncate, Extents: small})
	wantError(t, err, ErrLocked)

	short, wrongSum, withNUL, opaque := g, g, g, g
	sum := plainSum(g.Data[48:], 48)
	short.Data, wrongSum.Checksum, withNUL.XML, opaque.Kind = g.Data[1:], &sum, []byte("a\x00b"), Opaque
	wantError(t, w.Append(short), ErrInvalid, "384", "383")
	wantError(t, w.Append(wrongSum), ErrChecksum)
	wantError(t, w.Replace(0, wrongSum), ErrChecksum)
	wantError(t, w.Append(withNUL), ErrInvalid, "NUL")
	wantError(t, w.Append(opaque), ErrInvalid, "convert")
	wantSameBytes(t, path, same)

	check(t, os.Rename(same, path))
	wantError(t, w.Append(g), ErrChanged)
}
