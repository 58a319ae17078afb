package advice

// The ways out when a file is written.
const (
	CreateFile    Advice = "ask for a new file, and give its extents"
	KeepPackaging Advice = "ask for no other packaging, or convert the file"
	GiveSingle    Advice = "describe them as such"
	PrintBinX     Advice = "write one from the record's description"
	Measure       Advice = "measure the record"
	PickRecords   Advice = "convert it with a choice of records"
	CheckView     Advice = "check the byte order, the precision, the layout and the grid"
	FinishJob     Advice = "finish the job"
	AbortJob      Advice = "abort the job"
	MixLaunches   Advice = "finish the job with launches mixed"
)
