package lower

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

const (
	nilDereference = "invalid memory address or nil pointer dereference"
	outOfRange     = "index out of range [%d] with length %d"
)

func (l *lowerer) pointerTo(c *cell) *value { return l.node(pointerForm{cell: c}, nil) }

// address returns a pointer to e. What is not addressable gets a variable of its own.
func (l *lowerer) address(e ast.Expr) *value {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.address(e.X)
	case *ast.Ident:
		switch v, ok := l.frame.info.Uses[e].(*types.Var); {
		case ok && isLocal(v):
			return l.pointerTo(l.frame.cells[v])
		case ok && l.filling(v) != nil:
			return l.pointerTo(l.filling(v))
		case ok:
			return l.readOnlyCopy(l.table(v))
		}
	case *ast.StarExpr:
		return l.expr(e.X)
	case *ast.SelectorExpr:
		if selection := l.frame.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			address, _ := l.selectFields(l.address(e.X), l.typeOf(e.X), selection.Index())
			return address
		}
	case *ast.IndexExpr:
		if !l.isInstantiation(e.X) {
			return l.elementAddress(e)
		}
	}
	return l.pointerTo(l.newCell("", l.expr(e), true))
}

// follow goes through a variable that holds a pointer, as selectors and indexing do.
func (l *lowerer) follow(address *value, t types.Type) (*value, types.Type) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return l.load(address), pointer.Elem()
	}
	return address, t
}

func (l *lowerer) selectFields(address *value, t types.Type, path []int) (*value, types.Type) {
	for _, field := range path {
		address, t = l.follow(address, t)
		address, t = l.descend(address, l.Int(field), rune(field+1)), t.Underlying().(*types.Struct).Field(field).Type()
	}
	return address, t
}

func (l *lowerer) elementAddress(e *ast.IndexExpr) *value {
	if isSliceOrString(l.typeOf(e.X)) {
		s := l.unpack(l.expr(e.X))
		return l.sliceAddress(s, l.checkedIndex(e, s.length))
	}
	address, t := l.follow(l.address(e.X), l.typeOf(e.X))
	return l.descend(address, l.checkedIndex(e, l.Int(arrayLength(t))), inArray)
}

// checkedIndex evaluates the index of e, and faults unless it is below length.
func (l *lowerer) checkedIndex(e *ast.IndexExpr, length *ir.Value) *ir.Value {
	written := l.expr(e.Index).leaf
	index, format := l.Convert(ir.I64, written), outOfRange
	if written.Kind == ir.U64 {
		format = "index out of range [%u] with length %d"
	}
	l.at(e.Lbrack)
	inside := l.Binary(ir.Lt, l.Convert(ir.U64, index), l.Convert(ir.U64, length))
	// A function over slices often has cases that a short one never reaches.
	if inside.IsConst() && !inside.True() && !isSliceOrString(l.typeOf(e.X)) {
		l.warnOutOfRange()
	}
	l.require(inside, format, index, length)
	return index
}

// arrayLength returns the length of an array, or of the one that a pointer points to.
func arrayLength(t types.Type) int {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return int(t.Underlying().(*types.Array).Len())
}

// throughPointer applies use to each place that address may point to.
func (l *lowerer) throughPointer(address *value, use func(p pointerForm, path []*value) *value) *value {
	return l.resolve(address, func(address *value) *value {
		p, ok := address.form.(pointerForm)
		if !ok {
			l.fault(nilDereference)
		}
		return use(p, address.parts)
	})
}

func (l *lowerer) descend(address *value, index *ir.Value, step rune) *value {
	return l.throughPointer(address, func(p pointerForm, path []*value) *value {
		p.route += string(step)
		return l.node(p, nil, append(slices.Clip(path), l.leaf(index))...)
	})
}

func (l *lowerer) load(address *value) *value { return l.loadAfter(len(l.writes), address) }

// loadPlace reads a field or an element.
func (l *lowerer) loadPlace(e ast.Expr) *value {
	writes := len(l.writes)
	return l.loadAfter(writes, l.address(e))
}

// loadAfter loads from an address that was begun when the log had this many writes.
// It reads through all run-time indices at once, so that a table of tables is one lookup.
func (l *lowerer) loadAfter(writes int, address *value) *value {
	return l.throughPointer(address, func(p pointerForm, path []*value) *value {
		if l.noteVariableRead(p, path, writes); p.cell.memory != nil {
			return l.loadFromMemory(p, path)
		}
		l.touch(p.cell)
		candidates, chosen := []*value{p.cell.value}, l.Int(0)
		for _, step := range path {
			var next []*value
			for _, candidate := range candidates {
				if step.leaf.IsConst() {
					next = append(next, candidate.parts[step.leaf.Int()])
				} else {
					next = append(next, candidate.parts...)
				}
			}
			if !step.leaf.IsConst() {
				chosen = l.Binary(ir.Add, l.Binary(ir.Mul, chosen, l.Int(len(next)/len(candidates))), step.leaf)
			}
			candidates = next
		}
		return l.startUp.share(l.pick(chosen, candidates))
	})
}

func (l *lowerer) store(address, v *value) {
	l.throughPointer(address, func(p pointerForm, path []*value) *value {
		if p.cell.readOnly {
			l.refuse(readOnlyWrite())
		}
		if p.cell.sliced {
			l.requireNotLent(p.cell)
		}
		if l.noteVariableWrite(p, path); p.cell.memory != nil {
			l.storeInMemory(p, path, v)
			return nil
		}
		if !l.storeInPlace(p.cell, path, v) {
			l.noteIndexedWrite(p.cell, path)
			l.write(p.cell, l.replacing(l.read(p.cell), path, l.Boolean(true), v))
		}
		return nil
	})
}

// replacing returns whole with the part at path replaced by v, if cond holds.
func (l *lowerer) replacing(whole *value, path []*value, cond *ir.Value, v *value) *value {
	switch {
	case cond.IsConst() && !cond.True():
		return whole
	case len(path) == 0 && cond.IsConst():
		return v
	case len(path) == 0:
		return l.either(cond, v, whole)
	}
	parts, index := slices.Clone(whole.parts), path[0].leaf
	if index.IsConst() {
		parts[index.Int()] = l.replacing(parts[index.Int()], path[1:], cond, v)
		return l.withParts(whole, parts)
	}
	for i, part := range parts {
		parts[i] = l.replacing(part, path[1:], l.Binary(ir.And, cond, l.Binary(ir.Eq, index, l.Int(i))), v)
	}
	return l.withParts(whole, parts)
}
