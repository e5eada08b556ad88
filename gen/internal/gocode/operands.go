package gocode

import (
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

func scalarType(kind ir.Kind) *jen.Statement {
	return jen.Id([...]string{"bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
		"float32", "float64", "complex64", "complex128"}[kind])
}

// read is v where the context gives a constant its type.
func (f *function) read(v *ir.Value) expression {
	switch {
	case v.Kind == ir.Array && v.IsConst():
		return primary(f.noArray(v.Fields))
	case v.IsConst():
		code, _ := literal(v)
		return primary(code)
	}
	known, ok := f.values[v]
	if !ok {
		panic("value " + strconv.Itoa(v.ID) + " is not known to host code")
	}
	if known.placeholder != nil {
		*known.placeholder = nil
	}
	return known
}

// value is the code of read.
func (f *function) value(v *ir.Value) *jen.Statement { return jen.Add(f.read(v).code) }

func (f *function) all(values []*ir.Value, each func(*ir.Value) *jen.Statement) (list []jen.Code) {
	for _, v := range values {
		list = append(list, each(v))
	}
	return list
}

// typed is v with its type, whatever the context.
func (f *function) typed(v *ir.Value) *jen.Statement {
	if v.IsConst() && v.Kind != ir.Array && v.Kind != ir.Bool {
		if code, untyped := literal(v); untyped {
			return scalarType(v.Kind).Call(code)
		}
	}
	return f.value(v)
}

// nonConstant is v, but never a Go constant: the compiler would refuse what wraps or is out of range at run time.
func (f *function) nonConstant(v *ir.Value) expression {
	if v.IsConst() {
		return f.temporary("", f.typed(v))
	}
	return f.read(v)
}

// stable is v in a form that may be repeated.
func (f *function) stable(v *ir.Value, name string) expression {
	if known := f.read(v); known.size > 0 {
		f.values[v] = f.temporary(name, known.code)
	}
	return f.read(v)
}

// integer is an I64 as an int, in a form that also compiles where int has 32 bits.
func (f *function) integer(v *ir.Value) jen.Code {
	switch {
	case !v.IsConst():
		return jen.Int().Call(f.value(v))
	case v.Int() == int64(int32(v.Int())):
		return f.value(v)
	}
	return jen.Int().Call(f.nonConstant(v).code)
}

func (f *function) integers(first []jen.Code, values []*ir.Value) []jen.Code {
	for _, v := range values {
		first = append(first, f.integer(v))
	}
	return first
}

// converted is v as another kind.
func (f *function) converted(kind ir.Kind, v *ir.Value) *jen.Statement {
	switch {
	case v.Kind == kind:
		return f.typed(v)
	case v.IsConst():
		return scalarType(kind).Call(f.nonConstant(v).code)
	}
	return scalarType(kind).Call(f.value(v))
}

// literal writes a scalar constant, and reports whether the result is an untyped constant of Go's.
func literal(v *ir.Value) (code *jen.Statement, untyped bool) {
	switch {
	case v.Kind.IsFloat():
		return floatLiteral(v.Kind, v.Float())
	case v.Kind.IsComplex():
		re, plainRe := floatLiteral(v.Kind.Part(), real(v.Complex()))
		im, plainIm := floatLiteral(v.Kind.Part(), imag(v.Complex()))
		return jen.Complex(re, im), plainRe && plainIm
	}
	return jen.Id(v.Literal()), true
}

func floatLiteral(kind ir.Kind, x float64) (code *jen.Statement, untyped bool) {
	switch {
	case math.IsNaN(x):
		code = jen.Qual("math", "NaN").Call()
	case math.IsInf(x, 0):
		code = jen.Qual("math", "Inf").Call(jen.Lit(int(math.Copysign(1, x))))
	case x == 0 && math.Signbit(x):
		code = jen.Qual("math", "Copysign").Call(jen.Lit(0), jen.Lit(-1))
	default:
		return jen.Id(strconv.FormatFloat(x, 'g', -1, kind.Bits())), true
	}
	if kind == ir.F32 {
		code = jen.Float32().Call(code)
	}
	return code, false
}
