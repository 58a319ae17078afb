package advice

// The ways out when a file of the tree is asked for.
const (
	ListRecords Advice = "see which records it has"
	ChangeFloat Advice = "a view changes the precision of numbers"
)
