// Package field says what a record is, apart from any file: its [Description],
// what it [Holds], the [View] in which a program wants it, the BinX that spells
// both, and the [Source] that gives its sites.
//
// A view of a record comes down to a plan, which has two parts.
//
//   - The steps (step.go) change what a site holds: its rows, its precision, the
//     order of its links. Each is one file, wraps the Source of the step before, and
//     says whether it changes the numbers, and so the checksum.
//   - The geometry (geometry.go) orders the nodes, the fields of an array, the sites
//     and the bytes of a word. A lattice code's choices are one row in layouts.go.
//
// [Show] follows the plan and [SourceOver] follows it backwards. The axes of the
// result (axes.go) give both an array's shape and its BinX, and are checked
// against the plan when either is read.
package field
