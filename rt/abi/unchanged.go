package abi

import (
	"fmt"
	"math/bits"
	"reflect"
	"strings"
)

// The names in this file let generated code assert, at compile time, what it was generated from.
// They appear only under unsafe.Sizeof, so nothing evaluates them.

// Checks lists expressions that must compile.
type Checks []any

// An Assert compiles only if its condition holds, since constant keys must differ: Assert{false: 0, rate == 2: 0}.
type Assert map[bool]int

// Narrow says that int has 32 bits. Sizes then differ, but only the user's own function runs.
const Narrow = bits.UintSize == 32

// Pointer gives a *T, which converts only to a pointer to the same underlying type.
func Pointer[T any]() *T { return nil }

// TypeOf is [Pointer] for the type of a value.
func TypeOf[T any](T) *T { return nil }

// SameFields is the one assertion that runs, as the package starts. It is for a type with private fields of
// another package, which the compiler cannot compare. fields is as in "{x float32; at [2]int}".
func SameFields[T any](fields string) error {
	if t := reflect.TypeFor[T](); !Narrow && fieldsOf(t) != fields {
		return fmt.Errorf("type %v has changed since the kernel was generated; run go generate", t)
	}
	return nil
}

func fieldsOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), fieldsOf(t.Elem()))
	case reflect.Struct:
		var fields []string
		for i := range t.NumField() {
			fields = append(fields, t.Field(i).Name+" "+fieldsOf(t.Field(i).Type))
		}
		return "{" + strings.Join(fields, "; ") + "}"
	}
	return t.Kind().String()
}
