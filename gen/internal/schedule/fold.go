package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// fold makes the axis along which a fold reads the innermost of its kind: of those that are folded, or of those that are kept.
func (r *reordering) fold() (remark string) {
	n := r.launch.Extents()[1]
	count, ok := r.Suffix(n)
	if !ok || !r.Dense || r.bytes(r.last()) > r.bytes(r.adjacent) {
		return ""
	}
	kept, folded := span(0, len(r.Axes)-count), span(len(r.Axes)-count, len(r.Axes))
	switch {
	case r.adjacent < len(kept):
		r.launch.Columns = true
		r.reorderFold(endingWith(kept, r.adjacent), folded, n)
		return "this fold reads columns, so neighbouring threads take neighbouring columns"
	case r.Commutes(r.launch.Block(ir.Combine)):
		r.reorderFold(kept, endingWith(folded, r.adjacent), n)
		return "this fold takes its elements in the order of memory, since its operator commutes"
	}
	return ""
}

func (r *reordering) reorderFold(kept, folded []int, n *ir.Value) {
	r.launch.SetBlock(r.function(ir.Source, nil, r.source.Gives, func(c *ir.Copier, k *ir.Value, _ []*ir.Value) []*ir.Value {
		point := r.newPoint()
		if len(kept) > 0 {
			split := r.Unflatten(k, []*ir.Value{r.launch.Extents()[0], n})
			point, k = r.locate(point, kept, split[0]), split[1]
		}
		return c.Inline(r.source, r.Bind(c, r.locate(point, folded, k))...)
	}))
	if slices.IsSorted(kept) {
		return
	}
	for _, role := range []ir.Role{ir.Sink, ir.Empty} {
		sink := r.launch.Block(role)
		r.launch.SetBlock(r.function(role, ir.Kinds(sink.Params[1:]), nil, func(c *ir.Copier, row *ir.Value, total []*ir.Value) []*ir.Value {
			point := r.locate(r.newPoint(), kept, row)[:len(kept)]
			return c.Inline(sink, append([]*ir.Value{r.Flatten(point, r.extents(span(1, len(kept))))}, total...)...)
		}))
	}
}
