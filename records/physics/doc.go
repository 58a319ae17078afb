// Package physics works on the numbers in records: it measures them, tests what
// their files claim of them, compares them, and describes them for the ILDG.
package physics
