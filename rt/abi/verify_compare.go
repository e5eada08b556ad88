package abi

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"unsafe"

	"github.com/gpugen/gpugen/rt/half"
)

// A difference is the first place where two results disagree.
type difference struct{ where, got, want, allowance string }

// A leaf is one scalar field of an element.
type leaf struct {
	reflect.Type
	offset   uintptr
	selector string
	// typical is the mean magnitude of a float field in the reference's result. An element that
	// is much smaller has probably lost digits to cancellation, so it is judged against this.
	typical float64
}

// lastPlaces holds the 16-bit floats. Two float32 values that agree may still round to neighbouring ones.
var lastPlaces = map[reflect.Type]float64{reflect.TypeFor[half.F16](): 0x1p-10, reflect.TypeFor[half.BF16](): 0x1p-7}

func appendLeaves(leaves []leaf, t reflect.Type, offset uintptr, selector string) []leaf {
	switch {
	case t.Kind() == reflect.Struct && lastPlaces[t] == 0:
		for f := range t.Fields() {
			if f.Name != "_" {
				leaves = appendLeaves(leaves, f.Type, offset+f.Offset, selector+"."+f.Name)
			}
		}
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			leaves = appendLeaves(leaves, t.Elem(), offset+uintptr(i)*t.Elem().Size(), fmt.Sprintf("%s[%d]", selector, i))
		}
	default:
		leaves = append(leaves, leaf{Type: t, offset: offset, selector: selector})
	}
	return leaves
}

func (l *leaf) of(r *result, k int) reflect.Value {
	return reflect.NewAt(l.Type, unsafe.Add(r.value.Host, uintptr(k*r.layout.Size)+l.offset)).Elem()
}

// number returns a float or a complex number as a complex one.
func number(v reflect.Value) (z complex128, ok bool) {
	switch {
	case v.CanFloat():
		return complex(v.Float(), 0), true
	case lastPlaces[v.Type()] != 0:
		return complex(float64(v.Interface().(interface{ Float32() float32 }).Float32()), 0), true
	case v.CanComplex():
		return v.Complex(), true
	}
	return 0, false
}

func isFinite(z complex128) bool { return !cmplx.IsInf(z) && !cmplx.IsNaN(z) }

func (t *tolerances) compare(got, want *result) *difference {
	if got.shape != want.shape {
		return &difference{where: "'s shape", got: fmt.Sprint(got.shape.List()), want: fmt.Sprint(want.shape.List())}
	}
	leaves, count := appendLeaves(nil, want.layout.Type, 0, ""), want.value.Len
	for i := range leaves {
		for k := range count {
			if z, ok := number(leaves[i].of(want, k)); ok && isFinite(z) {
				leaves[i].typical += cmplx.Abs(z) / float64(count)
			}
		}
	}
	for k := 0; k < count && len(leaves) > 0; k++ {
		for i := range leaves {
			l := &leaves[i]
			if allowance, ok := t.agree(l, l.of(got, k), l.of(want, k)); !ok {
				return &difference{indexOf(k, want) + l.selector, fmt.Sprint(l.of(got, k)), fmt.Sprint(l.of(want, k)), allowance}
			}
		}
	}
	return nil
}

// agree states the tolerance if floats do not.
func (t *tolerances) agree(l *leaf, got, want reflect.Value) (allowance string, ok bool) {
	y, inexact := number(want)
	if !inexact {
		return "", got.Equal(want)
	}
	x, _ := number(got)
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	if !isFinite(x) || !isFinite(y) {
		return "", same(real(x), real(y)) && same(imag(x), imag(y))
	}
	tolerance, scale := t.double, max(cmplx.Abs(y), l.typical)
	if l.Kind() == reflect.Float32 || l.Kind() == reflect.Complex64 {
		tolerance = t.single
	} else if place := lastPlaces[l.Type]; place != 0 {
		tolerance = t.single + place
	}
	if cmplx.Abs(x-y) <= tolerance*scale {
		return "", true
	}
	return fmt.Sprintf("; the tolerance is %g of %.6g", tolerance, scale), false
}

func indexOf(k int, r *result) string {
	index := r.shape.List()
	if len(index) == 0 {
		return ""
	}
	for axis := len(index) - 1; axis >= 0; axis-- {
		k, index[axis] = k/index[axis], k%index[axis]
	}
	return fmt.Sprintf(" at %v", index)
}
