package skeleton

import (
	"fmt"
	"reflect"
	"strings"
)

// A Planner is a struct of package plan, such as plan.Fold. Their Launch methods differ, so no interface covers them.
type Planner any

// Bind returns the planner with the indices of its entries and sizes, given those of the first of each in the kernel.
func (p Plan) Bind(firstEntry, firstSize int) Planner {
	bound := reflect.New(reflect.TypeOf(p.Planner)).Elem()
	bound.Set(reflect.ValueOf(p.Planner))
	set := func(name string, index int) {
		field := bound.FieldByName(name)
		if !field.IsValid() {
			panic(fmt.Sprintf("%T has no field %s", p.Planner, name))
		}
		field.SetInt(int64(index))
	}
	for i, entry := range p.Entries {
		if bound.FieldByName("Entry").IsValid() && len(p.Entries) == 1 {
			set("Entry", firstEntry)
		} else {
			set(camelCase(entry.Version)+"Entry", firstEntry+i)
		}
	}
	for i, size := range p.Sizes {
		set(camelCase(size.Name)+"Index", firstSize+i)
	}
	return bound.Interface()
}

func camelCase(name string) (joined string) {
	for word := range strings.SplitSeq(name, "_") {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}
