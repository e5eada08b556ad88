package program

// bytesKernel reads neighbouring elements in one thread, as hashes and parsers do.
func (g *generator) bytesKernel() {
	g.depth, g.launches = 1, 0
	xs := g.newParam(vecOf(pick(g, uint8Type, uint8Type, uint8Type, pick(g, integerTypes...)))).use()
	stride, n := pick(g, 1, 3, 4, 8, 16, 20), pick(g, 2, 4, 4, 7, 8, 8)
	at := plain("$*i + $", stride, pick(g, 0, 0, 1, 2, 5))
	var read string
	switch g.IntN(4) {
	case 0:
		n = pick(g, 4, 6, 16, 21)
		read = plain("kit.Weigh(xs, $, $, $)", at, n, g.chance(40))
	case 1:
		read = plain("kit.Assemble(xs, $ + $, $, -1, $)", at, n-1, n, g.chance(50))
	default:
		read = plain("kit.Assemble(xs, $, $, 1, $)", at, n, g.chance(50))
	}
	if g.chance(25) {
		read = plain("kit.Stir($, $, $)", read, pick(g, 260, 300), pick(g, 1, 97))
	}
	// An index from the data keeps its checks in the thread.
	if g.chance(40) {
		read = plain("func(i int) uint64 { return $ }(int(uint8(xs.At(i))) % (i + 1))", read)
	}
	room := 5 + n - stride
	if g.dares() {
		room -= 1 + g.IntN(8)
	}
	values := plain("arr.Generate(max(xs.Len()-$, 0)/$, func(i int) uint64 { return $ })", max(room, 0), stride, read)
	t := vecOf(number("uint64", unsigned, 64))
	g.addResult(g.shrinkable(t, code("func(xs $) $ { return $ }(arr.Drop($, $))",
		g.program.params[0].typ, t, plain(pick(g, "$", "$", "arr.Singleton(kit.Checksum($))"), values), xs, g.upTo(5))))
}

// blocksKernel works on elements with an array field, as on quantised weights.
func (g *generator) blocksKernel() {
	g.depth, g.launches = 1, 0
	length := pick(g, 8, 9, 16, 20)
	entry := pick(g, uint8Type, uint8Type, integerTypes[1], int16Type)
	block := recordOf(g.global("Block"), part{".Scale", pick(g, uint8Type, int16Type, int32Type)}, part{".Q", arrayOf(plain("[$]$", length, entry), length, entry)})
	g.declare(code("type $ struct {\nScale $\nQ $\n}", block, block.parts[0].typ, block.parts[1].typ))
	t := vecOf(int32Type)
	var value *node
	switch perEntry := pick(g, 1, 2, 8); g.IntN(4) {
	case 0:
		value = code("arr.MapIndexed($, func(i int, b $) int32 { return int32(b.Q[uint(i+int(b.Scale)) % $]) })",
			g.newParam(vecOf(block)).use(), block, length+pick(g, 0, 0, map[bool]int{true: 1}[g.dares()]))
	case 1:
		blocks, each := g.newParam(vecOf(block)).use(), length*perEntry
		value = code("arr.Generate(min($.Len(), 300)*$ $, func(i int) int32 {\nb := $.At(i / $)\nreturn int32(b.Scale) * int32(b.Q[i % $ / $] >> (i % $))\n})",
			blocks, each, pick(g, "", "", "/ 3"), blocks, each, each, perEntry, perEntry)
		if g.chance(40) {
			value = code("arr.Singleton(arr.Sum($))", value)
		}
	default:
		w, x := g.newParam(pullOf(2, block)).use(), g.newParam(t).use()
		dot := plain("func(b $, x $) (s int32) {\nfor j, q := range b.Q {\ns += int32(float32($)) * x.At(j)\n}\nreturn s * int32(b.Scale)\n}", block, t,
			pick(g, "q", "q", "int32(q&15) - 8", "q >> 4", "int32(q>>2&7) - 3", "int8(q)"))
		terms, short := plain("arr.ZipWith(row, arr.SplitUp(x, $), $)", length, dot), ""
		if g.chance(40) {
			terms = plain("arr.MapIndexed(row, func(k int, b $) int32 { return $(b, arr.Slice(x, $*k, $*k+$)) })", block, dot, length, length, length)
			if g.dares() {
				short = plain(" - $.Len()%2", x)
			}
		}
		vector := plain("arr.Compute(arr.Generate(max($.Shape()[1]*$$, 0), func(i int) int32 { return kit.At($, i) }))", w, length, short, x)
		value = code("func(x $) $ {\nreturn arr.Map(arr.Rows($), func(row $) int32 { return arr.Sum($) })\n}($)", t, t, w, vecOf(block), terms, vector)
	}
	g.addResult(g.shrinkable(t, value))
}

// viaHalves rounds a float to 16 bits.
func (g *generator) viaHalves(t *typ) *node {
	return code("$(kit.ViaHalves($))", t, g.expr(float32Type))
}
