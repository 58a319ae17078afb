// Package field says what a record is, apart from any file: its [Description],
// the [View] in which a program wants it, the BinX that spells both, and the
// [Source] that gives its sites.
//
// A lattice code's layout is one row of the table in layouts.go. For each record
// a view comes down to a plan, and [Show] follows it in independent steps, each
// of which wraps the Source of the one before:
//
//  1. rebuild the missing rows of links (rows.go);
//  2. change the precision (float.go);
//  3. reorder the directions within a site (directions.go);
//  4. take one field of an array at a time, if the code keeps them apart;
//  5. order the nodes, the sites and the bytes of a word (package lattice).
//
// [SourceOf] takes the same steps backwards. The axes of the result (axes.go)
// give both an array's shape and its BinX, and are checked against the plan
// when either is read.
//
// Package records exports Description and View, so their methods are public.
// What only the inside needs is a function.
package field
