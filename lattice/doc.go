// Package lattice holds the geometry of lattice QCD data: extents, the layouts
// that programs keep sites in, translation between layouts, and the SciDAC
// checksum. It knows nothing of files.
//
// Extents and coordinates are listed x first. The rank of a site is its
// lexicographic index, x fastest. A parallel program cuts the lattice into one
// block for each node of a grid. An [Arrangement] says how it numbers the nodes
// and orders the sites of each, and the resulting [Layout] maps between ranks
// and positions in that order without any table. A [Translation] reads any byte
// range of a field in one layout from [Storage] that has another.
package lattice
