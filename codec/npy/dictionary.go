package npy

import (
	"strconv"
	"strings"
)

const spaces = " \t\r\n"

// parseDictionary reads the Python literal in a header.
func parseDictionary(text string) (Header, error) {
	var h Header
	s := scanner{rest: text}
	seen := map[string]bool{}
	err := s.sequence("{", "}", func() error {
		key, err := s.quoted()
		if err != nil {
			return err
		}
		if seen[key] {
			return invalidf("the header has the key %q twice", key)
		}
		seen[key] = true
		return s.value(key, &h)
	})
	if err != nil {
		return Header{}, err
	}
	if strings.Trim(s.rest, spaces) != "" {
		return Header{}, s.expected("the end of the header")
	}
	for _, key := range []string{"descr", "fortran_order", "shape"} {
		if !seen[key] {
			return Header{}, invalidf("the header has no %q", key)
		}
	}
	return h, h.checkShape()
}

// scanner consumes the few Python literals that a header can hold.
type scanner struct{ rest string }

func (s *scanner) expected(what string) error {
	return invalidf("expected %s, found %.20q", what, s.rest)
}

// accept consumes any spaces, and then token if it is next.
func (s *scanner) accept(token string) (ok bool) {
	s.rest, ok = strings.CutPrefix(strings.TrimLeft(s.rest, spaces), token)
	return ok
}

// sequence calls item for each entry between the brackets. A final comma is optional.
func (s *scanner) sequence(opening, closing string, item func() error) error {
	if !s.accept(opening) {
		return s.expected(strconv.Quote(opening))
	}
	for !s.accept(closing) {
		if err := item(); err != nil {
			return err
		}
		if !s.accept(",") && !strings.HasPrefix(s.rest, closing) {
			return s.expected(`"," or ` + strconv.Quote(closing))
		}
	}
	return nil
}

// value reads what follows key into the fields of h that it stands for.
func (s *scanner) value(key string, h *Header) (err error) {
	if !s.accept(":") {
		return s.expected(`":"`)
	}
	switch key {
	case "descr":
		err = s.descr(h)
	case "fortran_order":
		h.Fortran, err = s.boolean()
	case "shape":
		h.Shape, err = s.shape()
	default:
		err = invalidf("the header has the unknown key %.40q", key)
	}
	return err
}

func (s *scanner) descr(h *Header) error {
	if s.accept("[") || s.accept("(") {
		return unsupported{invalidf("structured arrays are not supported")}
	}
	descr, err := s.quoted()
	if err == nil {
		h.Element, h.BigEndian, err = parseDescr(descr)
	}
	return err
}

func (s *scanner) quoted() (string, error) {
	for _, quote := range []string{`'`, `"`} {
		if !s.accept(quote) {
			continue
		}
		text, rest, closed := strings.Cut(s.rest, quote)
		if !closed {
			return "", s.expected("a closing quote")
		}
		s.rest = rest
		return text, nil
	}
	return "", s.expected("a string")
}

func (s *scanner) boolean() (bool, error) {
	switch {
	case s.accept("True"):
		return true, nil
	case s.accept("False"):
		return false, nil
	default:
		return false, s.expected("True or False")
	}
}

func (s *scanner) shape() (shape []int, err error) {
	err = s.sequence("(", ")", func() error {
		if len(shape) == maxAxes {
			return invalidf("the shape has more than %d axes", maxAxes)
		}
		extent, err := s.extent()
		shape = append(shape, extent)
		return err
	})
	return shape, err
}

func (s *scanner) extent() (int, error) {
	rest := strings.TrimLeft(s.rest, "0123456789")
	digits := s.rest[:len(s.rest)-len(rest)]
	if digits == "" {
		return 0, s.expected("the length of an axis")
	}
	extent, err := strconv.Atoi(digits)
	if err != nil {
		return 0, invalidf("an axis of length %.40s is too large", digits)
	}
	s.rest = strings.TrimPrefix(rest, "L") // Python 2 marks its long integers
	return extent, nil
}
