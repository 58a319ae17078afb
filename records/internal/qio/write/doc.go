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
package write
