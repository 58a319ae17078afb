// Package archive lets paths lead into tar archives, compressed files and standard input.
//
// [Names] is the disk.Namespace that readers use. To it, ens.tar is a directory
// and ens.tar/conf.100 a file. A member of a plain tar is read in place. Whatever
// is compressed or comes through a pipe is first unpacked into a spool: memory if
// it is small, and otherwise a temporary file that has no name.
//
// A compressed tar can only be read from its start. Opening a member by name reads
// all of the archive once, to list it and to test its checksum, and then again as
// far as that member. A [Stream] instead gives every member in one pass.
//
// Nothing here writes to an archive, and no member's name is ever a path on disk.
package archive
