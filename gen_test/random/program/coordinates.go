package program

// coordinatesKernel is a map over planes that computes with its index: it shifts or resamples, reads a window or padded taps, walks
// a whole plane, or calls functions that ignore an axis. Its rows may then be added to a table.
func (g *generator) coordinatesKernel() {
	g.depth, g.launches = 1, 0
	// Out of bounds by one, somewhere or nowhere.
	excess := code("0")
	if g.risky {
		excess = code("int(uint($) % 2)", g.shallow(intType))
	}
	const window = "pixel(plane, y*stride+dy, x*stride+dx)"
	element := pick(g,
		"return pixel(plane, (y+stride)%height, (x+width-side)%(width+excess)+side) - pixel(plane, y, x)",
		"left := x * side / stride % width\nreturn pixel(y%planes, left, plane) - pixel(y%planes, min(left+1, width), plane)",
		"if x < side || y > x {\nreturn int32(y)\n}\nreturn pixel(plane, y, x-side-excess)",
		plain("for dy := range side {\nfor dx := range broad {\ntotal = 31*total + $\n}\n}\nreturn total", window),
		plain("for j := range steps {\ndy, dx := j/broad, j%broad\ntotal = 31*total + $\n}\nreturn total", window),
		plain("return arr.Sum(arr.Generate(arr.Ix2{side, broad}, func(at arr.Ix2) int32 {\ndy, dx := at[0], at[1]\nreturn $\n}))", window),
		plain("for dy := range 2 {\nfor dx := range 3 {\nif y, x := y+dy-1, x+dx-side; y >= 0 && x >= -excess {\ntotal = 31*total + pixel(plane, y, x)\n} else if $ {\ntotal--\n}\n}\n}\nreturn total", pick(g, "false", "x < 0")),
		"turn := f32.Mod(f32.Mod(float32(977*y+x), 61), float32(2+side))\nreturn pixel(plane, y, x+excess) + int32(turn)")
	shape, point := "arr.Ix3{planes, height, width}", "plane, y, x := at[0], at[1], at[2]"
	if g.chance(15) {
		shape, point = "arr.Ix3{planes, 1, 1}", "plane, y, x := at[0], 0, 0"
		element = "for dy := range s[1] {\nfor dx := range s[2] {\ntotal = 31*total + pixel(plane, dy, dx) + int32(dy)\n}\n}\nreturn total"
	}
	t, result := pullOf(3, int32Type), "made"
	if g.chance(15) {
		result = "arr.Permute(arr.Replicate(arr.Ix3{1, side, made.Shape()[2]}, int32(5)), made, func(at arr.Ix3) (arr.Ix3, bool) {\n" +
			"return arr.Ix3{0, (at[0] + at[1]) % (side + excess), at[2]}, true\n}, arr.Add)"
	}
	g.addResult(g.shrinkable(t, code(`func() $ {
planes, height, width, side, stride, excess := $, $, $*(4+$), $, $, $
broad := $
steps := side * broad
s := arr.Ix3{planes, max(height*stride+side, width+1) - excess, max(width*stride+side+3, planes)}
pixels := arr.Compute(arr.Map(kit.Noise(s, $), func(b int8) int32 { return int32(b) }))
pixel := func(plane, y, x int) int32 { return pixels.At(arr.Ix3{plane, y, x}) }
made := arr.Generate($, func(at arr.Ix3) (total int32) {
$
_, _, _ = y, x, steps
$
})
return $
}()`, t, g.positive(9), g.positive(24), pick(g, 1, 4), g.upTo(12), g.positive(4), g.positive(3), excess,
		pick(g, code("side"), g.positive(3)), g.shallow(intType), shape, point, element, result)))
}
