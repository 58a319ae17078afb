package advice

// The ways out when a file is opened or read.
const (
	GiveExtents             Advice = "give the lattice's extents"
	GivePrecision           Advice = "give the size of a word"
	GiveExtentsAndPrecision Advice = "give the lattice's extents and the size of a word"
	GiveGrid                Advice = "give the grid"
	SkipVerification        Advice = "turn verification off"
	Salvage                 Advice = "convert it with salvage"
	ListRaw                 Advice = "they can be read as they are stored"
	Convert                 Advice = "convert it"
)
