package fusefs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/ensemble"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// An Excerpt is one file of a tree, to be read with no mount.
type Excerpt struct {
	File    string // a lattice file, a volume set, or a directory of them
	Name    string // a path in its tree, such as records/0000/payload
	Options Options
	// Node, if not nil, narrows a payload or an array to that node's slice.
	Node *int
}

// Copy writes the file to w. It writes nothing of a payload that is damaged.
func (e Excerpt) Copy(ctx context.Context, w io.Writer) error {
	return e.read(ctx, w, func(p *payload.Payload) error { return p.Copy(ctx, w) })
}

// Draft is Copy in one pass: the verdict comes last. After an error, throw away what was written.
func (e Excerpt) Draft(ctx context.Context, w io.Writer) error {
	return e.read(ctx, w, func(p *payload.Payload) error { return p.Draft(ctx, w) })
}

// Save makes a new file, in one pass. It appears only once it is verified and on disk, and never in the place of another.
func (e Excerpt) Save(ctx context.Context, path string) error {
	return store.Publish(path, func(w io.WriterAt) error {
		return e.read(ctx, io.NewOffsetWriter(w, 0), func(p *payload.Payload) error {
			ctx, finish := report.Begin(ctx, path, p.Size())
			defer finish()
			return p.DraftAt(ctx, w)
		})
	})
}

// read hands a payload to use, and copies any other file to w.
func (e Excerpt) read(ctx context.Context, w io.Writer, use func(*payload.Payload) error) error {
	opened, err := openOnce(ctx, e.File, e.Options)
	if err != nil {
		return err
	}
	defer opened.Close() //nolint:errcheck // nothing was written
	r, err := e.open(opened)
	if err != nil {
		return err
	}
	defer r.Close()
	report.Note(ctx, opened.Notes()...)
	var p *payload.Payload
	switch data, isPayload := r.(tree.Committed); {
	case isPayload && e.Node == nil:
		p, err = data.Payload()
	case isPayload:
		if p, err = data.NodePayload(*e.Node); errors.Is(err, errs.ErrInvalid) {
			err = fmt.Errorf("%s: %s: %w", e.File, e.Name, err)
		}
	case e.Node == nil:
		return tree.Copy(ctx, w, r)
	default:
		err = errs.Invalidf("%s: %s: only the payload of a field has a slice for each node", e.File, e.Name)
	}
	if err != nil {
		return err
	}
	if note := r.(tree.Committed).BasisNote(); note != "" {
		report.Notef(ctx, "%s: %s: %s", e.File, e.Name, note)
	}
	return use(p)
}

func (e Excerpt) open(opened subject) (tree.Reader, error) {
	names := strings.FieldsFunc(path.Clean("/"+e.Name), func(r rune) bool { return r == '/' })
	found, err := walk(opened.Root(), names)
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
		return nil, e.explainAbsence(opened, names, err)
	} else if err != nil {
		return nil, err
	}
	if dir, isDir := found.(tree.Directory); isDir {
		return nil, errs.Invalidf("%s: %s is a directory; name a file in it%s", e.File, e.Name, firstIn(dir))
	}
	return found.(tree.Regular).Open()
}

// openOnce opens a file, a volume set or a directory of them for reading, and does not follow changes.
func openOnce(ctx context.Context, file string, options Options) (subject, error) {
	options.Write = nil
	shown := options.tree("")
	if shown.Until = ctx; survey.IsDirectory(ctx, file) {
		return ensemble.OpenDirectory(file, shown), nil
	}
	return tree.Open(file, shown)
}

// explainAbsence blames the file's damage, if it has any, since records past that are not in the tree.
func (e Excerpt) explainAbsence(opened subject, names []string, cause error) error {
	absent, why := errs.Invalidf, fmt.Sprintf("%v, and a path looks like records/0000/payload", advice.ListRecords)
	if !commit.IsBare(cause) {
		why = cause.Error()
	}
	if t, isFile := opened.(*tree.Tree); isFile {
		if damage := t.File().Damage(); len(damage) > 0 {
			return fmt.Errorf("%w; what is intact has no %s", damage[0], e.Name)
		}
		if n, _, isNumbered := cutNumber(names[min(1, len(names)-1)]); isNumbered && n >= t.File().NumRecords() {
			absent, why = errs.Absentf, fmt.Sprintf("records are numbered from 0, and it holds %d; %v", t.File().NumRecords(), advice.ListRecords)
		}
	} else if _, err := walk(opened.Root(), names[:1]); err != nil {
		return fmt.Errorf("%s: it %w, and has no %s: name a lattice file in it", e.File, syscall.EISDIR, names[0])
	}
	return absent("%s: its tree has no %s; %s", e.File, e.Name, why)
}

// walk is tree.Walk for a path that a person typed, in which 3 serves for 0003.
func walk(from tree.Node, names []string) (_ tree.Node, err error) {
	for _, name := range names {
		dir := from
		from, err = tree.Walk(dir, []string{name})
		n, rest, isNumbered := cutNumber(name)
		for width := 4; isNumbered && width <= 9 && errors.Is(err, syscall.ENOENT); width++ {
			from, err = tree.Walk(dir, []string{fmt.Sprintf("%0*d%s", width, n, rest)})
		}
		if err != nil {
			return nil, err
		}
	}
	return from, nil
}

func cutNumber(name string) (n int, rest string, isNumbered bool) {
	rest = strings.TrimLeft(name, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(name, rest))
	return n, rest, err == nil
}

func firstIn(dir tree.Directory) string {
	if entries, _ := dir.List(); len(entries) > 0 {
		return ", such as " + entries[0].Name
	}
	return ""
}
