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
)

// The options of a conversion that are about fermions.
const (
	OptionBasis        Advice = "the option Basis"
	OptionKappa        Advice = "the option Kappa"
	OptionSource       Advice = "the option Source"
	OptionTimeBoundary Advice = "the option TimeBoundary"
	OptionFrom         Advice = "the option From"
	OptionChromaXML    Advice = "the option XML"
	OptionPack         Advice = "the option Pack"
	OptionUnpack       Advice = "the option Unpack"
	OptionParity       Advice = "the option Parity"
)
