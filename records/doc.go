// Package records reads and writes lattice QCD files as sequences of logical records.
// It is the code behind the qiofs mount, and it implements the API of the 2003
// QIO draft.
//
// # Reading
//
// [Open] indexes a LIME or DIME file, or a volume set, as MILC, Chroma, Grid,
// QUDA, tmLQCD and others write them. A NERSC, MILC or openQCD file opens as one
// record. [File.Records] lists the records, and a [Reader] steps through them.
// A record's data comes in any [View]:
//
//   - as bytes, from [Record.Payload];
//   - as a typed slice, from [Read] and [ReadFields];
//   - site by site, from [ReadSites] and [ReadNode].
//
// Data is translated on demand from a mapping of the file. Its last byte is given
// only once all of it is known to match the stored checksum.
//
// # Writing
//
// [OpenWriter] creates, truncates or appends to a file. [Writer.Append], [Write],
// [WriteFields], [WriteSites] and [BeginRecord] each commit one whole record, or
// nothing. [Convert] copies any file that can be read into another format.
//
// The work is done in internal/, and docs/architecture.md is the map of it.
package records
