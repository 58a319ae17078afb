package tree

// A round is the files that one copy has brought to a record directory. It lets
// a close tell a mismatch from the leftovers of an earlier copy, which the rest
// of this one is about to replace.
type round struct {
	files     fileSet
	last      string
	author    int  // the process that wrote the last file
	newcomer  bool // that process came after the round was concluded
	concluded bool // by a commit or a refusal; a file that then comes again starts the next
}

func (r *round) add(name string, author int) {
	switch {
	case r.concluded && r.has(name):
		*r = round{}
	case r.newcomer && author == r.author && r.last == nameBinX && name == nameChecksum:
		// This is how `cp -r` begins, and its payload is still to come.
		*r = round{files: setOf(nameBinX)}
	}
	r.newcomer = r.concluded && author != r.author
	r.files, r.last, r.author = r.files|setOf(name), name, author
}

func (r *round) has(name string) bool { return r.files&setOf(name) != 0 }
