package program

import (
	"hash/fnv"
	"slices"
	"strings"
)

// A packed program has its parameters and results in structs of arrays. Its kernel, which may be a variable,
// calls the flat function that any other program marks.

// newPacking leaves the generator's random numbers alone, so the flat function is the same either way.
func newPacking(seed uint64) *node {
	if choice(seed, "packing", 3) > 0 {
		return code("")
	}
	return &node{role: statement, text: "the signature is packed"}
}

// choice depends on a name and not on a position, so that it stays the same as a program shrinks.
func choice(seed uint64, name string, among int) int {
	hash := fnv.New64a()
	hash.Write([]byte(plain("$ $ $", name, seed, name)))
	return int(hash.Sum64() >> 20 % uint64(among))
}

func (p *Program) isPacked() bool { return p.edits.print(p.packing) != "" }

func (p *Program) flatName(name string) string {
	if p.isPacked() {
		return name + "Flat"
	}
	return name
}

// A packedList is the parameters or the results of a packed kernel. The struct, if there is one, comes first.
type packedList struct {
	declaration string
	variables   []string // each with its type
	// expressions and paths lead to each of the flat function's.
	expressions []string
	paths       [][]int
}

func (p *Program) pack(typeName, variable string, names []string, types []*typ) (list packedList) {
	const alone, direct, nested = 0, 1, 2
	places := make([]int, len(names))
	holdsArray := false
	for i, name := range names {
		places[i] = min(choice(p.Seed, name, 5), choice(p.Seed, name+"depth", 2)+1)
		holdsArray = holdsArray || places[i] != alone && !types[i].isData()
	}
	if holdsArray {
		list.variables = []string{variable + " " + typeName}
	} else {
		clear(places)
	}
	directs := len(slices.DeleteFunc(slices.Clone(places), func(place int) bool { return place != direct }))
	var fields [nested + 1][]string
	for i, name := range names {
		field, place := strings.ToUpper(name), places[i]
		expression, path := name, []int{len(list.variables)}
		switch place {
		case alone:
			list.variables = append(list.variables, name+" "+types[i].name)
		case direct:
			expression, path = variable+"."+field, []int{0, len(fields[direct])}
		case nested:
			expression, path = variable+".Inner[0]."+field, []int{0, directs, 0, len(fields[nested])}
		}
		fields[place] = append(fields[place], field+" "+types[i].name+"\n")
		list.expressions, list.paths = append(list.expressions, expression), append(list.paths, path)
	}
	if fields[nested] != nil {
		fields[direct] = append(fields[direct], plain("Inner [1]struct {\n$}\n", strings.Join(fields[nested], "")))
	}
	if holdsArray {
		list.declaration = plain("type $ struct {\n$}\n\n", typeName, strings.Join(fields[direct], ""))
	}
	return list
}

func (p *Program) packedLists() (params, results packedList) {
	var names []string
	var types []*typ
	for _, v := range p.usedParams() {
		names, types = append(names, v.name), append(types, v.typ)
	}
	params, names, types = p.pack(namePlaceholder+"Params", "in", names, types), nil, nil
	for i, r := range p.keptResults() {
		names, types = append(names, plain("r$", i)), append(types, r.typ)
	}
	return params, p.pack(namePlaceholder+"Results", "out", names, types)
}

// Paths says where the wrappers of a packed program have each parameter and result: the index of a variable,
// and then those of fields and entries.
func (p *Program) Paths() (params, results [][]int) {
	if !p.isPacked() {
		return nil, nil
	}
	in, out := p.packedLists()
	return in.paths, out.paths
}

func (p *Program) packed(name string) *node {
	in, out := p.packedLists()
	directive := code("//gpugen:kernel$", p.directive)
	if in.declaration != "" && choice(p.Seed, "resident", 2) == 0 {
		directive = code("$ resident=in", directive)
	}
	rest := func(params []string) string {
		return plain("($) ($) {\n$ = $($)\nreturn\n}\n", strings.Join(params, ", "), strings.Join(out.variables, ", "),
			strings.Join(out.expressions, ", "), p.flatName(name), strings.Join(in.expressions, ", "))
	}
	kernel := code("$\nfunc $$", directive, name, rest(in.variables))
	switch form := choice(p.Seed, "form", 3); {
	case form == 0 && in.declaration != "":
		kernel = code("$\nvar $ = $Params.run\n\nfunc ($) run$", directive, name, name, in.variables[0], rest(in.variables[1:]))
	case form == 1:
		kernel = code("$\nvar $ = $Generic[bool]\n\nfunc $Generic[T any]$", directive, name, name, name, rest(in.variables))
	}
	return code("$$$", in.declaration, out.declaration, kernel)
}
