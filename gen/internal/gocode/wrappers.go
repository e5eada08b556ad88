package gocode

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"
)

// A form is one of a kernel's three wrappers.
type form int

const (
	hostForm form = iota
	onForm
	intoForm
)

// wrapperNames are the variables of the wrappers. The user's parameters keep their names where they can.
type wrapperNames struct {
	ctx, stream, call    string
	params, destinations []string
}

func (k *kernel) chooseWrapperNames() (n wrapperNames) {
	var used []string
	pick := func(name string) string {
		for slices.Contains(used, name) || k.hidesFromWrapper(name) {
			name += "_"
		}
		used = append(used, name)
		return name
	}
	for i, p := range k.params {
		name := p.Name()
		if name == "" || name == "_" {
			name = "arg" + strconv.Itoa(i)
		}
		n.params = append(n.params, pick(name))
	}
	n.ctx, n.stream, n.call = pick("ctx"), pick("s"), pick("c")
	for i := range k.results {
		name := "dst"
		if len(k.results) > 1 {
			name += strconv.Itoa(i)
		}
		n.destinations = append(n.destinations, pick(name))
	}
	return n
}

func (k *kernel) hidesFromWrapper(name string) bool {
	_, object := k.program.Package.Scope().LookupParent(name, 0)
	_, isType := object.(*types.TypeName)
	return isType || k.imports[name] ||
		slices.Contains([]string{k.Prefix + "Kernel" + k.Wrapper, k.Prefix + "Run" + k.Wrapper, k.Prefix + "Scalars" + k.Wrapper}, name)
}

func (k *kernel) wrappers() {
	for form := hostForm; form <= intoForm; form++ {
		k.declare(k.wrapper(form))
	}
}

func (k *kernel) wrapperName(form form) string {
	return k.Wrapper + [...]string{"", "On", "Into"}[form]
}

func (k *kernel) wrapper(form form) jen.Code {
	n := k.wrapperNames
	params, args := []jen.Code{jen.Id(n.ctx).Qual("context", "Context")}, []jen.Code{jen.Id(n.ctx)}
	if form != hostForm {
		params, args = append(params, jen.Id(n.stream).Op("*").Qual(rtPath, "Stream")), append(args, jen.Id(n.stream))
	}
	var results, taken, destinations []jen.Code
	for i, r := range k.results {
		if form == intoForm {
			params = append(params, jen.Id(n.destinations[i]).Add(r.onDevice()))
			destinations = append(destinations, abi(byRank(r, "FromScalar", "FromArray", "FromArray")).Call(jen.Id(n.destinations[i])))
		} else {
			result, take := r.returned(form)
			results, taken = append(results, result), append(taken, take.Call(jen.Id(n.call), jen.Lit(i)))
		}
	}
	args = append(args, k.own("Kernel"), k.own("Run"), k.packScalars())
	for i, p := range k.params {
		name, t, from := jen.Id(n.params[i]), p.onHost(), byRank(p, "", "FromSlice", "FromDense")
		if p.rank > 0 && form != hostForm {
			t, from = p.onDevice(), "FromArray"
		}
		if params = append(params, jen.Add(name, t)); p.rank > 0 {
			args = append(args, abi(from).Call(name))
		}
	}
	run := abi([...]string{"OnHost", "OnStream", "Into"}[form]).Call(append(args, destinations...)...)
	body := []jen.Code{jen.Return(run)}
	if form != intoForm {
		body = []jen.Code{jen.Id(n.call).Op(":=").Add(run), jen.Return(append(taken, jen.Id(n.call).Dot("End").Call())...)}
	}
	return comment(k.documentation(form, n)).Func().Id(k.wrapperName(form)).Params(params...).Params(append(results, jen.Error())...).Block(body...)
}

func byRank(p port, scalar, vector, higher string) string {
	return [...]string{scalar, vector, higher}[min(p.rank, 2)]
}

// returned gives a result's type in a host or On wrapper, and the function that takes it.
func (p port) returned(form form) (t jen.Code, take *jen.Statement) {
	switch {
	case form == onForm && p.rank == 0:
		return p.onDevice(), abi("TakeScalar").Types(p.spelling)
	case form == onForm:
		return p.onDevice(), p.instance(abi("TakeArray"))
	case p.rank > 1:
		return p.onHost(), p.instance(abi("TakeDense"))
	}
	return p.onHost(), abi(byRank(p, "TakeValue", "TakeSlice", "")).Types(p.spelling)
}

// onStream starts a function literal that queues work.
func onStream(ctx, stream string) *jen.Statement {
	return jen.Func().Params(jen.Id(ctx).Qual("context", "Context"), jen.Id(stream).Op("*").Qual(rtPath, "Stream")).Error()
}
