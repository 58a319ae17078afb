package stage

import "bytes"

// Resume sets apart the bytes that are there from those that come from now on.
func (f *File) Resume() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent = new(coverage)
}

// ForgetEarlier counts the bytes from before Resume as gaps. They stay on disk.
func (f *File) ForgetEarlier() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.recent != nil {
		f.written, f.recent = *f.recent, nil
	}
}

// ContradictsEarlier reports whether writing p would change bytes from before Resume.
func (f *File) ContradictsEarlier(p []byte, offset int64) bool {
	f.mu.Lock()
	from, to, found := f.written.Next(offset)
	from, to = max(from, offset), min(to, offset+int64(len(p)))
	overlaps := f.recent != nil && found && from < to && !f.recent.Contains(from, to)
	f.mu.Unlock()
	if !overlaps {
		return false
	}
	earlier := make([]byte, to-from)
	_, err := f.ReadAt(earlier, from)
	return err != nil || !bytes.Equal(earlier, p[from-offset:to-offset])
}
