package errs

// NoRecord says that a file of count records has none numbered n.
func NoRecord(n, count int) error {
	switch count {
	case 0:
		return Invalidf("there is no record %d, as there are no records", n)
	case 1:
		return Invalidf("there is no record %d, as there is only 1 record, numbered 0", n)
	}
	return Invalidf("there is no record %d, as there are only %d records, numbered from 0", n, count)
}
