package cuda

import (
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

func (f *function) memory(in *ir.Instr) {
	switch in.Op {
	case ir.Load, ir.Peek:
		f.load(in)
	case ir.Capacity:
		f.lengths.add(in.Args[0])
		length := f.lengthName(in.Args[0])
		if f.coordinates.extents.values != nil {
			length = "coordinates.length(" + length + ")"
		}
		f.define(in, in.Results[0], length)
	case ir.LoadWords, ir.LoadVector, ir.Aligned, ir.LoadEntry:
		f.partial(in)
	case ir.Store:
		f.store(in)
	case ir.AddRun:
		f.need("add_run.cuh")
		f.define(in, in.Results[0], fmt.Sprintf("add_run<%d>(%s)", ir.CascadeLevels, list(f.values(in.Args))))
	case ir.Alloc:
		f.allocate(in)
	case ir.Freeze, ir.Thaw:
		f.bound[in.Results[0]] = f.parts(in.Args[0])
	case ir.Barrier:
		if in.Level == ir.Warp {
			f.statement(in, "__syncwarp();")
		} else {
			f.statement(in, "__syncthreads();")
		}
	default:
		panic(fmt.Sprintf("%v in device code", in.Op))
	}
}

func (f *function) load(in *ir.Instr) {
	readOnly := f.fromHost(in.Args[0]) && !f.mayBeOutput(in)
	index := f.termAs(ir.I64, in.Args[1]).text
	mayShare := readOnly && f.coordinates.extents.values != nil && f.schedule.MayShare(in)
	if mayShare && f.schedule.Gathers(in) {
		f.lengths.add(in.Args[0])
		index = "coordinates.index(" + index + ")"
	}
	for i, element := range f.elements(in) {
		switch result := in.Results[i]; {
		case len(f.users[result]) == 0:
		case mayShare:
			// The compiler merges plain loads of one address, but not those of read_only.
			f.define(in, result, f.parts(in.Args[0])[i]+"["+index+"]")
		case readOnly && !isClamped(in):
			f.evaluate(in, result, primaryOf(result.Kind, "read_only("+f.address(in.Args[0], i, index)+")"))
		default:
			f.define(in, result, element)
		}
	}
}

// isClamped reports whether a load's index has been kept inside its array, which hides whether it is the element's own.
func isClamped(load *ir.Instr) bool {
	index := load.Args[1]
	return index.Is(ir.Convert) && index.Def.Args[0].Is(ir.Min) && index.Def.Args[0].Kind == ir.U64
}

// mayBeOutput reports whether a load might read the very array that its launch updates in place.
func (p *functor) mayBeOutput(load *ir.Instr) bool {
	source := p.launch.Region(ir.Source)
	if op := p.launch.Op.WithoutFold(); op != ir.Map && op != ir.Scan || !source.Contains(load.Parent) {
		return false
	}
	stream, ok := array.UnitStrideOf(p.ir.Scratch(), source, load.Args[1])
	return ok && !stream.Backward && stream.Offset.IsInt(0)
}

func (f *function) store(in *ir.Instr) {
	guard := ""
	if f.together && f.isCommon(in.Args[0]) {
		guard = "if (group.rank() == 0) "
		if f.row != nil {
			guard = "if (group.rank() == 0 && writes) "
		}
	}
	for i, element := range f.elements(in) {
		f.statement(in, "%s%s = %s;", guard, element, f.term(in.Args[2+i]).text)
	}
}

// isCommon reports whether an array that is being written belongs to more than one thread.
func (f *function) isCommon(array *ir.Value) bool {
	return f.fromHost(array) || (array.Is(ir.Alloc) || array.Is(ir.Thaw)) && array.Def.Level != ir.Thread
}

// elements returns the place in each plane that a load or a store names.
func (f *function) elements(access *ir.Instr) []string {
	array, index := access.Args[0], f.termAs(access.Args[1].Kind, access.Args[1]).text
	if isRowScan(array) && holdsResult(access) {
		return fieldsOf(f.scannedName(array)+"[item]", array.Fields)
	}
	if inRegisters(array) {
		index = "item"
	}
	var places []string
	for _, plane := range f.parts(array) {
		places = append(places, plane+"["+index+"]")
	}
	return places
}

func inRegisters(array *ir.Value) bool {
	for array.Is(ir.Freeze) {
		array = array.Def.Args[0]
	}
	return array.Is(ir.Alloc) && array.Def.Items > 0
}

func (f *function) allocate(in *ir.Instr) {
	array, count := in.Results[0], int(in.Args[0].Int())
	if in.Level == ir.Thread || in.Items > 0 {
		if in.Items > 0 {
			count = in.Items
		}
		for i, variable := range f.variables(array) {
			f.declareOnce(fmt.Sprintf("%v %s[%d];", array.Fields[i], variable.name, max(count, 1)))
		}
		return
	}
	var planes []string
	offset := in.Offset
	for _, field := range array.Fields {
		planes = append(planes, fmt.Sprintf("(%v*)(shared + %d)", field, offset))
		offset += ir.PlaneBytes(field, count)
	}
	f.define(in, array, planes...)
}

// takeScratch emits a thread's array that is part of a scratch array.
func (f *function) takeScratch(alloc *ir.Instr) {
	var planes []string
	for _, plane := range f.parts(alloc.Args[1]) {
		planes = append(planes, plane+" + "+f.value(alloc.Args[2]))
	}
	f.define(alloc, alloc.Results[0], planes...)
}
