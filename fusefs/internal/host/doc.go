// Package host holds all that qiofs asks of Linux about mounts and processes:
// the mount table, fusermount, and what /proc tells of the program behind a request.
//
// It knows nothing of lattice files or of the FUSE protocol, and has no locks.
// It builds on other systems, where it finds no mounts and no callers.
package host
