package gocode

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A function emits IR as the statements of one Go function. It knows scalars and control flow, and
// leaves memory and parallel operations to its target.
type function struct {
	*kernel
	target

	scalarsName string
	statements  []jen.Code
	values      map[*ir.Value]expression
	users       map[*ir.Value][]*ir.Instr
	labels      map[*ir.Instr]*label
	count       int
	// unread holds, for each variable that nothing has read yet, the place for a statement that does.
	unread map[string]*jen.Statement
	// assigned holds the variables that change after their declaration.
	assigned map[string]bool
	// cuts holds the elements that loads and stores reach without a bounds check.
	cuts map[*ir.Instr]*jen.Statement
	// inTask is set within a function literal that other goroutines may run.
	inTask bool
	// inUnevenTask is set if that task runs loops of the user's, whose time the runtime cannot know.
	inUnevenTask bool
}

// A target is a kind of device.
type target interface {
	arrayType(fields []ir.Kind) *jen.Statement
	noArray(fields []ir.Kind) *jen.Statement
	// instruction emits whatever is neither scalar nor control flow.
	instruction(in *ir.Instr)
}

func (k *kernel) newFunction() *function {
	return &function{
		kernel: k, scalarsName: k.local("p"), values: map[*ir.Value]expression{}, labels: map[*ir.Instr]*label{},
		unread: map[string]*jen.Statement{}, assigned: map[string]bool{}, cuts: map[*ir.Instr]*jen.Statement{},
	}
}

func (f *function) c() *jen.Statement { return jen.Id(f.local("c")) }

// call calls a method of the abi.Call.
func (f *function) call(method string, args ...jen.Code) *jen.Statement {
	return f.c().Dot(method).Call(args...)
}

// signature starts one of the kernel's functions, which all take the call and the scalar parameters.
func (f *function) signature(role string) *jen.Statement {
	return jen.Func().Add(f.own(role)).Params(f.c().Op("*").Add(abi("Call")), jen.Id(f.scalarsName).Add(f.scalarsType()))
}

// declaration emits the whole function.
func (f *function) declaration(role string, body *ir.Block) jen.Code {
	f.users = body.Users()
	leaves := body.Params
	for i, p := range f.params {
		if p.rank > 0 {
			continue
		}
		for _, field := range f.fieldsOf(p.element) {
			if f.users[leaves[0]] != nil {
				f.define(leaves[0], field.read(f.scalarParameter(i)))
			}
			leaves = leaves[1:]
		}
	}
	f.block(body.Instrs, ways{})
	for name, place := range f.unread {
		place.Id("_").Op("=").Id(name)
	}
	return f.signature(role).Block(f.statements...)
}

func (f *function) emit(statements ...jen.Code) { f.statements = append(f.statements, statements...) }

// nested returns the statements that build emits.
func (f *function) nested(build func()) []jen.Code {
	outer := f.statements
	f.statements = nil
	build()
	inner := f.statements
	f.statements = outer
	return inner
}

func (f *function) fresh() string {
	f.count++
	return f.local("v" + strconv.Itoa(f.count))
}

// name gives v a variable, which the caller declares.
func (f *function) name(v *ir.Value) *jen.Statement {
	name := f.fresh()
	f.values[v] = expression{code: jen.Id(name), variable: name}
	return jen.Id(name)
}

// mustRead follows the declaration of variables, since Go refuses any that is never read.
func (f *function) mustRead(values ...*ir.Value) {
	for _, v := range values {
		place := jen.Null()
		f.unread[f.values[v].variable] = place
		f.emit(place)
	}
}

func (f *function) define(v *ir.Value, value jen.Code) {
	f.emit(f.name(v).Op(":=").Add(value))
	f.mustRead(v)
}

// declareZero declares variables for values that are assigned later.
func (f *function) declareZero(values []*ir.Value) {
	for _, v := range values {
		f.emit(jen.Var().Add(f.name(v), f.typeOf(v)))
		f.assigned[f.values[v].variable] = true
	}
	f.mustRead(values...)
}

// defineChanging is define for a variable that is assigned to later.
func (f *function) defineChanging(v *ir.Value, value jen.Code) {
	f.define(v, value)
	f.assigned[f.values[v].variable] = true
}

// temporary returns a new variable with the given value.
func (f *function) temporary(value jen.Code) *jen.Statement {
	name := f.fresh()
	f.emit(jen.Id(name).Op(":=").Add(value))
	return jen.Id(name)
}

func (f *function) typeOf(v *ir.Value) *jen.Statement {
	if v.Kind == ir.Array {
		return f.arrayType(v.Fields)
	}
	return scalarType(v.Kind)
}
