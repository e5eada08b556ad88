package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// finishTotals stores a total as its readers want it. If all of them divide a sum by its count, or take its root, the launch that
// makes it does so once.
func finishTotals(u *Unit) {
	rewriteUntilSteady(u, func() bool {
		users := u.Body.Users()
		for _, launch := range u.Launches() {
			if launch.Op != ir.Fold && (launch.Op != ir.Map || ir.Cost(launch.Region(ir.Source).All()) < ir.LoopCost) {
				continue
			}
			for at, table := range launch.Results {
				for field := range table.Fields {
					if f := (finish{u, users, launch, at, field}); f.move() {
						return true
					}
				}
			}
		}
		return false
	})
}

// A finish is what the readers of one field of a launch's result do to it first.
type finish struct {
	*Unit
	users     map[*ir.Value][]*ir.Instr
	launch    *ir.Instr
	at, field int
}

func (f finish) move() bool {
	output := f.launch.Outputs()[f.at]
	loads, stores := f.users[f.launch.Results[f.at]], slices.DeleteFunc(slices.Clone(f.users[output]), func(in *ir.Instr) bool { return in == f.launch })
	if !output.Is(ir.Alloc) || slices.ContainsFunc(loads, func(in *ir.Instr) bool { return in.Op != ir.Load }) ||
		slices.ContainsFunc(stores, func(in *ir.Instr) bool { return in.Op != ir.Store || !f.launch.Contains(in.Parent) }) {
		return false
	}
	var totals []*ir.Value
	for _, load := range loads {
		if total := load.Results[f.field]; f.users[total] != nil {
			totals = append(totals, total)
		}
	}
	chains := f.commonChains(totals)
	if chains == nil {
		return false
	}
	for _, store := range stores {
		user, at := f.origin(store)
		user.Args = slices.Clone(user.Args)
		f.InsertBefore(user, func(b *ir.Builder) { user.Args[at] = f.apply(b, chains[0], totals[0], user.Args[at]) })
	}
	for i, chain := range chains {
		chain[len(chain)-1].ReplaceBy(totals[i : i+1])
		for _, in := range chain[:len(chain)-1] {
			in.Remove()
		}
	}
	return true
}

// origin returns the argument that a store takes the field from. That is in a map's source if it can be, where the versions of a nest will find it.
func (f finish) origin(store *ir.Instr) (user *ir.Instr, at int) {
	stored, last := store.Args[2+f.field], f.launch.Region(ir.Source).Last()
	sole := len(f.users[stored]) == 1 && !slices.Contains(store.Args[2:2+f.field], stored) && !slices.Contains(store.Args[3+f.field:], stored)
	if param := slices.Index(f.launch.Region(ir.Sink).Params, stored); f.launch.Op == ir.Map && param > 0 && sole && last.Op == ir.Yield {
		return last, param - 1
	}
	return store, 2 + f.field
}

// commonChains returns, for each total, the instructions that alone take it on to a costly function. It returns nil unless they are the same for all.
func (f finish) commonChains(totals []*ir.Value) [][]*ir.Instr {
	if len(totals) == 0 || !totals[0].Kind.IsFloat() {
		return nil
	}
	b, chains, latest := f.Scratch(), make([][]*ir.Instr, len(totals)), slices.Clone(totals)
	for operand := b.Params(totals[0].Kind)[0]; ; {
		var common *ir.Value
		for i, v := range latest {
			if len(f.users[v]) != 1 {
				return nil
			}
			in := f.users[v][0]
			if !in.Op.IsScalar() || len(in.Results) != 1 || in.Results[0].Kind != v.Kind {
				return nil
			}
			result := f.apply(b, []*ir.Instr{in}, v, operand)
			if result == nil || i > 0 && result != common {
				return nil
			}
			common, chains[i], latest[i] = result, append(chains[i], in), in.Results[0]
		}
		if op := latest[0].Def.Op; op == ir.Div || op == ir.Call {
			return chains
		}
		operand = common
	}
}

// apply returns what a chain makes of operand in place of total. It returns nil if the chain uses a value that the launch cannot have.
func (f finish) apply(b *ir.Builder, chain []*ir.Instr, total, operand *ir.Value) *ir.Value {
	earlier := hostCodeBefore(f.launch)
	c := ir.NewCopier(b)
	c.Bind([]*ir.Value{total}, []*ir.Value{operand})
	for _, in := range chain {
		for _, arg := range in.Args {
			if arg == total || arg.IsConst() {
				continue
			}
			known := ir.Hoist(b, arg, func(v *ir.Value) bool { return slices.Contains(earlier, v.Def) || slices.Contains(f.Body.Params, v) })
			if known == nil {
				return nil
			}
			c.Bind([]*ir.Value{arg}, []*ir.Value{known})
		}
		c.Instr(in)
		total = in.Results[0]
	}
	return c.Value(total)
}
