package opt

import "github.com/gpugen/gpugen/gen/internal/ir"

// operands splits a function region's parameters into an index, if it has one, and its operands.
func operands(function *ir.Region) (index []*ir.Value, groups [][]*ir.Value) {
	params := function.Params
	switch {
	case function.Role == ir.Step || function.Role == ir.Combine:
		return nil, [][]*ir.Value{params[:len(function.Gives)], params[len(function.Gives):]}
	case function.Role == ir.Lift || function.Role != ir.Source && function.Parent.Op == ir.Fold && !function.Parent.IsLaunch():
		return nil, [][]*ir.Value{params}
	}
	return params[:1], [][]*ir.Value{params[1:]}
}

// sideBySide returns the function that does what all of functions do, at one index, on operands that hold
// the fields of all. They have one role.
func sideBySide(c *ir.Copier, functions ...*ir.Region) *ir.Region {
	firstIndex, firstGroups := operands(functions[0])
	params := c.Fresh(firstIndex)
	for _, function := range functions {
		index, _ := operands(function)
		c.Bind(index, params)
	}
	for group := range firstGroups {
		for _, function := range functions {
			_, groups := operands(function)
			params = append(params, c.Fresh(groups[group])...)
		}
	}
	merged := c.Function(functions[0].Role, params, func() (results []*ir.Value) {
		for _, function := range functions {
			if results = append(results, c.Inline(function, c.Values(function.Params)...)...); c.Ended() {
				return nil
			}
		}
		return results
	})
	merged.Gives = nil
	for _, function := range functions {
		merged.Gives = append(merged.Gives, function.Gives...)
	}
	return merged
}
