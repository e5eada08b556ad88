// Package abi is what generated code calls. It is not for hand-written code, which uses package rt.
//
// Files from older generators must keep compiling and working, so names are added here but never
// changed or removed. A wrapper begins a [Call], declares its arrays and results in order, runs the
// kernel's body while [Call.Next] says so, takes its results and ends the call. The file
// gen_test/conformance/wrappers.go shows every form.
package abi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/internal/tuning"
	"github.com/gpugen/gpugen/rt"
)

// Version1 is mentioned by generated files, so that they fail to compile with a runtime that is too old.
const Version1 = true

// A Module is the device code of one package.
type Module engine.Program

// NewModule returns the module of a generated CUDA file and its PTX bundle. It reads neither.
func NewModule(cuda, ptxBundle string) *Module { return (*Module)(engine.NewProgram(cuda, ptxBundle)) }

// A Kernel describes one generated kernel.
type Kernel struct {
	Module        *Module
	Package, Name string
	Pos           string // "file.go:12"
	CanFault      bool   // every launch starts with the fault record's address and its own ordinal
	Waits         bool   // the host needs a size or a branch from the device
	Entries       []Entry
	Faults        []FaultSite
	Sizes         []Size

	mu       sync.Mutex
	layouts  atomic.Pointer[[]*engine.Layout] // of the arrays and results, in the order declared
	bindings atomic.Pointer[[]*binding]
}

// An Entry is one CUDA entry point of a kernel.
type Entry struct {
	Name                   string // the C symbol
	Version, Pos           string // for traces
	Threads, Items, Shared int    // for planners
}

// A FaultSite is a place that can fault. Format has up to four %d or, if unsigned, %u; %% is a percent sign.
type FaultSite struct{ Pos, Format string }

// A Size is a tunable size: Name, Default, and either Min and Max or Choices.
type Size = tuning.Size

// Register makes k's sizes known to tuning, and returns k.
func Register(k *Kernel) *Kernel {
	if len(k.Sizes) > 0 {
		tuning.Register(k.Sizes)
	}
	return k
}

// A binding is what a kernel has worked out for one device under one tuning.
type binding struct {
	device    *engine.Device
	settings  *tuning.Settings
	sizes     []int
	reporting bool
	functions []atomic.Pointer[engine.Function]
}

// bound returns the binding for d under the tuning in force, or nil if bind must make one.
func (k *Kernel) bound(d *engine.Device) *binding {
	for _, b := range snapshot(&k.bindings) {
		if b.device == d && b.settings.InForce() {
			return b
		}
	}
	return nil
}

func (k *Kernel) bind(d *engine.Device) (*binding, error) {
	settings, err := tuning.Current()
	if err != nil {
		return nil, err
	}
	b := &binding{device: d, settings: settings, reporting: tuning.Reporting()}
	if b.sizes, err = settings.Resolve(d.Info().Model, k.Sizes); err != nil {
		return nil, err
	}
	b.functions = make([]atomic.Pointer[engine.Function], len(k.Entries))
	k.mu.Lock()
	defer k.mu.Unlock()
	stale := func(old *binding) bool { return old.device == d || old.device.Closed() }
	all := append(slices.DeleteFunc(slices.Clone(snapshot(&k.bindings)), stale), b)
	k.bindings.Store(&all)
	return b, nil
}

func snapshot[T any](p *atomic.Pointer[[]T]) []T {
	if list := p.Load(); list != nil {
		return *list
	}
	return nil
}

// layoutAt returns the layout of the kernel's i-th array or result, which has elements of type T.
func layoutAt[T any](k *Kernel, i int) (*engine.Layout, error) {
	if known := snapshot(&k.layouts); i < len(known) && known[i] != nil {
		return known[i], nil
	}
	layout, err := engine.LayoutOf[T]()
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	known := snapshot(&k.layouts)
	all := make([]*engine.Layout, max(len(known), i+1))
	copy(all, known)
	all[i] = layout
	k.layouts.Store(&all)
	return layout, nil
}

// explainer is a Kernel as the engine sees it.
type explainer Kernel

func (k *explainer) Explain(r engine.FaultRecord) error {
	var values []int
	for _, word := range r[1:] {
		values = append(values, int(word))
	}
	return (*Kernel)(k).fault(int(uint32(r[0]))-1, values)
}

func (k *Kernel) fault(site int, values []int) *rt.KernelError {
	if site < 0 || site >= len(k.Faults) {
		return &rt.KernelError{Kernel: k.Name, Pos: k.Pos, Message: fmt.Sprintf("unknown fault %d", site)}
	}
	return &rt.KernelError{Kernel: k.Name, Pos: k.Faults[site].Pos, Message: fillIn(k.Faults[site].Format, values)}
}

func fillIn(format string, values []int) string {
	before, after, _ := strings.Cut(format, "%")
	switch {
	case after == "":
		return format
	case after[0] == '%' || len(values) == 0:
		return before + "%" + fillIn(strings.TrimPrefix(after, "%"), values)
	case after[0] == 'u':
		return before + strconv.FormatUint(uint64(values[0]), 10) + fillIn(after[1:], values[1:])
	}
	return before + strconv.Itoa(values[0]) + fillIn(after[1:], values[1:])
}
