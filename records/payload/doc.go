// Package payload serves a stored field in a view, and verifies it on the way.
//
// Verification lies below the view. A [Ledger] cuts a record's stored bytes into
// sections, and takes each section's share of the checksum just before the first
// of its bytes is used. That gives three rules, whatever the view and the order
// of reads:
//
//   - A payload's last byte waits for the verdict. A sequential reader has paid
//     for it already. So no set of readers gets all of a damaged payload.
//   - After a bad verdict, every read fails.
//   - When the file has a new version, sections are summed again before they are
//     used, and must give the shares that they gave before. So a reader gets the
//     bytes of the record that it opened, or an error.
//
// No lock is held while bytes are read or summed.
package payload
