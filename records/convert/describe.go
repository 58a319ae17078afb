package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// describe puts the QCDml document beside the new file, if the options have a template.
// A document that is there already stays, but has to agree with the file.
func (b *Batch) describe(ctx context.Context) error {
	if b.options.QCDml == nil {
		return nil
	}
	file, err := store.Open(b.Path, store.Options{CacheDir: b.inputs.reading.CacheDir})
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, path := report.Counting(ctx, nil), b.Path+physics.DocumentEnding
	options := physics.QCDmlOptions{Template: b.options.QCDml}
	if number := b.origin.number; number != nil { // the new name may have lost it
		options.Update = strconv.FormatInt(*number, 10)
	}
	document, err := physics.QCDml(ctx, file, options)
	if err != nil {
		return fmt.Errorf("%s is written, but not its QCDml document: %w", b.Path, err)
	}
	err = disk.Publish(path, func(out disk.File) error {
		_, err := out.WriteAt(document, 0)
		return err
	})
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if old, _ := os.ReadFile(path); bytes.Equal(old, document) {
		return nil
	}
	if checked, err := physics.CheckQCDml(ctx, file); err != nil || checked != path {
		return fmt.Errorf("%s: %w, and does not describe %s; it is left as it is, so remove it and convert again", path, fs.ErrExist, b.Path)
	}
	report.Notef(ctx, "%s is not what the template gives, but agrees with its file, so it is left as it is", path)
	return nil
}
