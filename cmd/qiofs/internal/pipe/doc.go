// Package pipe writes gigabytes to a standard output that may be a pipe, at little cost to its reader.
package pipe
