package convert

// PromisedBy says what the ending of a new file's name asks for. The format is ""
// if the name says nothing, and the error is for one that cannot be written.
func PromisedBy(path string) (format string, ildg bool, err error) {
	format, err = formatByEnding(path)
	return format, endingOf(path) == ildgEnding, err
}
