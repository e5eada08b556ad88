package gocode

import (
	"reflect"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

var planPath = reflect.TypeFor[plan.Map]().PkgPath()

// plannerLiteral writes a planner, or a field of one, without the fields that are zero.
func plannerLiteral(v reflect.Value) *jen.Statement {
	switch v.Kind() {
	case reflect.Bool:
		return jen.Lit(v.Bool())
	case reflect.Array:
		var elements []jen.Code
		for i := range v.Len() {
			elements = append(elements, plannerLiteral(v.Index(i)))
		}
		return jen.Index(jen.Lit(v.Len())).Int().Values(elements...)
	case reflect.Struct:
		var fields record
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				fields = fields.with(v.Type().Field(i).Name, plannerLiteral(v.Field(i)))
			}
		}
		return jen.Qual(planPath, v.Type().Name()).Values(fields...)
	}
	return jen.Lit(int(v.Int()))
}
