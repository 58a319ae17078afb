// Package fusefs shows a lattice file, or a directory of them, as a tree of files:
//
//	file.xml  info.json  status
//	records/0000/{binx.xml,checksum,payload,record.xml}
//	npy/0000.npy  stats/0000.json  raw/0000.TYPE
//
// [Mount] serves the tree through FUSE, [Unmount] ends that, and an [Excerpt] reads
// one file of the tree with no mount.
//
// # Inside
//
// The work is done in internal/, where all but the first are plain Go values:
//
//	adapter   passes the kernel's requests to nodes, through go-fuse
//	ensemble  read-only files that may change: which are open, and in which version
//	tree      the nodes of one file's tree
//	commit    stores what is written
//	stage     written files that wait on disk
//	rule      when a record commits
//	host      /proc, the mount table and fusermount
package fusefs
