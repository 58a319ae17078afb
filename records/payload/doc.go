// Package payload serves a stored field in a view, and decides whether it is sound.
//
// A [Ledger] cuts a record's stored bytes into sections, and takes each section's
// share of the checksum before the first of its bytes is used. It lies below the
// view, so these rules hold for every view and every order of reads:
//
//   - A [Payload] gives no byte before the record's verdict. Only a draft is made
//     in the same pass as the verdict, and its caller throws it away on an error.
//   - When the file has a new version or a new reader, sections are summed again
//     before they are used, and must give the shares that they gave before. So a
//     reader gets the bytes of the record that it opened, or an error.
//
// A verdict takes a pass over the whole record, so its shares are saved as a proof.
// A later reader adds them up and compares the total with the stored checksum, and
// then compares only the sections that it uses with their shares. A proof is
// therefore never trusted, and needs no lock: if it fails either test, the record
// is verified afresh. Processes that start together divide the first pass by
// stripes, and nobody waits for anybody.
//
// Where a claim stands in for the checksum, the shares are CRCs, and the proof
// also holds each stripe's part of the claimed sum.
package payload
