package compare

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
)

// Paths lead to each of a program's parameters or results: the index of a wrapper's variable, and then those
// of fields and entries. Without any, each is a variable of its own.
type Paths [][]int

func (paths Paths) typeOf(i int, variables []reflect.Type) reflect.Type {
	if paths == nil {
		return variables[i]
	}
	return reach(zeros(variables), paths[i]).Type()
}

func (paths Paths) pack(values []reflect.Value, types []reflect.Type) []reflect.Value {
	if paths == nil {
		return values
	}
	variables := zeros(types)
	for i, path := range paths {
		reach(variables, path).Set(values[i])
	}
	return variables
}

func (paths Paths) unpack(variables []reflect.Value) (values []reflect.Value) {
	if paths == nil {
		return variables
	}
	for _, path := range paths {
		values = append(values, reach(variables, path))
	}
	return values
}

func zeros(types []reflect.Type) (values []reflect.Value) {
	for _, t := range types {
		values = append(values, reflect.New(t).Elem())
	}
	return values
}

// reach allocates the structs on its way.
func reach(variables []reflect.Value, path []int) reflect.Value {
	v := variables[path[0]]
	for _, step := range path[1:] {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		if v = reflect.Indirect(v); v.Kind() == reflect.Array {
			v = v.Index(step)
		} else {
			v = v.Field(step)
		}
	}
	return v
}

// hostTypes returns the types of the host wrapper's parameters, as they would be if none were resident.
func (k Kernel) hostTypes() []reflect.Type {
	types := slices.Collect(k.Wrapper.Type().Ins())[1:]
	for i, t := range types {
		if download, isResident := t.MethodByName("Download"); isResident {
			types[i] = download.Type.Out(0)
		}
	}
	return types
}

// callResident uploads the struct that is parameter i for the call, which must leave it as it is.
func (k Kernel) callResident(ctx context.Context, packed []reflect.Value, i int) ([]reflect.Value, error) {
	d, err := engine.DeviceOf(ctx)
	if err != nil {
		return nil, err
	}
	s, err := (*rt.Device)(d).NewStream()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	r, host := &resident{}, packed[i]
	if packed[i] = r.call(host.MethodByName("Upload"), reflect.ValueOf(s))[0]; r.err != nil {
		return nil, r.err
	}
	defer packed[i].MethodByName("Free").Call(nil)
	results, err := k.callPacked(ctx, packed)
	after := r.call(packed[i].MethodByName("Download"), reflect.ValueOf(ctx))[0]
	if r.err != nil {
		return nil, r.err
	}
	if d := difference(after, host); d != "" {
		return nil, errors.New("after the call, the resident struct" + d)
	}
	return results, err
}
