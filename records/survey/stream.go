package survey

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report"
)

// An unpacking works through an archive that can only be read from its start.
//
// It holds one member at a time, or the volumes of one set. One pass nearly always
// does. A second is for the files that the first could not finish: links, and those
// whose companions, such as NAME.info, turned up only after they were gone.
type unpacking[T any] struct {
	*walker[T]
	ctx     context.Context
	archive Item
	stream  *archive.Stream

	tasks      map[string][]*task[T] // by the key of the member that they came from
	companions map[string]int        // how many each member had when its turn came
	sets       map[string]*gathering
	again      map[string]bool // the keys that a second pass is for
	isSecond   bool
}

// A gathering is the volumes of a set, until all have come.
type gathering struct {
	item     Item
	volumes  []*archive.Held
	expected int
	isDone   bool
}

// stream starts the work on every member, and emits the tasks in the order of a walk once all are known.
func (w *walker[T]) stream(ctx context.Context, top Item, emit func(*task[T])) {
	u := unpacking[T]{
		walker: w, ctx: report.Counting(ctx, nil), archive: top,
		tasks: map[string][]*task[T]{}, companions: map[string]int{}, again: map[string]bool{},
	}
	counted, finish := report.Share(ctx, top.size, top.size)
	if top.Err = u.pass(counted); len(u.again) > 0 && ctx.Err() == nil {
		u.isSecond = true
		top.Err = u.pass(u.ctx)
	}
	finish()
	tasks := slices.Concat(slices.Collect(maps.Values(u.tasks))...)
	slices.SortStableFunc(tasks, func(a, b *task[T]) int { return compareInWalk(a.Path, b.Path) })
	markRuined(len(tasks), func(i int) *Item { return &tasks[i].Item })
	for _, t := range tasks {
		t.ruinedLate = t.start != nil && t.Err != nil
		emit(t)
	}
	top.kind, top.size = plainArchive, 0 // its members are done, and only its own error and hash are left
	emit(w.start(ctx, top))
}

// keyOf is the same for all volumes of a set.
func keyOf(path string) string {
	if set, named := qio.SetByName(path); named {
		return set.Plain
	}
	return path
}

func (u *unpacking[T]) isUnwanted(path string) bool {
	return u.isSecond && !u.again[keyOf(path)] || u.archive.within != "" && !strings.HasPrefix(path, u.archive.within+"/")
}

// pass returns what kept it from the archive's end.
func (u *unpacking[T]) pass(ctx context.Context) (err error) {
	if u.stream, err = u.archive.names.In(ctx).Stream(u.archive.Path); err != nil {
		return err
	}
	defer u.stream.Close()
	u.sets = map[string]*gathering{}
	var waiting []*archive.Held // the latest member, and the companions that follow it
	for paths := u.stream.Next(); ; paths = u.stream.Next() {
		if len(waiting) > 0 && (len(paths) == 0 || !slices.Contains(u.companionsOf(waiting[0].Path()), paths[0])) {
			for _, member := range waiting {
				u.take(member)
			}
			waiting = nil
		}
		if len(paths) == 0 {
			break
		}
		if paths = slices.DeleteFunc(slices.Clone(paths), u.isUnwanted); len(paths) > 0 {
			waiting = append(waiting, u.stream.Hold(paths)...)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(u.sets)) {
		u.finishSet(u.sets[key])
	}
	if !u.isSecond {
		u.planSecondPass()
	}
	return u.stream.Ending()
}

func (u *unpacking[T]) companionsOf(path string) []string {
	if u.wantsDocuments {
		return []string{path + ".info", path + ".xml", strings.TrimSuffix(path, filepath.Ext(path)) + ".xml"}
	}
	return []string{path + ".info"}
}

func (u *unpacking[T]) companionsAt(path string) (found []*archive.Held) {
	for _, name := range u.companionsOf(path) {
		if companion := u.stream.Companion(name); companion != nil && name != path {
			found = append(found, companion)
		}
	}
	// The document conf.xml is not for conf.ildg if there is a file named conf.
	if stem := strings.TrimSuffix(path, filepath.Ext(path)); u.wantsDocuments && u.stream.Companion(stem+".xml") != nil && stem != path {
		if other := u.stream.Companion(stem); other != nil {
			found = append(found, other)
		}
	}
	return found
}

// take starts the work on a member, unless it is a volume whose set lacks others.
func (u *unpacking[T]) take(member *archive.Held) {
	path, companions := member.Path(), u.companionsAt(member.Path())
	f := finder{u.stream.With(append(companions, member)...).In(u.ctx), u.read}
	item, _ := f.classify(path) // opening it gives the error again
	if item.set.Plain != "" {
		u.gather(item, member)
		return
	}
	if item.kind == present && !item.Skipped {
		u.companions[path] = len(companions)
	}
	u.startHeld(path, f.expand(item), member)
}

func (u *unpacking[T]) gather(volume Item, member *archive.Held) {
	set := u.sets[volume.set.Plain]
	switch {
	case set == nil:
		set = &gathering{item: volume}
		u.sets[volume.set.Plain] = set
	case set.isDone: // it has more volumes than its master suggested, or one twice
		u.again[volume.set.Plain] = true
		member.Release()
		return
	default:
		set.item.absorb(volume)
	}
	set.volumes = append(set.volumes, member)
	if member.Path() == volume.set.Path(0) && !u.isSecond {
		if master, err := volume.names.Open(member.Path()); err == nil {
			set.expected = qio.VolumeCount(master)
			master.Close()
		}
	}
	if set.expected > 0 && len(set.volumes) >= set.expected {
		u.finishSet(set)
	}
}

func (u *unpacking[T]) finishSet(set *gathering) {
	if !set.isDone {
		set.item.names = u.stream.With(set.volumes...)
		u.startHeld(set.item.set.Path(0), []Item{set.item}, set.volumes...)
	}
	*set = gathering{isDone: true}
}

// startHeld starts items. If their members take temporary space, it waits for them and frees it.
func (u *unpacking[T]) startHeld(key string, items []Item, members ...*archive.Held) {
	for i := range items {
		items[i].Root = u.archive.Root
		if !u.archive.isRoot {
			items[i].stored = nil
		}
	}
	var tasks []*task[T]
	u.startAll(u.ctx, items, func(t *task[T]) { tasks = append(tasks, t) })
	u.tasks[key] = tasks
	if slices.ContainsFunc(members, func(m *archive.Held) bool { return m.Size() > archive.InMemory }) {
		for _, t := range tasks {
			<-t.done
		}
		for _, member := range members {
			member.Release()
		}
	}
}

// planSecondPass finds what the first pass left undone. If there can be no second, it says so for each file.
func (u *unpacking[T]) planSecondPass() {
	links, others := u.stream.Links()
	slices.Sort(others)
	for _, path := range slices.DeleteFunc(others, u.isUnwanted) {
		u.startHeld(path, []Item{{Entry: Entry{Path: path, Skipped: true}}})
	}
	for _, path := range slices.DeleteFunc(links, u.isUnwanted) {
		u.again[keyOf(path)] = true
	}
	for _, path := range slices.Sorted(maps.Keys(u.companions)) {
		switch late := u.companionsAt(path); {
		case len(late) == u.companions[path]:
		case u.stream.CanRepeat():
			u.again[keyOf(path)] = true
		default:
			for _, t := range u.tasks[path] {
				<-t.done
				t.notes = append(t.notes, fmt.Sprintf("%s: it is not tested against %s, which comes too long after it in the pipe", path, late[len(late)-1].Path()))
			}
		}
	}
	if u.stream.CanRepeat() {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(u.again)) {
		err := fmt.Errorf("%s: its data lies earlier in the pipe, which can be read only once: save the archive as a file", path)
		u.startHeld(path, []Item{{Entry: Entry{Path: path, Err: err}, kind: absent}})
	}
	clear(u.again)
}
