package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

var writeDate = regexp.MustCompile(`<date>[^<]*</date>`)

func TestWriteCopyGivesTheSameFile(t *testing.T) {
	original, dir := shared(t, "samples/reference/mixed.scidac"), workDir(t)
	mount(t, dir, original, "old", "--order", "even-odd", "--grid", "1,2,1,2")
	for n, flags := range []string{"", "--container dime --chunk 4096", "--container dime --file-order native --order even-odd --grid 2,1,1,2"} {
		sh(t, dir, fmt.Sprintf(`
			qiofs mount made%d new --create --dims 4,6,2,8 %s
			cp old/file.xml new; cp -r old/records/* new/records; diff -r old/records new/records
			qiofs unmount new
			if [ %[1]d = 0 ]; then cp made0 copy; else rm copy; qiofs convert made%[1]d copy --format lime --file-order lex; fi`, n, flags))
		if !bytes.Equal(writeDate.ReplaceAll(read(t, dir, "copy"), nil), writeDate.ReplaceAll(read(t, original), nil)) {
			t.Errorf("the copy made with %q differs in more than its dates", flags)
		}
		run(t, dir, python(t), shared(t, "tools/qioref.py"), "strict", "copy")
	}
}

func TestWriteRefusesAHalfRecord(t *testing.T) {
	dir := workDir(t)
	mount(t, dir, shared(t, "samples/grid/grid-odd-sites.scidac"), "old")
	point := mount(t, dir, "f", "m", "--create", "--dims", "4,4,2,6")
	mustSay(t, try(t, dir, "cp", "-r", "old/records/0000", "m/records").stderr, "Invalid argument")
	mustSay(t, string(read(t, point, "status")), "0 records", "convert")
}

func TestWriteOtherPackaging(t *testing.T) {
	const copyAndEdit = `
		qiofs unmount m; qiofs mount f m --create --truncate --dims 4,4,4,8 $FLAGS
		cp -r a v eo $R; holds a v eo; diff -r eo $R/eo
		cp -r b/. $R/a; rm -r $R/v; echo '<x/>' > m/file.xml; holds b eo
		remount; cp -r z $N; holds b eo z; cmp b/payload $R/0000/payload
		`
	writeCases(t, []writeCase{
		{name: "DIME", script: `FLAGS='--container dime --chunk 65536'` + copyAndEdit + `grep -qi '"dime"' m/info.json`},
		{name: "native DIME", script: `FLAGS='--container dime --file-order native --order even-odd --grid 1,1,2,2'` + copyAndEdit +
			`ls m/raw | grep -q sitelist`},
		{name: "ILDG", script: `FLAGS=--ildg` + copyAndEdit + `grep -q su3gauge m/raw/0004.ildg-format`},
		{name: "LFN", script: `FLAGS='--lfn lfn://mine'` + copyAndEdit + `grep -q lfn://mine m/info.json`},
	})
}

func writeOrders(names []string) (orders [][]string) {
	if len(names) == 1 {
		return [][]string{names}
	}
	for i, first := range names {
		for _, rest := range writeOrders(slices.Delete(slices.Clone(names), i, i+1)) {
			orders = append(orders, append([]string{first}, rest...))
		}
	}
	return orders
}

func TestWriteInEveryOrder(t *testing.T) {
	orders := writeOrders(writeNames)
	for _, c := range []struct {
		name, from string
		over       bool
		// A payload is judged by the binx.xml beside it, so it may be refused if it comes before a different one.
		binxDiffers bool
	}{
		{"new", "eo", false, false}, {"over the same BinX", "b", true, false},
		{"over another view", "eo", true, true}, {"over another size", "v", true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := workDir(t)
			folders := writeFolders(t, dir)
			point := mount(t, dir, "f", "m", "--create", "--dims", "4,4,4,8")
			for n := 0; c.over && n < len(orders); n++ {
				must(t, folders["a"].copyTo(point, "records", fmt.Sprint(n)))
			}
			unmount(t, point)
			mount(t, dir, "f", "m", "--rw")
			for n, order := range orders {
				record := filepath.Join(point, "records", fmt.Sprintf("%04d", n))
				must(t, os.MkdirAll(record, 0o755))
				for _, name := range order {
					err := os.WriteFile(filepath.Join(record, name), folders[c.from][name], 0o644)
					if early := slices.Index(order, "payload") < slices.Index(order, "binx.xml"); err != nil && (!early || !c.binxDiffers) {
						t.Errorf("%v: %v", order, err)
					}
				}
			}
			unmount(t, point)
			must(t, writeCheckFile(filepath.Join(dir, "f"), slices.Repeat([]writeFolder{folders[c.from]}, len(orders))))
		})
	}
}
