package advice

// The options of a conversion and of a new file, as messages name them.
const (
	OptionFormat      Advice = "the option Format"
	OptionFor         Advice = "the option For"
	OptionRecords     Advice = "the option Records"
	OptionFloat       Advice = "the option Float"
	OptionRows        Advice = "the option Rows"
	OptionGauge       Advice = "the option Gauge"
	OptionTile        Advice = "the option Tile"
	OptionTimes       Advice = "the option Times"
	OptionReunitarize Advice = "the option Reunitarize"
	OptionSalvage     Advice = "the option Salvage"
	OptionNoVerify    Advice = "the option NoVerify"
	OptionExtents     Advice = "the option Extents"
	OptionWordSize    Advice = "the option WordSize"
	OptionQCDml       Advice = "the option QCDml"
	OptionName        Advice = "the option Name"

	OptionILDG      Advice = "the option ILDG"
	OptionLFN       Advice = "the option LFN"
	OptionUpdate    Advice = "the option Update"
	OptionChunk     Advice = "the option ChunkSize"
	OptionVolumes   Advice = "the option Volumes"
	OptionFileOrder Advice = "the option Native"
	OptionGrid      Advice = "the option Grid"
	OptionIOGrid    Advice = "the option IOGrid"
)

// ConvertToILDG is the way to a file that QCDml can describe, or to another logical file name.
const ConvertToILDG Advice = "convert it to ILDG with an LFN"
