package records

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// handMadeSet writes a multifile set with a field of one word a site, and returns that field.
func handMadeSet(t *testing.T, path string, sites, width int, lists ...[]int64) []byte {
	data := noise(1, 4*int64(sites))
	for node, ranks := range lists {
		share := piece{frameType: qio.TypeBinary}
		for _, rank := range ranks {
			share.data = append(share.data, data[4*(int(rank)%sites):][:4]...)
		}
		pieces := []piece{listPiece(width, ranks...), share}
		if node == 0 {
			pieces = []piece{headerPiece(lattice.Extents{sites}, 1), pieces[0], privatePiece("QDP_Int", "I", 4, 1), share, sumPiece(data, 4)}
		}
		if ranks != nil {
			save(t, qio.Set{Plain: path}.Path(node), pack(lime.Format(), pieces...))
		}
	}
	return data
}

func TestSiteListsMustCoverTheLattice(t *testing.T) {
	for _, width := range []int{4, 8} {
		path := tempPath(t)
		data := handMadeSet(t, path, 8, width, []int64{7, 0}, []int64{1, 6}, []int64{2, 3}, []int64{5, 4})
		for _, name := range []string{path, path + ".vol0002"} {
			wantPayload(t, open(t, name, Options{}).all()[0], storedView, data)
		}
		for culprit, lists := range map[string][][]int64{
			"file.vol0000 is missing":         {nil, {1, 6}, {2, 3}, {5, 4}},
			"file.vol0002":                    {{7, 0}, {1, 6}, nil, {5, 4}},
			"file.vol0003":                    {{7, 0}, {1, 6}, {2, 3}, nil},
			"file.vol0001 leaves sites out":   {{7, 0}, {1}, {2, 3}, {5, 4}},
			"vol0002: the site lists overlap": {{7, 0}, {1, 6}, {2, 6}, {5, 4}},
		} {
			path := tempPath(t)
			handMadeSet(t, path, 8, width, lists...)
			_, err := Open(path, Options{})
			wantError(t, err, ErrDamaged, culprit)
		}
	}
}

func TestManyVolumesNeedFewDescriptors(t *testing.T) {
	lists, path := make([][]int64, 4096), tempPath(t)
	for node := range lists {
		lists[node] = []int64{int64(len(lists) - 1 - node)}
	}
	data := handMadeSet(t, path, len(lists), 4, lists...)
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	wantPayload(t, open(t, path, Options{}).all()[0], storedView, data)
}

func TestCachedTables(t *testing.T) {
	g, options := noisyGroup(1, small, Description{Element: dtype.Float64}), Options{CacheDir: t.TempDir()}
	path := create(t, small, nativeDIME(small), g)
	wantGroups(t, open(t, path, options), g)
	table := filepath.Join(options.CacheDir, entriesOf(options.CacheDir)[0])
	baked := must(os.Stat(table))
	if wantGroups(t, open(t, path, options), g); !os.SameFile(baked, must(os.Stat(table))) {
		t.Error("the table was baked again")
	}

	for _, spoil := range []func(table []byte){
		func(table []byte) { clear(table[16:]) }, func(table []byte) { clear(table[64:]) }, func(table []byte) { table[64]++ },
	} {
		spoiled := must(os.ReadFile(table))
		spoil(spoiled)
		check(t, os.Remove(table))
		save(t, table, spoiled)
		wantGroups(t, open(t, path, options), g)
	}

	check(t, os.Rename(create(t, small, Packaging{Container: DIME, Native: true, Grid: lattice.Extents{2, 1, 1, 1}}, g), path))
	wantGroups(t, open(t, path, options), g)
}

func TestEveryVolumeLeadsToTheSetsLock(t *testing.T) {
	for _, plainNameTaken := range []bool{false, true} {
		path := create(t, small, Packaging{Volumes: Multifile, Grid: lattice.Extents{2, 1, 1, 1}})
		if plainNameTaken {
			save(t, path, []byte("another file"))
		}
		writer(t, path+".vol0000", WriteOptions{Mode: Append})
		_, err := OpenWriter(path+".vol0001", WriteOptions{Mode: Append})
		wantError(t, err, ErrLocked)
	}
}
