package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A value is what a Go expression gives at generation time: an immutable tree with IR leaves.
// Trees share subtrees.
type value struct {
	form  form
	leaf  *ir.Value
	parts []*value
	// element is the type of an array's elements.
	element types.Type

	id int
	// newest is the highest ID of any leaf, and points says whether the tree holds a pointer.
	newest int
	points bool
}

// A form says what a value is, and what its parts mean. Values of equal form merge part by part.
type form interface{ isForm() }

type anyForm struct{}

func (anyForm) isForm() {}

type (
	leafForm struct{ anyForm }
	// tupleForm is a struct, an array or several results.
	tupleForm struct{ anyForm }
	nilForm   struct{ anyForm }
	// sliceForm is a slice or a string. Its parts are the fields of a [slice].
	sliceForm struct{ anyForm }
	// textForm is the backing of a constant string.
	textForm struct {
		anyForm
		text string
	}
	// pointerForm points into a cell. Its parts are the indices on the way; route has inArray for
	// each array and one more than the index for each struct.
	pointerForm struct {
		anyForm
		cell  *cell
		route string
	}
	// choiceForm is one of parts[1:], by the index parts[0].
	choiceForm struct{ anyForm }
	// pullForm has the parts shape, start, step and element function. Element i is at start + i*step.
	pullForm struct{ anyForm }

	// functionForm is a declared function, whose one part may be a bound receiver, or a literal
	// inside it, whose parts are the variables it captures.
	functionForm struct {
		anyForm
		instance *instance
		literal  *ast.FuncLit
		// blame is the user's code that made a function of package arr, for the faults in it.
		blame token.Pos
	}
	// methodForm is a method expression, which finds its method in its first argument.
	methodForm struct {
		anyForm
		receiver types.Type
		method   *types.Func
		// generic has only the type arguments of the method itself.
		generic *instance
	}
	// builtinForm is a function that lowering implements.
	builtinForm struct {
		anyForm
		call func(self *value, args []*value) *value
	}
	// storedForm reads memory. Its parts are the array and every length but the outermost.
	storedForm struct{ anyForm }
	// constantForm is a function that returns its one part.
	constantForm struct{ anyForm }
)

const inArray rune = 0

func (l *lowerer) node(f form, element types.Type, parts ...*value) *value {
	l.values++
	v := &value{form: f, parts: parts, element: element, id: l.values}
	_, v.points = f.(pointerForm)
	if p, lazy := f.(*producer); lazy && p.delay != nil {
		v.newest = p.delay.Results[0].ID
	}
	for _, part := range parts {
		v.newest, v.points = max(v.newest, part.newest), v.points || part.points
	}
	return v
}

func (l *lowerer) withParts(v *value, parts []*value) *value {
	return l.node(v.form, v.element, parts...)
}

func (l *lowerer) leaf(x *ir.Value) *value {
	v := l.node(leafForm{}, nil)
	v.leaf, v.newest = x, x.ID
	return v
}

func (l *lowerer) leafEach(xs []*ir.Value) []*value {
	values := make([]*value, len(xs))
	for i, x := range xs {
		values[i] = l.leaf(x)
	}
	return values
}

func (l *lowerer) tuple(parts ...*value) *value { return l.node(tupleForm{}, nil, parts...) }

func (l *lowerer) builtin(call func(args []*value) *value) *value {
	return l.node(&builtinForm{call: func(_ *value, args []*value) *value { return call(args) }}, nil)
}

func is[F form](v *value) bool {
	_, ok := v.form.(F)
	return ok
}

// leaves lists the scalar fields of plain data.
func (v *value) leaves() []*ir.Value { return v.appendLeaves(nil) }

func (v *value) appendLeaves(leaves []*ir.Value) []*ir.Value {
	if v.leaf != nil {
		return append(leaves, v.leaf)
	}
	for _, part := range v.parts {
		leaves = part.appendLeaves(leaves)
	}
	return leaves
}

func (v *value) isData() bool {
	if !is[tupleForm](v) {
		return v.leaf != nil
	}
	for _, part := range v.parts {
		if !part.isData() {
			return false
		}
	}
	return true
}

// index returns the int, Ix2, Ix3 or Ix4 with these components.
func (l *lowerer) index(components []*ir.Value) *value {
	if len(components) == 1 {
		return l.leaf(components[0])
	}
	return l.tuple(l.leafEach(components)...)
}

// A merger makes one value out of alternatives, of which exactly one holds at run time.
type merger struct {
	*lowerer
	// leaves merges one leaf of each alternative. A nil stands for an alternative that has none.
	leaves func([]*ir.Value) *ir.Value
	// inner is the lowest ID of a leaf that needs merging even if all alternatives share it.
	inner  int
	merged map[string]*value
}

func (m *merger) merge(values []*value) *value {
	var some *value
	same, alike := true, true
	for _, v := range values {
		if some == nil {
			some = v
		} else if v != nil {
			same, alike = same && v == some, alike && sameForm(v, some)
		}
	}
	if some == nil || same && some.newest < m.inner {
		return some
	}
	key := identities(values)
	if m.merged[key] == nil {
		if m.merged == nil {
			m.merged = map[string]*value{}
		}
		switch {
		case slices.ContainsFunc(values, func(v *value) bool { return v != nil && is[sliceForm](v) }):
			m.merged[key] = m.mergeSlices(values)
		case alike:
			m.merged[key] = m.mergeParts(some, values)
		default:
			m.merged[key] = m.choice(values)
		}
	}
	return m.merged[key]
}

func sameForm(v, w *value) bool { return v.form == w.form && len(v.parts) == len(w.parts) }

func identities(values []*value) string {
	key := make([]byte, 0, 4*len(values))
	for _, v := range values {
		id := 0
		if v != nil {
			id = v.id
		}
		key = append(key, byte(id), byte(id>>8), byte(id>>16), byte(id>>24))
	}
	return string(key)
}

// column applies part to each value that is there.
func column[T value | ir.Value](values []*value, part func(*value) *T) []*T {
	parts := make([]*T, len(values))
	for i, v := range values {
		if v != nil {
			parts[i] = part(v)
		}
	}
	return parts
}

func (m *merger) mergeParts(some *value, values []*value) *value {
	if some.leaf != nil {
		return m.leaf(m.leaves(column(values, func(v *value) *ir.Value { return v.leaf })))
	}
	parts := make([]*value, len(some.parts))
	for i := range parts {
		parts[i] = m.merge(column(values, func(v *value) *value { return v.parts[i] }))
	}
	if p, lazy := some.form.(*producer); lazy && p.delay != nil && p.delay.Results[0].ID >= m.inner {
		return m.redelay(p, values, parts)
	}
	if is[pullForm](some) {
		return m.delayChoice(m.withParts(some, parts), values)
	}
	return m.withParts(some, parts)
}

func (m *merger) choice(values []*value) *value {
	parts := []*value{nil}
	chosen := make([]*ir.Value, len(values))
	for i, first := range values {
		if first == nil || chosen[i] != nil {
			continue
		}
		group := make([]*value, len(values))
		for j, v := range values {
			if v != nil && sameForm(v, first) {
				group[j], chosen[j] = v, m.Int(len(parts)-1)
			}
		}
		parts = append(parts, m.merge(group))
	}
	parts[0] = m.leaf(m.leaves(chosen))
	return m.node(choiceForm{}, nil, parts...)
}

// pick returns options[index]. The index is in range.
func (l *lowerer) pick(index *ir.Value, options []*value) *value {
	return l.selecting(func(leaves []*ir.Value) *ir.Value {
		if leaves[0].Kind != ir.Array {
			return l.Pick(index, leaves)
		}
		picked := leaves[0]
		for i, leaf := range leaves[1:] {
			picked = l.Select(l.Binary(ir.Eq, index, l.Int(i+1)), leaf, picked)
		}
		return picked
	}).merge(options)
}

func (l *lowerer) either(cond *ir.Value, then, otherwise *value) *value {
	return l.selecting(func(leaves []*ir.Value) *ir.Value { return l.Select(cond, leaves[0], leaves[1]) }).merge([]*value{then, otherwise})
}

// selecting returns a merger of alternatives that are all in scope.
func (l *lowerer) selecting(choose func([]*ir.Value) *ir.Value) *merger {
	return &merger{lowerer: l, inner: l.Stamp(), leaves: func(leaves []*ir.Value) *ir.Value {
		var some *ir.Value
		for _, leaf := range leaves {
			if leaf != nil {
				some = leaf
			}
		}
		for i, leaf := range leaves {
			if leaf == nil {
				leaves[i] = some
			}
		}
		return choose(leaves)
	}}
}
