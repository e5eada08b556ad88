package lower

import (
	"go/ast"
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A callKey identifies a call whose result depends on nothing else.
type callKey struct {
	// A function that binds no values is known by its source; any other by the value itself.
	instance *instance
	literal  *ast.FuncLit
	function *value

	args [8]*ir.Value
	// level matters because one thread cannot use an array that only its warp could force.
	level ir.Level
}

// isStatic reports whether the call makes no code, so that remembering it would only cost memory.
func (key *callKey) isStatic() bool {
	return key.function == nil && !slices.ContainsFunc(key.args[:], func(v *ir.Value) bool { return v != nil && !v.IsConst() })
}

// keyOf returns the key for a call of f, unless the arguments are many or are not plain data.
func (l *lowerer) keyOf(f *value, args ...*value) (key callKey, ok bool) {
	key = callKey{function: f, level: l.place.level}
	if form, declared := f.form.(functionForm); declared && len(f.parts) == 0 {
		key.instance, key.literal, key.function = form.instance, form.literal, nil
	}
	free := key.args[:]
	var add func(values []*value) bool
	add = func(values []*value) bool {
		for _, v := range values {
			if v.leaf != nil && len(free) > 0 {
				free[0], free = v.leaf, free[1:]
			} else if !is[tupleForm](v) || !add(v.parts) {
				return false
			}
		}
		return true
	}
	if last := len(args) - 1; last >= 0 && is[sliceForm](args[last]) && isVariadic(f) {
		// Only that one can vary in length, or keys would be ambiguous.
		if values, known := staticElements(args[last]); known {
			args = slices.Concat(args[:last], values)
		}
	}
	ok = add(args)
	return key, ok
}

func isVariadic(f *value) bool {
	form, ok := f.form.(functionForm)
	return ok && form.literal == nil && form.instance.function.Signature().Variadic()
}

// once returns the result of an earlier call with this key that is in scope, or else makes the call.
// A call that uses a variable from outside itself, or gives one out, is not remembered.
func (l *lowerer) once(key callKey, call func() *value) (result *value, called bool) {
	if known := l.calls[key]; known != nil {
		return known, false
	}
	cells, outerOldest := l.cells, l.oldestUsed
	l.oldestUsed = math.MaxInt
	defer func() { l.oldestUsed = min(l.oldestUsed, outerOldest) }()
	if result = call(); l.oldestUsed > cells && !result.points {
		ir.Remember(l.Builder, l.calls, key, result)
	}
	return result, true
}
