package help

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// ManPage is written here because urfave/cli's own spells every option as --name="".
func ManPage(app *cli.App) string {
	groups := app.Metadata[groupsKey].(map[*cli.Command][]flagGroup)
	var page strings.Builder
	fmt.Fprintf(&page, ".TH QIOFS 1 \"\" \"qiofs %s\" \"User Commands\"\n.nh\n.ad l\n", roff(app.Version))
	fmt.Fprintf(&page, ".SH NAME\nqiofs \\- %s\n", roff(app.Usage))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n.nf\n%s\n.fi\n", roff(app.UsageText))
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s.SH COMMANDS\n", paragraphs(app.Description))
	for _, command := range app.VisibleCommands() {
		if command.Name == "help" {
			continue
		}
		synopsis, examples, _ := strings.Cut(command.UsageText, "\n\n")
		summary := strings.ToUpper(command.Usage[:1]) + command.Usage[1:] + ". "
		fmt.Fprintf(&page, ".SS %s\n%s", roff(synopsis), paragraphs(summary+command.Description))
		for _, group := range groups[command] {
			fmt.Fprintf(&page, ".PP\n\\fI%s:\\fR\n", roff(group.heading))
			for _, flag := range group.flags {
				names, text := spellFlag(flag)
				fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n%s\n", roff(names), roff(text))
			}
		}
		fmt.Fprintf(&page, ".PP\n%s\n", strings.ReplaceAll(roff(examples), "\n  ", "\n.IP \"\" 2\n"))
	}
	page.WriteString(".SH SEE ALSO\n.BR fusermount3 (1),\n.BR fstab (5),\n.BR mount.fuse3 (8)\n")
	return page.String()
}

func paragraphs(text string) string {
	return strings.ReplaceAll(roff(strings.TrimSpace(text)), "\n", "\n.PP\n") + "\n"
}

// roff escapes what the formatter would otherwise obey, or turn into characters that a shell does not take.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "~", `\(ti`, "\n.", "\n\\&.").Replace
