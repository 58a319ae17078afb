// Package adapter passes the kernel's requests to the nodes of a tree. It is the only package that knows of FUSE.
//
// # The page cache
//
// One inode has one page cache, so an inode stands for one version of a file's
// contents, and new contents get a new inode. Committed data is cached for as
// long as the kernel likes. An open waits for the verdict, so the cache never
// holds a damaged byte. Before Linux 6.18, each file that was looked at costs the
// server 1 KiB until memory runs short.
//
// # Locks
//
// A request takes the locks of ensemble, then those of tree, then those of
// records; each of those packages gives its own order. The adapter's locks
// (retries.mu, roster.mu) guard a table each, and nothing else is
// locked or called under them.
//
// The kernel has locks too. It holds a page's for the whole of a read, and a
// directory's for the whole of a lookup. A notification that stores or drops
// pages, or drops a name, waits for those, and cannot be killed. If the server is
// killed then, that thread keeps the connection open, and no reader can ever end.
// So the server sends none, though storing pages ahead of a reader is faster.
package adapter
