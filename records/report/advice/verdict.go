package advice

// ListRecords is the way out when a file's tree lacks a path.
const ListRecords Advice = "see which records it has"
