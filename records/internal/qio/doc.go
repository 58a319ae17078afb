// Package qio reads LIME and DIME files as logical records.
//
// A [Volume] is the frames of one file on disk. The indexer (index.go) gathers the
// master's frames into groups, one for each binary frame, and dialect.go works out
// what each group holds from whatever metadata its writer left. In a set of
// volumes, or a DIME file in native order, site lists say where each site lies,
// and a [SiteIndex] turns them into a table.
//
// A file may have millions of records, so the index keeps only a few numbers for
// each, and a [Record] is made when it is asked for.
package qio
