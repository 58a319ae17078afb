// Package qio reads LIME and DIME files as logical records.
//
// A [Volume] is the frames of one file on disk. The indexer (index.go) gathers the
// master's frames into groups, one for each binary frame, and dialect.go works out
// what each group holds from whatever metadata its writer left. In a set of
// volumes, or a DIME file in native order, site lists say where each site lies,
// and a [SiteIndex] turns them into a table.
//
// A file may have millions of records, so the index keeps only a few numbers for
// each, and a [Record] is made when it is asked for.
//
// Other programs' files are read by a few rules, not by a branch for each. Message flags
// say nothing of grouping. Each frame whose type ends in -binary-data is a record, and its
// checksum is the next one before the next such frame. Tags are looked up by name, in text
// that need not be XML. A format frame comes before the private records, and governs the next
// record and later ones that have no private XML. A site's size is the length over the
// number of sites, since colors and spins are often wrong. The last frame may lack its padding.
//
// A site's shape comes from a stored BinX, else from ildg-format, else from the end of the
// datatype, such as ColorMatrix or DiracFermion. For QDP++'s Lattice, the size decides.
package qio
