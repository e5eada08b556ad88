package program

// sumKernel adds thousands of floats that are equal, or nearly so. Their sums differ between devices in
// the last bits, so it returns whether each is near the same sum of integers.
func (g *generator) sumKernel() {
	g.depth, g.launches = 1, 0
	length := code("$ + $", pick(g, 700, 3000, 9000), g.upTo(300))
	terms := code("arr.Generate($, func(first int) func(int) int {\nreturn func(i int) int { return kit.Term(first + i&$ + $) }\n}($))",
		length, pick(g, 0, 0, 1, 255), g.IntN(1<<23), g.shallow(intType))
	terms.typ = vecOf(intType)
	sums := g.longSums()
	g.addResult(g.shrinkable(vecOf(boolType), g.let(vecOf(boolType), terms, func(terms string) *node {
		floats := plain("arr.Map($, func(x int) float32 { return float32(x) })", terms)
		return code("arr.ZipWith($($), $($), kit.Near)", sums(float32Type), floats, sums(intType), terms)
	})))
}

// longSums returns what spells, for any type of number, one function from a vector to some long sums of it.
func (g *generator) longSums() func(t *typ) string {
	parts, form, scan := pick(g, 1, 2, 9), g.IntN(9), pick(g, "ScanL1", "ScanR1")
	return func(t *typ) string {
		matrix := plain("arr.Reshape(arr.Take(xs, xs.Len()/$*$), arr.Ix2{xs.Len() / $, $})", parts, parts, parts, parts)
		offsets := plain("arr.Generate($, func(k int) int { return k * xs.Len() / $ })", parts+1, parts)
		inRows := func(sum string) string { return plain("arr.Generate($, func(i int) $ { return $ })", parts, t, sum) }
		body := []string{
			plain("arr.$(xs, arr.Add)", scan),
			plain("arr.FoldInner(arr.Transpose($), 0, arr.Add)", matrix),
			plain("arr.FoldSeg(xs, $, 0, arr.Add)", offsets),
			plain("arr.ScanSeg(xs, $, arr.Add)", offsets),
			plain("arr.Permute(arr.Replicate($, $(0)), xs, func(i int) (int, bool) { return i % $, true }, arr.Add)", parts*parts, t, parts),
			inRows("arr.Fold(arr.Drop(xs, i), 0, arr.Add)"),
			inRows(plain("arr.Fold1(arr.Map(xs, func(x $) $ { return x - $(i) }), arr.Add)", t, t, t)),
			inRows(plain("arr.Accumulate(arr.Drop(xs, i), 0, func(sum, x $) $ { return sum + 2*x }, arr.Add)", t, t)),
			inRows("arr.Fold(arr.ScanL1(arr.Drop(xs, i), arr.Add), 0, arr.Max)"),
		}[form]
		return plain("func(xs $) $ { return $ }", vecOf(t), vecOf(t), body)
	}
}
