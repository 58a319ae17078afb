package tests

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

// A writeModel says what a mount and its file should hold. Its methods are the operations.
type writeModel struct {
	outer      *testing.T
	dir, point string
	sources    map[string]writeFolder
	order      []string               // of the committed records
	committed  map[string]writeFolder // as the mount shows them
	staged     map[string]writeFolder // new directories that lack a file
	steps      *int
}

func (m *writeModel) path(names ...string) string {
	return filepath.Join(m.point, "records", filepath.Join(names...))
}

func (m *writeModel) ok(t *rapid.T, err error) {
	if err != nil {
		status, _ := os.ReadFile(filepath.Join(m.point, "status"))
		t.Fatalf("%v\n%s", err, status)
	}
}

func writePick[V any](t *rapid.T, from map[string]V) string {
	if len(from) == 0 {
		t.Skip("there is none")
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(from))).Draw(t, "name")
}

func (m *writeModel) source(t *rapid.T) writeFolder { return m.sources[writePick(t, m.sources)] }

func (m *writeModel) freeName(t *rapid.T) string {
	name := rapid.SampledFrom([]string{"0000", "0002", "p", "q", "r", "s t"}).Draw(t, "name")
	if m.committed[name] != nil || m.staged[name] != nil {
		t.Skip("it is taken")
	}
	return name
}

// put writes a file in one of the ways that programs do.
func (m *writeModel) put(t *rapid.T, record, name string, data []byte) {
	path := m.path(record, name)
	switch rapid.SampledFrom([]string{"truncate", "rename", "unlink"}).Draw(t, "how") {
	case "rename":
		m.ok(t, os.WriteFile(path+".tmp", data, 0o644))
		m.ok(t, os.Rename(path+".tmp", path))
		return
	case "unlink":
		m.ok(t, os.RemoveAll(path))
	}
	m.ok(t, os.WriteFile(path, data, 0o644))
}

func (m *writeModel) Begin(t *rapid.T) {
	name, from := m.freeName(t), m.source(t)
	m.ok(t, os.Mkdir(m.path(name), 0o755))
	last := rapid.SampledFrom([]string{"binx.xml", "payload", "record.xml"}).Draw(t, "last")
	for _, file := range rapid.Permutation(writeNames).Draw(t, "order") {
		if file != last {
			m.put(t, name, file, from[file])
		}
	}
	m.staged[name] = from.with("last", []byte(last))
}

func (m *writeModel) Finish(t *rapid.T) {
	name := writePick(t, m.staged)
	from := m.staged[name]
	m.put(t, name, string(from["last"]), from[string(from["last"])])
	m.committed[name], m.order = from, append(m.order, name)
	delete(m.staged, name)
}

func (m *writeModel) CopyOver(t *rapid.T) {
	name, source := writePick(t, m.committed), writePick(t, m.sources)
	m.committed[name] = m.sources[source]
	if r := try(m.outer, m.dir, "cp", "-r", source+"/.", m.path(name)); r.code != 0 {
		m.ok(t, errors.New(r.stderr))
	}
}

func (m *writeModel) EditXML(t *rapid.T) {
	name, text := writePick(t, m.committed), []byte(rapid.StringMatching(`<[a-z]{1,20}/>`).Draw(t, "text"))
	m.put(t, name, "record.xml", text)
	m.committed[name] = m.committed[name].with("record.xml", text)
}

func (m *writeModel) ReplacePayload(t *rapid.T) {
	name, from := writePick(t, m.committed), m.source(t)
	if !bytes.Equal(from["binx.xml"], m.committed[name]["binx.xml"]) {
		t.Skip("it has another BinX")
	}
	m.put(t, name, "payload", from["payload"])
	m.committed[name] = from.with("record.xml", m.committed[name]["record.xml"])
}

func (m *writeModel) MendShortPayload(t *rapid.T) {
	name := writePick(t, m.committed)
	path, payload := m.path(name, "payload"), m.committed[name]["payload"]
	cut := rapid.IntRange(1, len(payload)-1).Draw(t, "cut")
	if err := os.WriteFile(path, payload[:cut], 0o644); !errors.Is(err, syscall.EINVAL) {
		t.Fatalf("expected EINVAL, found %v", err)
	}
	m.checkDisk(t)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	m.ok(t, err)
	_, err = file.Write(payload[cut:])
	m.ok(t, errors.Join(err, file.Close()))
}

func (m *writeModel) all() map[string]writeFolder {
	all := maps.Clone(m.committed)
	maps.Copy(all, m.staged)
	return all
}

func (m *writeModel) Remove(t *rapid.T) {
	name := writePick(t, m.all())
	m.ok(t, os.RemoveAll(m.path(name)))
	m.order = slices.DeleteFunc(m.order, func(other string) bool { return other == name })
	delete(m.committed, name)
	delete(m.staged, name)
}

func (m *writeModel) Rename(t *rapid.T) {
	from, to, holder := writePick(t, m.all()), m.freeName(t), m.staged
	m.ok(t, os.Rename(m.path(from), m.path(to)))
	if n := slices.Index(m.order, from); n >= 0 {
		m.order[n], holder = to, m.committed
	}
	holder[to] = holder[from]
	delete(holder, from)
}

func (m *writeModel) Remount(t *rapid.T) {
	if r := try(m.outer, m.dir, qiofs, "unmount", "m"); (r.code != 0) != (len(m.staged) > 0) {
		t.Fatalf("with %d staged, unmount gave %+v", len(m.staged), r)
	} else if r.code != 0 {
		run(m.outer, m.dir, qiofs, "unmount", "--discard", "m")
	}
	mount(m.outer, m.dir, "f", "m", "--rw")
	old := m.committed
	m.committed, m.staged = map[string]writeFolder{}, map[string]writeFolder{}
	for n, name := range m.order {
		// It now has the mount's view, and its checksum vouches for what that shows.
		m.order[n] = fmt.Sprintf("%04d", n)
		m.committed[m.order[n]] = old[name].with("payload", read(m.outer, m.path(m.order[n], "payload"))).
			with("binx.xml", read(m.outer, m.path(m.order[n], "binx.xml")))
	}
}

func (m *writeModel) checkDisk(t *rapid.T) {
	var want []writeFolder
	for _, name := range m.order {
		want = append(want, m.committed[name])
	}
	m.ok(t, writeCheckFile(filepath.Join(m.dir, "f"), want))
}

func (m *writeModel) Check(t *rapid.T) {
	*m.steps++
	m.checkDisk(t)
	entries, err := os.ReadDir(m.path())
	m.ok(t, err)
	if all := m.all(); len(entries) != len(all) {
		t.Fatalf("expected %d directories, found %v", len(all), entries)
	}
	for name, folder := range m.committed {
		for _, file := range writeNames {
			data, err := os.ReadFile(m.path(name, file))
			if m.ok(t, err); !bytes.Equal(data, folder[file]) {
				t.Fatalf("%s/%s is not as it was written", name, file)
			}
		}
	}
	status := string(read(m.outer, m.point, "status"))
	if _, err := os.Stat(filepath.Join(m.dir, "f.staged")); (err == nil) != (len(m.staged) > 0) || strings.Count(status, "\n  records/") != len(m.staged) {
		t.Fatalf("expected %d staged, found %v and\n%s", len(m.staged), err, status)
	}
}

func TestWriteAgainstAModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			must(t, flag.Set(name, value))
			t.Cleanup(func() { must(t, flag.Set(name, f.DefValue)) })
		}
	}
	dir, steps := workDir(t), 0
	sources := writeFolders(t, dir)
	for name, folder := range sources {
		folder.saveAsSource(t, dir, name)
	}
	rapid.Check(t, func(rt *rapid.T) {
		container := rapid.SampledFrom([]string{"lime", "dime"}).Draw(rt, "container")
		point := mount(t, dir, "f", "m", "--create", "--truncate", "--dims", "4,4,4,8", "--container", container)
		defer run(t, dir, qiofs, "unmount", "--discard", point)
		rt.Repeat(rapid.StateMachineActions(&writeModel{
			outer: t, dir: dir, point: point, sources: sources, steps: &steps,
			committed: map[string]writeFolder{}, staged: map[string]writeFolder{},
		}))
	})
	t.Logf("%d steps", steps)
}
