package format

// Claims are what a record's writers say that they measured.
type Claims struct {
	List []Claim
	// GParity marks the directions across whose boundary the links are conjugated, x first.
	GParity [4]bool
	// Trajectory is the configuration's number. Writers that know none put 0.
	Trajectory int64
}

// A Claim is what one part of a file states. A number that it does not state is nil.
type Claim struct {
	// Plaquette and LinkTrace are of a gauge field. The unit field gives 1 for each.
	Plaquette, LinkTrace *float64
	// Norm is the sum of the squares of all the numbers.
	Norm *float64
	// Exact means that the numbers are stored as doubles, and were not printed with some digits.
	Exact bool
	// UnusedSlice means that its writer may leave the first time slice zero, and count plaquettes in its own way then.
	UnusedSlice bool
	// Causes are the reasons for a mismatch that are no damage, as whole sentences.
	Causes []string
	// Where names the part of the file that makes it, if the format has several.
	Where string
}

// Add keeps a claim, unless it states nothing. Writers that have not measured a number often print 0 for it.
func (all *Claims) Add(c Claim) {
	for _, number := range []**float64{&c.Plaquette, &c.LinkTrace} {
		if *number != nil && **number == 0 && !c.Exact {
			*number = nil
		}
	}
	if c.Plaquette != nil || c.LinkTrace != nil || c.Norm != nil {
		all.List = append(all.List, c)
	}
}
