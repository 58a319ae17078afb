package tree

import (
	"context"
	"errors"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// These stand for calls that package records is about to offer.

func todoNumRecords(f *records.File) int                                        { return len(f.Records()) }
func todoRecord(f *records.File, n int) *records.Record                         { return f.Records()[n] }
func todoChanges(*records.File) uint64                                          { return 0 }
func todoVerified(*records.File) int                                            { return 0 }
func todoNotes(*records.File) []string                                          { return nil }
func todoJob(string) string                                                     { return "" }
func todoRawEditable(*records.File, int) bool                                   { return false }
func todoSetRaw(*records.Writer, int, []byte) error                             { return errors.ErrUnsupported }
func todoAwait(context.Context, *records.Payload) error                         { return nil }
func todoErr(*records.Payload) error                                            { return nil }
func todoIn(d records.Description, _ records.View) (records.Description, error) { return d, nil }
func todoStatsJSONLimit(*records.Record, string) int64                          { return 0 }
func todoStatsJSON(*records.Record, context.Context, string) ([]byte, error)    { return nil, nil }
func todoChecksumIn(ctx context.Context, r *records.Record, _ records.View) (lattice.Checksum, error) {
	return r.Verify(ctx, nil)
}
