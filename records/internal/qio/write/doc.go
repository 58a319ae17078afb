// Package write changes LIME and DIME files. Each change is one disk.Transaction.
//
// A [Record] is what goes in. There are three ways to store it:
//
//   - [NewFile] builds a file or set that has no name until it is whole.
//   - A [Writer] holds the lock of a file that exists. It appends to its tail, and
//     edits it by writing a new file in which most frames are copies.
//   - A [SplitSet] is a new set of one record, whose volumes different processes write.
//
// All three share the encoding: a target says which sites each volume holds, and
// makes a Record into an entry; an output lays entries out as groups of frames.
// Every payload then goes through the one loop in pump.go.
//
// A Writer has one mutex, which orders its changes. Readers never take it.
//
// # The bytes
//
// Files have the order and spelling of the USQCD QIO library, with big-endian numbers.
// DIME prefixes each type with application/. The first three frames come once:
//
//	scidac-private-file-xml
//	scidac-sitelist                          in volume sets, and DIME in native order
//	scidac-file-xml
//	scidac-private-record-xml
//	scidac-record-xml
//	ildg-format, ildg-data-lfn               for ILDG gauge fields
//	scidac-binx-xml                          in DIME, or if the private XML cannot give the type and shape
//	scidac-binary-data or ildg-binary-data
//	scidac-checksum
//
// For the checksum, c is the CRC-32 of a site's bytes and r its rank. Then
// suma ^= rotl(c, r % 29) and sumb ^= rotl(c, r % 31).
//
// Every later release must read what qiofs adds:
//
//   - An unfinished append begins with qiof, DIME version 22, or Q and a CRC, in place of the magic number.
//   - The private XML may hold qiofsBasis, qiofsSourceBasis and qiofsJob, which QIO ignores.
//   - Integers are QDP_Int, with the precision U, H, I or D for 1, 2, 4 or 8 bytes.
package write
