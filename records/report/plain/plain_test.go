package plain

import "testing"

func TestControlCodesAreSpelledOut(t *testing.T) {
	const text = "é\x1b\u009b\xff\r\n\t"
	if got := Line(text); got != `é\x1b\u009b\xff\r\n\t` {
		t.Errorf("Line gives %q", got)
	}
	if got := Lines(text); got != `é\x1b\u009b\xff`+"\n\t" {
		t.Errorf("Lines gives %q", got)
	}
	if got, err := JSON("\x1b\x7f\u009b"); err != nil || string(got) != `"\u001b\u007f\u009b"`+"\n" {
		t.Errorf("JSON gives %q, %v", got, err)
	}
}
