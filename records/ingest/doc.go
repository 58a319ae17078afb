// Package ingest turns a folder, an array or a stream into a record of a file.
// Put, a job, a mount and the Go API all come this way.
//
// There are three steps.
//
//   - Describing says what record some bytes stand for: input.go for what put is
//     given, folder.go and array.go for those two forms. The result is a [Group].
//   - A content (content.go) hands the bytes on. Those that are in the file's order
//     stream through. Any others must be read here and there, so a pipe waits in a
//     nameless file first.
//   - Package write stores them, while an inspector (inspector.go) looks at the links.
//
// A [Job] leaves each node's bytes as a part, and the last node takes the same steps with all of them.
package ingest
