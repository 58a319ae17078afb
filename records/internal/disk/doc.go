// Package disk holds every call that maps or changes a file.
//
// For reading, a [Source] is where bytes come from, and a [Namespace] finds one by
// its path. [Contents] is the bytes of one open lattice file, and a [Span] is a part
// of them.
//
// Other programs may write to a file that is open, and a mapping shows that
// at once, so a [Watch] compares the [Version] of each file after every access.
package disk
