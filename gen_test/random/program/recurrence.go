package program

// recurrence calls arr.Recurrence. Its factors are odd integers, or floats from -1 to 1 with small
// terms, so that no grouping rounds and early elements still count.
func (g *generator) recurrence(t *typ) *node {
	factor, term := "e | 1", "e"
	switch t.elem.class {
	case floating:
		factor, term = "max(min(kit.Small(e), 1), -1)", "kit.Small(e)"
	case complexNumber:
		factor, term = "complex(0, max(min(kit.Small(real(e)), 1), -1))", "complex(kit.Small(real(e)), kit.Small(imag(e)))"
	}
	tamed := func(body string) string { return plain("func(e $) $ { return $ }", t.elem, t.elem, body) }
	return g.onOneShape(t, t, t, func(a, b string) *node {
		return code("arr.Recurrence(arr.Map($, $), arr.Map($, $), $($))", a, tamed(factor), b, tamed(term), tamed(term), g.shallow(t.elem))
	})
}
