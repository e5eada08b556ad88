package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

func (l *lowerer) expr(e ast.Expr) *value {
	if c := l.frame.info.Types[e].Value; c != nil {
		return l.constant(c, l.typeOf(e))
	}
	if !l.inOperands() {
		return l.fullExpr(e)
	}
	operands, outer := l.operands, l.operands.pos
	operands.pos = e.Pos()
	v := l.computed(e)
	operands.pos = outer
	return v
}

// fullExpr evaluates an expression that Go finishes before it starts on another.
func (l *lowerer) fullExpr(e ast.Expr) (v *value) {
	l.unordered(func() { v = l.expr(e) })
	return v
}

// arguments evaluates the arguments of a built-in function, or the values of a statement.
func (l *lowerer) arguments(list []ast.Expr) (values []*value) {
	l.unordered(func() { values = l.exprs(list) })
	return values
}

func (l *lowerer) computed(e ast.Expr) *value {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		return l.ident(e)
	case *ast.FuncLit:
		return l.closure(e)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.callExpr(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.IndexExpr:
		if l.isInstantiation(e.X) {
			return l.expr(e.X)
		}
		return l.loadPlace(e)
	case *ast.IndexListExpr:
		return l.expr(e.X)
	case *ast.StarExpr:
		pointer := l.expr(e.X)
		l.at(e.Pos())
		return l.load(pointer)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		return l.binaryExpr(e)
	}
	l.at(e.Pos())
	l.refuse(unsupported(types.ExprString(e)))
	return nil
}

// exprs evaluates a list, or the several results of one call.
func (l *lowerer) exprs(list []ast.Expr) []*value {
	var values []*value
	for _, e := range list {
		if _, several := l.frame.info.TypeOf(e).(*types.Tuple); several {
			return slices.Clone(l.expr(e).parts)
		}
		values = append(values, l.expr(e))
	}
	return values
}

// isInstantiation reports whether indexing operand gives it type arguments.
func (l *lowerer) isInstantiation(operand ast.Expr) bool {
	_, isFunction := l.frame.info.TypeOf(operand).(*types.Signature)
	return isFunction
}

func (l *lowerer) ident(name *ast.Ident) *value {
	switch object := l.frame.info.Uses[name].(type) {
	case *types.Func:
		return l.named(object, l.frame.concreteEach(l.frame.info.Instances[name].TypeArgs))
	case *types.Var:
		if isLocal(object) {
			c := l.frame.cells[object]
			l.noteVariableRead(pointerForm{cell: c}, nil, len(l.writes))
			return l.read(c)
		}
		return l.table(object)
	}
	return l.zero(l.typeOf(name))
}

// table returns the value of a package variable that counts as a constant.
func (l *lowerer) table(v *types.Var) *value {
	if l.tables[v] != nil {
		return l.tables[v]
	}
	initial, info, ok := l.program.Constant(v)
	if !ok {
		l.refuse(unsupported("the package variable " + v.Name()))
	}
	defer func(outer *frame, pos token.Pos) { l.frame, l.Pos = outer, pos }(l.frame, l.Pos)
	l.frame = &frame{instance: &instance{info: info}, caller: l.frame}
	if initial == nil {
		l.tables[v] = l.zero(v.Type())
	} else {
		l.tables[v] = l.expr(initial)
	}
	return l.tables[v]
}

func (l *lowerer) selector(e *ast.SelectorExpr) *value {
	selection := l.frame.info.Selections[e]
	switch {
	case selection == nil:
		return l.ident(e.Sel)
	case selection.Kind() == types.FieldVal:
		return l.loadPlace(e)
	case selection.Kind() == types.MethodExpr:
		return l.node(methodForm{receiver: l.typeOf(e.X), method: selection.Obj().(*types.Func)}, nil)
	}
	return l.method(l.address(e.X), l.typeOf(e.X), selection.Obj().(*types.Func))
}

func (l *lowerer) composite(e *ast.CompositeLit) *value {
	t := l.typeOf(e)
	pointer, elided := t.Underlying().(*types.Pointer)
	if elided {
		t = pointer.Elem()
	}
	l.at(e.Pos())
	v := l.zero(t)
	parts, next := slices.Clone(v.parts), 0
	for _, element := range e.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			next, element = l.keyIndex(t, keyed.Key), keyed.Value
		}
		if next >= len(parts) {
			l.refuse(unsupported("a literal of type " + typeName(t)))
		}
		parts[next] = l.expr(element)
		next++
	}
	if v = l.withParts(v, parts); elided {
		return l.pointerTo(l.newCell("", v, true))
	}
	return v
}

func (l *lowerer) keyIndex(t types.Type, key ast.Expr) int {
	if s, ok := t.Underlying().(*types.Struct); ok {
		return slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Name() == key.(*ast.Ident).Name })
	}
	index, _ := constant.Int64Val(constant.ToInt(l.frame.info.Types[key].Value))
	return int(index)
}

func (l *lowerer) conversion(operand ast.Expr, to types.Type) *value {
	kind, isScalar := KindOf(to)
	if c := l.frame.info.Types[operand].Value; c != nil && isScalar && (!kind.IsInteger() || constant.ToInt(c).Kind() == constant.Int) {
		return l.constant(c, to)
	}
	v := l.expr(operand)
	switch {
	case !isScalar:
		return v
	case v.leaf.Kind == kind && (kind.IsFloat() || kind.IsComplex()):
		return l.leaf(l.Unary(ir.Round, v.leaf))
	}
	return l.leaf(l.Convert(kind, v.leaf))
}

func (l *lowerer) builtinCall(call *ast.CallExpr) *value {
	name := types.ExprString(ast.Unparen(call.Fun))
	if (name == "len" || name == "cap") && len(call.Args) == 1 {
		operand := l.fullExpr(call.Args[0])
		return l.leaf(l.Int(l.lengthOf(l.typeOf(call.Args[0]), func() *value { return operand })))
	}
	args := l.arguments(call.Args)
	l.at(call.Lparen)
	switch name {
	case "min", "max":
		extreme := args[0].leaf
		for _, arg := range args[1:] {
			extreme = l.Binary(map[string]ir.Op{"min": ir.Min, "max": ir.Max}[name], extreme, arg.leaf)
		}
		return l.leaf(extreme)
	case "real":
		return l.leaf(l.Unary(ir.Real, args[0].leaf))
	case "imag":
		return l.leaf(l.Unary(ir.Imag, args[0].leaf))
	case "complex":
		return l.leaf(l.Binary(ir.Complex, args[0].leaf, args[1].leaf))
	case "panic":
		return l.resolve(args[0], func(text *value) *value {
			l.fault("panic: " + strings.ReplaceAll(l.text(text), "%", "%%"))
			return nil
		})
	}
	l.refuse(unsupported(name))
	return nil
}

func (l *lowerer) text(v *value) string {
	form, ok := v.form.(textForm)
	if !ok {
		l.refuse(notStatic("a string", "use a constant string"))
	}
	return form.text
}
