// Package ingest turns a folder, an array or a stream into a record of a file.
package ingest
