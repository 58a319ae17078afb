// Package job keeps the parts of a record that many processes write, on many hosts.
//
// No two processes write one file. NFS clients send back whole pages, and nothing can
// stop a frozen process from writing late. So each node leaves a part of its own, and
// the one that finds them all appends the record as any single writer would.
//
// Beside a file NAME, a job has this directory until its record is sealed:
//
//	.NAME.parts/job-JOB/
//		run.LAUNCH.TERMS.HASH   what the nodes of one launch agree on
//		STAGE.RANDOM            how far a process has come with the seal
//		parts/G/                the nodes from 64 G on
//			N.LAUNCH.TERMS.ATTEMPT.data       a node's bytes
//			N.LAUNCH.TERMS.ATTEMPT.begun      its ticket, which is renamed to
//			N.LAUNCH.TERMS.ATTEMPT.SUM.done   when the bytes are on disk
//		parts/G.LAUNCH.TERMS    a hint that those 64 are done
//
// A node lists only its own 64, so its cost does not grow with the job. Every attempt
// has names of its own, which others learn from listings, since hosts remember names.
// To stop a process, remove its ticket: it then has nothing to rename.
//
// This relies on what NFS and Lustre promise: that mkdir and rename are atomic, and
// that a file or directory is up to date for whoever opens it after it was changed.
package job
