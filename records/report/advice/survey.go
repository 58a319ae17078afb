package advice

// The ways out when many files, or archives, are read.
const (
	ChooseTemporarySpace Advice = "set TMPDIR to a directory with more room, or unpack it yourself"
)
