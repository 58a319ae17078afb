// Package survey decides which lattice files a path means, and gives one result for each.
//
// There is one walk. [Survey] sorts the names of one directory by their contents,
// and [Each] goes through whole trees, into archives too, and does some work on
// every file. [Run] is Each with the work of listing, verifying or measuring: it
// hands on a [Result] for each file, and keeps a [Tally] of them all.
//
// A [Listing] describes the records of one file.
package survey
