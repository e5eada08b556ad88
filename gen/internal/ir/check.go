package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns an error if k breaks a rule of the IR. Any such error is a bug in the generator.
func Check(k *Kernel) error {
	c := checker{visible: map[*Value]bool{}}
	return c.block(k.Body, context{level: Grid})
}

type checker struct{ visible map[*Value]bool }

type context struct {
	level Level
	// targets are the enclosing Scopes and Loops of the current function block.
	targets []*Instr
}

func (c *checker) block(b *Block, ctx context) error {
	defined, err := c.enter(b, ctx)
	c.leave(defined)
	return err
}

func (c *checker) leave(defined []*Value) {
	for _, v := range defined {
		delete(c.visible, v)
	}
}

// enter checks b and leaves its values visible.
func (c *checker) enter(b *Block, ctx context) (defined []*Value, err error) {
	define := func(values []*Value) {
		for _, v := range values {
			if c.visible[v] || v.IsConst() || v.Home() != b {
				err = fmt.Errorf("value %d in a %v block is defined twice or in the wrong place", v.ID, b.Role)
			}
			c.visible[v] = true
		}
		defined = append(defined, values...)
	}
	define(b.Params)
	if len(b.Instrs) == 0 {
		return defined, fmt.Errorf("empty %v block", b.Role)
	}
	for i, in := range b.Instrs {
		if in.Parent != b || in.Op.IsTerminator() != (i == len(b.Instrs)-1) {
			return defined, fmt.Errorf("%v is misplaced in a %v block", in.Op, b.Role)
		}
		if err := c.instr(in, ctx); err != nil {
			return defined, fmt.Errorf("%v: %w", in.Op, err)
		}
		define(in.Results)
	}
	return defined, err
}

func (c *checker) instr(in *Instr, ctx context) error {
	for i, arg := range in.Args {
		if !arg.IsConst() && !c.visible[arg] {
			return fmt.Errorf("argument %d is not in scope", i)
		}
	}
	switch {
	case !in.Pos.IsValid():
		return errors.New("no position")
	case slices.ContainsFunc(in.Blocks, func(b *Block) bool { return b.Parent != in }):
		return errors.New("a block has another parent")
	case in.Target != nil && !slices.Contains(ctx.targets, in.Target):
		return errors.New("jump to a target that does not enclose it")
	case in.Op.IsHostOnly() && ctx.level != Grid:
		return errors.New("host instruction inside a parallel operation")
	case !wellTyped(in):
		return fmt.Errorf("ill-typed: %v gives %v", Kinds(in.Args), Kinds(in.Results))
	case in.Op.IsParallel():
		return c.parallel(in, ctx)
	case in.Op == Delay:
		return c.block(in.Blocks[0], context{level: Thread})
	case (in.Op == Barrier || in.Op == Alloc || in.Op == Seal) && in.Level > ctx.level:
		return fmt.Errorf("%v work inside a %v", in.Level, ctx.level)
	case len(in.Blocks) > 0:
		return c.block(in.Blocks[0], context{ctx.level, append(slices.Clip(ctx.targets), in)})
	}
	return nil
}

func (c *checker) parallel(in *Instr, ctx context) error {
	inner := Thread
	if in.Op == ForAll || in.Op == Nest {
		inner = in.Inner
	}
	switch {
	case in.Level != ctx.level && (in.Level != Thread || ctx.level == Grid):
		return fmt.Errorf("%v work inside a %v", in.Level, ctx.level)
	case in.Level != Grid && in.Op != Fold && in.Op != Scan && in.Op != ForAll:
		return fmt.Errorf("whole-array operation inside a %v", ctx.level)
	case inner >= in.Level && inner != Thread:
		return fmt.Errorf("%v turns inside a %v", inner, in.Level)
	}
	for _, b := range in.Blocks {
		defined, err := c.enter(b, context{level: inner})
		if err != nil {
			return fmt.Errorf("%v: %w", b.Role, err)
		}
		if b.Role == Setup {
			defer c.leave(defined)
		} else {
			c.leave(defined)
		}
	}
	return nil
}

func sameType(x, y *Value) bool { return x.Kind == y.Kind && slices.Equal(x.Fields, y.Fields) }

func wellTyped(in *Instr) bool {
	args, results := in.Args, in.Results
	switch in.Op {
	case Add, Sub, Mul, MulExact, Div, Rem, Quot, Mod, And, Or, Xor, Min, Max:
		return sameType(args[0], args[1]) && sameType(args[0], results[0])
	case Eq, Lt, Le:
		return sameType(args[0], args[1]) && results[0].Kind == Bool
	case Shl, Shr:
		return args[1].Kind == U64 && args[0].Kind.IsInteger() && sameType(args[0], results[0])
	case Neg, Not, Round, Seal, Reopen, OnHost:
		return sameType(args[0], results[0])
	case Select:
		return args[0].Kind == Bool && sameType(args[1], args[2]) && sameType(args[1], results[0])
	case Pick:
		return args[0].Kind == I64 && !slices.ContainsFunc(args[1:], func(v *Value) bool { return !sameType(v, results[0]) })
	case Load, Peek:
		return args[1].Kind == I64 && slices.Equal(args[0].Fields, Kinds(results))
	case Read:
		return args[0].Is(Delay) && len(args) == 1+len(args[0].Def.Args) && slices.Equal(args[0].Fields, Kinds(results))
	case Store:
		return args[1].Kind == I64 && slices.Equal(args[0].Fields, Kinds(args[2:]))
	case If:
		return args[0].Kind == Bool
	case Loop:
		return slices.EqualFunc(args, in.Carried(), sameType)
	case Exit, Continue:
		return in.Target != nil && slices.EqualFunc(args, in.Target.Carried(), sameType)
	case Fault:
		return len(args) <= 8 && !slices.ContainsFunc(args, func(v *Value) bool { return v.Kind != I64 })
	}
	return !in.IsLaunch() || slices.EqualFunc(in.Outputs(), results, sameType)
}
