package advice

// The ways out when a fact about fermions is missing.
const (
	GiveStoredBasis  Advice = "give the stored basis"
	AskForBasis      Advice = "ask for the basis"
	GiveKappa        Advice = "give kappa"
	GiveTimeBoundary Advice = "give the time boundary"
	GiveSource       Advice = "give the source's site"
	GiveOrigin       Advice = "name the code that solved it"
	GiveChromaXML    Advice = "give the record's XML"
	GiveParity       Advice = "give the parity"
	ConvertForCode   Advice = "convert it for a code"
	ChooseVectors    Advice = "choose among the records"
)
