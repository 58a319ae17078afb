// Package records reads and writes lattice QCD files as sequences of logical records.
// docs/library.md is its manual. It also implements the API of the 2003 QIO draft.
//
// # Reading
//
// [Open] indexes a file of any known format, or a volume set. [File.Record] gives
// a record, and a [Reader] steps through them. A record's data comes in any [View]:
//
//   - as bytes, from [Record.Payload];
//   - as a typed slice, from [Read] and [ReadFields];
//   - site by site, from [ReadSites] and [ReadNode].
//
// No byte is given before the whole record is known to match its checksum.
//
// # Writing
//
// [OpenWriter] creates, truncates or appends to a file. [Writer.Append], [Write],
// [WriteFields], [WriteSites] and [BeginRecord] each commit one whole record, or
// nothing. [Convert] copies any file that can be read into another format.
//
// The packages below this one do the work, and docs/architecture.md is their map.
package records
