package tree

import (
	"context"

	"github.com/qiofs/qiofs/records"
)

// These stand for calls that package records is about to offer.

func todoJob(string) string                                                  { return "" }
func todoStatsJSONLimit(*records.Record, string) int64                       { return 0 }
func todoStatsJSON(*records.Record, context.Context, string) ([]byte, error) { return nil, nil }
