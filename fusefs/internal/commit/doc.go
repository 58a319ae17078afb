// Package commit stores what is written to a mount.
//
// Written bytes wait in package stage. Files that are stored together form a
// [Unit], whose state belongs to package rule. Each call on a [File] or a [Handle]
// becomes an event for the rule, and when that says commit, the [Engine] changes
// the lattice file.
//
// The package knows no directories. Its user keeps the names, and is asked and
// told about them through [Entry] and [Folder].
//
// # Locks
//
// In the order in which they are taken:
//
//  1. Leases on units. A [Change] leases all the units that it touches, at once.
//     Writes share a lease, and readers need none.
//  2. Engine.writing, for one call of the Writer and the renumbering that follows it.
//  3. The user's lock, which guards both the names and all that is here.
//
// Whoever has a *Change holds that last lock. A function that takes one may drop
// the lock for disk work, so that readers never wait for the disk; its leases stay.
// The methods of Handle, File.Sync and the Engine's Change, Settle and Close take
// the lock themselves. All others are called with it held, as Entry and Folder are.
package commit
