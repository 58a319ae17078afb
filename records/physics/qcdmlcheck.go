package physics

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/qcdml"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// DocumentEnding follows a file's name in that of its QCDml document.
const DocumentEnding = ".xml"

// CheckQCDml tests a file against the QCDml document beside it, and returns the document's
// path, or "" if there is none. If the two disagree, the error wraps ErrDamaged.
func CheckQCDml(ctx context.Context, f *store.File) (document string, err error) {
	if f.RawCount() == 0 {
		return "", nil
	}
	beside := f.Index().Raw(0).File.Beside
	for _, path := range documentNames(beside, f.Name()) {
		stated, err := readDocument(beside, path)
		mayBeAnothers := path != f.Name()+DocumentEnding && beside.Exists(strings.TrimSuffix(path, DocumentEnding))
		if errors.Is(err, qcdml.ErrOtherDocument) || err != nil && mayBeAnothers {
			continue
		} else if err != nil {
			return path, err
		}
		fields, err := ildgFields(f)
		switch {
		case err != nil:
			return path, err
		case len(fields) == 0 && path == f.Name()+DocumentEnding:
			return path, comparePlaquette(report.Counting(ctx, nil), f, stated, path)
		case len(fields) > 0 && (!mayBeAnothers || stated.LFN == storedLFN(fields)):
			return path, compareWithDocument(report.Counting(ctx, nil), fields, stated, path)
		}
	}
	return "", nil
}

// documentNames returns those of conf.100.ildg.xml and conf.100.xml that exist.
func documentNames(beside disk.Namespace, name string) (paths []string) {
	ending := filepath.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	if beside.Exists(name + DocumentEnding) {
		paths = append(paths, name+DocumentEnding)
	}
	if strings.Trim(ending, ".0123456789") != "" && beside.Exists(stem+DocumentEnding) {
		paths = append(paths, stem+DocumentEnding)
	}
	return paths
}

func readDocument(beside disk.Namespace, path string) (qcdml.Stated, error) {
	file, err := beside.Open(path)
	if err != nil {
		return qcdml.Stated{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size(), qcdml.MaxTemplate)))
	if err != nil {
		return qcdml.Stated{}, err
	}
	stated, err := qcdml.Read(text)
	if err != nil {
		return stated, errs.Damagedf("%s: the QCDml document cannot be read: %w", path, err)
	}
	return stated, nil
}

// comparePlaquette is for a file that is not ILDG, such as the one that the document's was made from.
func comparePlaquette(ctx context.Context, f *store.File, stated qcdml.Stated, path string) error {
	if f.NumRecords() == 1 && len(stated.Records) == 1 {
		s, err := Measure(ctx, f.Record(0))
		if err != nil || s.Gauge != nil && rounds(stated.Records[0].Plaquette, ildgField{Record: f.Record(0)}.physicalPlaquette(s.Gauge), s.Gauge.Plaquette) {
			return err
		}
	}
	return errs.Damagedf("%s: %s describes an ILDG gauge field, but the file holds none with its plaquette", f.Name(), path)
}

func compareWithDocument(ctx context.Context, fields []ildgField, stated qcdml.Stated, path string) error {
	var wrong []string
	differs := func(element, text, truth string) {
		if text != "" && truth != "" && text != truth && !strings.Contains(text, qcdml.Placeholder) {
			wrong = append(wrong, fmt.Sprintf("%s %.200s where the file has %s", element, text, truth))
		}
	}
	differs("the dataLFN", stated.LFN, storedLFN(fields))
	if stated.Precision != "mixed" { // which may also describe the algorithm
		differs("the precision", stated.Precision, precisionOf(fields))
	}
	differs("a count of gauge fields of", strconv.Itoa(len(stated.Records)), strconv.Itoa(len(fields)))
	for i, r := range stated.Records[:min(len(fields), len(stated.Records))] {
		f := fields[i]
		sum, err := f.posixChecksum(ctx)
		if err != nil {
			return err
		}
		if !spells(r.Checksum, sum) {
			differs("the crcCheckSum", r.Checksum, strconv.FormatUint(uint64(sum), 10))
		}
		if r.Field != f.ildg.Field {
			differs("the field", r.Field, f.name())
		}
		s, err := Measure(ctx, f.Record)
		if err != nil {
			return err
		}
		// MILC's documents do not divide by the number of colours.
		if plaquette := f.physicalPlaquette(s.Gauge); !rounds(r.Plaquette, plaquette, s.Gauge.Plaquette, plaquette*float64(f.links.Colors)) {
			differs("the avePlaquette", r.Plaquette, fmt.Sprintf("%.10f", plaquette))
		}
		if r.Checksum == "" || r.Checksum == qcdml.Placeholder {
			report.Notef(ctx, "%s has no crcCheckSum to test", path)
		}
		if update := f.update(); update != "" && strings.TrimLeft(r.Update, "0") != strings.TrimLeft(update, "0") {
			report.Notef(ctx, "%s gives the update %.40q, but the configuration's number is %s", path, r.Update, update)
		}
	}
	if wrong != nil {
		return errs.Damagedf("%s: its QCDml document %s gives %s", fields[0].File().Name(), path, strings.Join(wrong, ", and "))
	}
	return nil
}

// spells allows for hexadecimal too, since the schema takes any token.
func spells(text string, sum uint32) bool {
	decimal, decimalErr := strconv.ParseUint(text, 10, 32)
	hex, hexErr := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 32)
	return decimalErr == nil && decimal == uint64(sum) || hexErr == nil && hex == uint64(sum)
}

// rounds reports whether a text is one of the values, to as many decimals as it has, but at least four and at most six.
func rounds(text string, values ...float64) bool {
	number, err := strconv.ParseFloat(text, 64)
	_, decimals, _ := strings.Cut(text, ".")
	for _, value := range values {
		if err == nil && math.Abs(number-value) <= math.Pow10(-min(max(len(decimals), 4), 6)) {
			return true
		}
	}
	return false
}
