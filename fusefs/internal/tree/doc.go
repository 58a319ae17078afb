// Package tree shows one file or volume set as directories and files, for a
// mount and for cat. It knows nothing of FUSE: node.go has all that an adapter needs.
//
//	file.xml  info.json  status
//	records/0000/{binx.xml,checksum,payload,record.xml}
//	npy/0000.npy  stats/0000.json  raw/0000.TYPE
//
// A file shows a source, which is a part of the stored file. A record's
// directory is made when it is looked up, and kept only if somebody changes it
// (catalog.go). Whenever a file's contents may have changed it gets a new
// identity, so that the kernel never caches two contents as one (identity.go).
//
// Numbers in names have at least four digits, so that they sort. XML is shown up to its
// first NUL, and a small document stands in where there is none. In raw/, odd characters
// of a type become _, and a set's first volume comes first. The unlisted .qiofs serves unmount.
//
// What is written is package commit's affair. Here a name and its folder decide
// what a file is (folder.slotFor), and the names follow what was committed.
//
// # Locks
//
// Tree.mu guards the tree, its nodes and its commit.Engine. The methods of the
// interfaces in node.go and the exported ones of Tree take it, as do those of
// Tree that say so. All others run with it held. It is never held for long work.
//
// Linux adds a lock of its own on a directory, during an rmdir or a rename in
// it. detour.go moves the long work out from under that.
package tree
