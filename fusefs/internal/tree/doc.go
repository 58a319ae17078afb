// Package tree shows one file or volume set as directories and files, for a
// mount and for cat. It knows nothing of FUSE: node.go has all that an adapter needs.
//
//	file.xml  info.json  status
//	records/0000/{binx.xml,checksum,payload,record.xml}
//	npy/0000.npy  stats/0000.json  raw/0000.TYPE
//
// # Reading
//
// A file shows a source, which is a part of the stored file. A record's
// directory is made when it is looked up, and kept only if somebody changes it
// (catalog.go). Whenever a file's contents may have changed it gets a new
// identity, so that the kernel never caches two contents as one (identity.go).
//
// # Writing
//
// What is written goes to package stage. Files that commit together form a unit,
// whose state belongs to package rule: each call becomes an event (handle.go,
// names.go, rename.go), and commit.go does what the rule then says.
//
// # Locks
//
// In the order in which they are taken:
//
//  1. Leases on units (change.go). A call that alters something leases all the
//     units that it touches, at once. Writes share a lease. Readers need none.
//  2. Tree.writing, for a call of the Writer and the renumbering that follows it.
//  3. Tree.mu, for all fields of the tree and its nodes. It is dropped for all
//     work on staged files and for all long work, so readers never wait for either.
//  4. Locks that are private to one small type, such as the error log's.
//
// Linux adds a lock of its own on a directory, during an rmdir or a rename in
// it. detour.go moves the long work out from under that.
package tree
