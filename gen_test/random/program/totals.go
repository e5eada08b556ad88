package program

// totalsKernel scales each element by totals of its row or column, which a loop or some folds find. Its sums are of small integers,
// and so exact. Its elements may be costly enough to store, and may fault.
func (g *generator) totalsKernel() {
	g.depth, g.launches = 1, 0
	excess := code("0")
	if g.risky {
		excess = code("int(uint($) % 2)", g.shallow(intType))
	}
	element := pick(g,
		"float32(noise.At(arr.Ix2{at[0], at[1] + excess}))",
		"arr.Sum(arr.Generate(depth, func(j int) float32 { return float32(noise.At(arr.Ix2{at[0], (at[1] + j*j) % (width + excess)})) }))")
	totals := pick(g,
		"shift, scale := arr.Sum(line)/float32(line.Len()), f32.Sqrt(f32.Abs(arr.Fold1(line, arr.Min))+1)",
		"shift := arr.Sum(line) / float32(line.Len())\nscale := f32.Sqrt(arr.Fold(arr.Map(line, func(x float32) float32 { return x - shift }), 0, arr.Max) + 1)",
		"var shift, scale float32\nfor j := range line.Len() {\nif x := line.At(j); x > float32(depth) {\nshift, scale = shift+x/float32(j+3), scale+1\n}\n}")
	scaled := pick(g,
		plain("arr.MapIndexed(m, func(at arr.Ix2, x float32) float32 {\nline := $\n$\nreturn (x - shift) / scale\n})", pick(g, "arr.Row(m, at[0])", "arr.Col(m, at[1])"), totals),
		plain("arr.FromRows(arr.Map($, func(line arr.Vec[float32]) arr.Vec[float32] {\n$\nreturn arr.Map(line, func(x float32) float32 { return (x - shift) / scale })\n}))",
			pick(g, "arr.Rows(m)", "arr.Cols(m)", "arr.Drop(arr.Rows(m), 1)"), totals),
		plain("arr.Reshape(arr.Map(arr.Cols(m), func(line arr.Vec[float32]) float32 {\n$\nreturn shift / scale\n}), arr.Ix2{1, width})", totals))
	t := pullOf(2, float32Type)
	g.addResult(g.shrinkable(t, code(`func() $ {
height, width, depth, excess := $, $, $, $
noise := arr.Compute(arr.Plane(kit.Noise(arr.Ix3{1, height, width}, $), 0))
m := arr.Generate(noise.Shape(), func(at arr.Ix2) float32 { return $ })
_ = depth
return $
}()`, t, g.positive(40), g.positive(40), g.positive(5), excess, g.shallow(intType), element, scaled)))
}
