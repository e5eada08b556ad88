package arr

import (
	"cmp"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// A key holds only integers, floats and bools. Keys compare field by field as cmp.Compare does, with
// false first. The generator implements keyLess, keyEqual, keyBits and keyWord by itself.

func keyLess[K comparable](a, b K) bool { return compareKeys(keyFieldsOf[K](), &a, &b) < 0 }

func keyEqual[K comparable](a, b K) bool { return compareKeys(keyFieldsOf[K](), &a, &b) == 0 }

// keyBits returns the size of a key's fields together.
func keyBits[K comparable]() (bits int) {
	for _, field := range keyFieldsOf[K]() {
		bits += field.bits
	}
	return bits
}

// keyWords returns how many words [keyWord] gives.
func keyWords[K comparable]() int { return max((keyBits[K]()+63)/64, 1) }

// keyWord returns word i of a number that orders as the key does. Word 0 is the most significant, and
// the only one that may not be full.
func keyWord[K comparable](key K, i int) (word uint64) {
	shift := keyBits[K]() - 64*(keyWords[K]()-1-i)
	for _, field := range keyFieldsOf[K]() {
		if shift -= field.bits; shift >= 0 {
			word |= field.ordinal(unsafe.Pointer(&key)) << shift
		} else {
			word |= field.ordinal(unsafe.Pointer(&key)) >> -shift
		}
	}
	return word
}

func compareKeys[K comparable](fields []keyField, a, b *K) int {
	for _, field := range fields {
		if order := cmp.Compare(field.ordinal(unsafe.Pointer(a)), field.ordinal(unsafe.Pointer(b))); order != 0 {
			return order
		}
	}
	return 0
}

type keyField struct {
	offset        uintptr
	bits          int
	signed, float bool
}

// ordinal maps the field of a key to an unsigned integer of its size, in the same order.
func (f keyField) ordinal(key unsafe.Pointer) uint64 {
	var raw uint64
	switch at := unsafe.Add(key, f.offset); f.bits {
	case 8:
		raw = uint64(*(*uint8)(at))
	case 16:
		raw = uint64(*(*uint16)(at))
	case 32:
		raw = uint64(*(*uint32)(at))
	default:
		raw = *(*uint64)(at)
	}
	top := uint64(1) << (f.bits - 1)
	infinity := math.Float64bits(math.Inf(1))
	if f.bits == 32 {
		infinity = uint64(math.Float32bits(float32(math.Inf(1))))
	}
	switch magnitude := raw &^ top; {
	case f.signed:
		return raw ^ top
	case !f.float:
		return raw
	case magnitude > infinity:
		return 0
	case raw >= top:
		return top - magnitude
	}
	return top + raw
}

// keyLayouts holds the []keyField of each reflect.Type.
var keyLayouts sync.Map

func keyFieldsOf[K comparable]() []keyField {
	t := reflect.TypeFor[K]()
	fields, known := keyLayouts.Load(t)
	if !known {
		fields, _ = keyLayouts.LoadOrStore(t, appendKeyFields(nil, t, 0))
	}
	return fields.([]keyField)
}

func appendKeyFields(fields []keyField, t reflect.Type, offset uintptr) []keyField {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Array:
		for i := range uintptr(t.Len()) {
			fields = appendKeyFields(fields, t.Elem(), offset+i*t.Elem().Size())
		}
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				fields = appendKeyFields(fields, field.Type, offset+field.Offset)
			}
		}
	case t.Kind() == reflect.Bool || zero.CanInt() || zero.CanUint() || zero.CanFloat():
		fields = append(fields, keyField{offset, 8 * int(t.Size()), zero.CanInt(), zero.CanFloat()})
	default:
		panic(&fault{text: "a key may hold only integers, floats and bools, not " + t.String()})
	}
	return fields
}
