package format

// Claims are what the writer of a gauge field says that it measured. The unit field gives 1 for each.
type Claims struct {
	// Each is nil if the file does not state it.
	Plaquette, LinkTrace *float64
	// Causes are the reasons for a mismatch that are no damage, as whole sentences.
	Causes []string
	// Decisive means that the format has no checksum, so that the plaquette is the only test of the data.
	Decisive bool
	// Where names the part of the file that makes them, if the format has several.
	Where string
	// Others are made in other parts of the file. They have no Others of their own.
	Others []Claims
}

// A Claimant is a Record whose file may hold claims.
type Claimant interface {
	// Claims needs a guard.
	Claims() Claims
}
