// Package advice lists the ways out that the library's messages offer.
//
// The library does not know who calls it, so it says "give the lattice's
// extents" and names no flag. A program calls [Reword] once, and from then on
// every error, note and status file says it in that program's own terms.
package advice

import (
	"cmp"
)

// An Advice is one way out. Put it in a message with %v when the message is
// made: a package-level error would be spelled before [Reword] is called.
type Advice string

// Wording gives a program's words for each Advice.
type Wording map[Advice]string

var wording Wording

// Reword makes messages use a program's words. Call it before any other goroutine starts.
func Reword(words Wording) { wording = words }

// String returns the program's words, or else the library's.
func (a Advice) String() string { return cmp.Or(wording[a], string(a)) }
