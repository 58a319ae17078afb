package field

// IsGaugeField reports whether ILDG's records can describe d, as they leave no place for a BinX.
func IsGaugeField(d Description) bool {
	if word, known := WordOf(d.Precision, d.Datatype, d.Typesize); known && word != d.Element.Word() || d.Typesize%d.Element.Word().Size() != 0 {
		return false
	}
	return d.Kind == Field && len(d.Extents) == 4 && d.Element != d.Element.Word() &&
		len(d.Shape) == 3 && d.Shape[0] == 4 && d.Shape[1] <= d.Shape[2] && d.Shape[2] < 1000
}
