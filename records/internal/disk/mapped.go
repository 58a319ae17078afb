package disk

// IsMapped reports whether the data is read through a mapping. Otherwise each read costs a system call and a copy.
func (s Span) IsMapped() bool { return s.File.mapping.bytes(s.Offset, 1) != nil }
