package advice

// The ways out when a file is opened or read.
const (
	GiveExtents             Advice = "give the lattice's extents"
	GivePrecision           Advice = "give the size of a word"
	GiveExtentsAndPrecision Advice = "give the lattice's extents and the size of a word"
	GiveGrid                Advice = "give the grid"
	SkipVerification        Advice = "turn verification off"
	Salvage                 Advice = "convert it with salvage"
	ListRaw                 Advice = "they can be read as they are stored"
	Convert                 Advice = "convert it"
	GiveType                Advice = "give the type" // followed by the type's name
	DescribeLinks           Advice = "give the type gauge, the lattice's extents and the size of a word"
	ChoosePair              Advice = "choose one pair to compare"
	PutWithLayout           Advice = "write it into a lattice file in that code's layout"
	ListRecords             Advice = "see which records it has"
	ChooseTemporarySpace    Advice = "set TMPDIR to a directory with more room, or unpack it yourself"
)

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

// The ways out when a file is mounted or unmounted.
const (
	Unmount      Advice = "unmount %s" // a format, for the directory
	Discard      Advice = "discard it"
	AllowOther   Advice = "the option AllowOther"
	WithoutMount Advice = "files can be read, converted and written with no mount"
	EnableFUSE   Advice = "start the container with /dev/fuse and the capability SYS_ADMIN"
	VerifyAll    Advice = "verifying the file tests them all"
	ReadingHints Advice = "the options Extents and WordSize"
)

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
