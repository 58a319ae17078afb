// Package store opens a lattice file of any format, and gives its records.
//
// It holds the table of formats. What a record holds is package field's to say,
// and whether its bytes are sound is package payload's.
package store
