// Package survey decides which lattice files a path means, and gives one result for each.
package survey
