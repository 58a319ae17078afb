// Package plain makes text from a file safe to show on a terminal or in a log.
package plain

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out control codes, line ends and invalid UTF-8 as Go escapes.
func Line(text string) string { return escape(text, "") }

// Lines is Line for text whose newlines and tabs are meant.
func Lines(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, kept string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; r != utf8.RuneError && (unicode.IsGraphic(r) || strings.ContainsRune(kept, r)) {
			out.WriteString(char)
		} else {
			out.WriteString(strings.Trim(strconv.Quote(char), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

// JSON allows these control codes raw, but terminals obey them.
var rawControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// JSON returns an indented document that holds no control code but the newline.
func JSON[T any](value T) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return rawControls.ReplaceAllFunc(append(text, '\n'), func(char []byte) []byte {
		r, _ := utf8.DecodeRune(char)
		return fmt.Appendf(nil, `\u%04x`, r)
	}), err
}
