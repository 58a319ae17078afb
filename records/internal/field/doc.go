// Package field says what a record is, apart from any file: its [Description],
// the [View] in which a program wants it, the BinX that spells both, and the
// [Source] that gives its sites.
//
// Package records exports Description and View, so their methods are public.
// What only the inside needs is a function.
package field
