package advice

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
