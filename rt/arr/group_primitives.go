package arr

import "reflect"

// The generator implements the functions in this file by itself, as it does those in primitives.go.

// noteGroup tells the generator that op will combine, in any order, the values of those updates whose
// slot is not negative, so that it tries op on them.
func noteGroup[T any](updates Vec[Pair[int, T]], op func(T, T) T) {}

// seldom returns f(). It tells the generator that f reads only a sample of each lazy array, or once
// more what another operation reads, so that it should not store them for f's sake.
func seldom[T any](f func() T) T { return f() }

// fewestHashed is the length below which sorting costs less than looking for popular keys. Tuning can set it.
func fewestHashed() int { return 1 << 19 }

// canFault reports false only if the generator can tell that op never faults.
func canFault[T any](op func(T, T) T) bool { return true }

// holdsFloat reports whether some field of K is a float.
func holdsFloat[K any]() bool { return typeHoldsFloat(reflect.TypeFor[K]()) }

func typeHoldsFloat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return typeHoldsFloat(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if typeHoldsFloat(field.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
}
