package advice

// The ways out when a file's format leaves something open.
const (
	GiveType      Advice = "give the type" // followed by the type's name
	DescribeLinks Advice = "give the type gauge, the lattice's extents and the size of a word"
	ChoosePair    Advice = "choose one pair to compare"
	PutWithLayout Advice = "write it into a lattice file in that code's layout"
)
