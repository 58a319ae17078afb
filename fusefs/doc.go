// Package fusefs shows a QIO file, or a directory of them, as a tree of files:
//
//	file.xml  info.json  status
//	records/0000/{binx.xml,checksum,payload,record.xml}
//	npy/0000.npy
//	raw/0000.TYPE
//
// [Mount] serves the tree through FUSE, and [Cat] reads one file of it with no mount.
//
// The tree is plain Go values: see node.go. Only adapter.go and mount.go know of
// FUSE. In a writable mount, what is written waits in a draft on disk (draft.go)
// until a close, fsync or rename leaves its record directory changed and complete
// (commit.go). The directory then commits as one record group.
package fusefs
