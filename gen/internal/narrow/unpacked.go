package narrow

import "github.com/gpugen/gpugen/gen/internal/ir"

// FoldByElement turns a fold over what each element of an array unpacks to, an entry at a time, into a fold over
// those elements. A thread then knows which entry it reads, and its neighbours read the same plane.
// Rows that end within an element keep the fold as it is. It reports whether it changed anything.
func FoldByElement(k *ir.Kernel, launch *ir.Instr) bool {
	f, ok := asRowFold(launch)
	if !ok {
		return false
	}
	each := resultsPerElement(f.source)
	cost := ir.Cost(f.source.All()) + ir.Cost(launch.Block(ir.Step).All())
	if each < 2 || each&(each-1) != 0 || each*cost > mostUnrolled {
		return false
	}
	var results []*ir.Value
	k.InsertBefore(launch, func(b *ir.Builder) {
		asItIs := func() []*ir.Value {
			c := ir.NewCopier(b)
			c.Instr(launch)
			return c.Values(launch.Results)
		}
		elements, whole := partsOf(b, f.length, each), b.Boolean(true)
		if !isMultiple(f.length, each) {
			whole = b.Binary(ir.Eq, b.Binary(ir.Mul, elements, b.Int(each)), f.length)
		}
		results = b.Choose(whole, func() []*ir.Value {
			results := asItIs()
			copied, _ := asRowFold(b.Current().Last())
			copied.byElement(b, elements, each)
			return results
		}, asItIs)
	})
	launch.Remove()
	for i, result := range results {
		ir.Replace(k.Body.All(), launch.Results[i], result)
	}
	return true
}

func (f rowFold) byElement(b *ir.Builder, elements *ir.Value, each int) {
	f.regroup(b, elements, func(row, element *ir.Value) (total []*ir.Value) {
		neighbours, first := newNeighbours(each), b.Binary(ir.Mul, element, b.Int(each))
		for i := 0; i < each && !b.Ended(); i++ {
			c := neighbours.share(f.copierAt(b, row, b.Binary(ir.Add, first, b.Int(i))))
			total = f.extend(c, i == 0, total, c.Inline(f.source))
		}
		return total
	})
	ir.Prune(f.Block(ir.Source))
}
