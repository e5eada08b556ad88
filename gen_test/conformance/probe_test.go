package conformance

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

var errInjected = errors.New("injected failure")

// A probe is a driver that stands before the emulator. It can fail one call, make the GPU seem
// stuck, and count the handles that are live.
type probe struct {
	driver.Device
	lacksPools bool
	// refusesBatches makes it a device without cooperative launches.
	refusesBatches bool
	// lacksJIT makes it refuse the runtime's own kernels, for which no program embeds machine code.
	lacksJIT bool

	mu        sync.Mutex
	countdown int    // the call that brings it to 0 fails
	failed    string // the name of that call
	live      map[string]int
	blocks    map[uint64]int // their sizes
	stall     chan struct{}  // while it is open, no event is done
	stuck     chan struct{}  // gets a value whenever a wait blocks
}

func newProbe() *probe {
	p := &probe{live: map[string]int{}, blocks: map[uint64]int{}, stuck: make(chan struct{}, 1000)}
	driver.Register("probe", p)
	return p
}

// pass makes a call unless it is the one to fail, and adds change to the live handles of a kind.
func (p *probe) pass(name, kind string, change int, call func() error) error {
	p.mu.Lock()
	p.countdown--
	fail := p.countdown == 0
	if fail {
		p.failed = name
	}
	p.mu.Unlock()
	if fail {
		return fmt.Errorf("%s: %w", name, errInjected)
	}
	err := call()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		if p.live[kind] += change; p.live[kind] == 0 {
			delete(p.live, kind)
		}
	}
	return err
}

func (p *probe) do(name string, call func() error) error { return p.pass(name, "", 0, call) }

func produce[T any](p *probe, name, kind string, call func() (T, error)) (value T, err error) {
	change := 1
	if kind == "" {
		change = 0
	}
	err = p.pass(name, kind, change, func() (err error) { value, err = call(); return err })
	return value, err
}

func (p *probe) Count() (int, error) {
	return produce(p, "Count", "", func() (int, error) { return 1, nil })
}

func (p *probe) Open(ordinal int) (driver.Device, error) {
	emulator, _ := driver.Lookup("emulator")
	d, err := produce(p, "Open", "device", func() (driver.Device, error) { return emulator.Open(ordinal) })
	if err != nil {
		return nil, err
	}
	p.Device = d
	return p, nil
}

// Info has the runtime keep temporaries between calls, as it does on a real GPU.
func (p *probe) Info() driver.Info {
	info := p.Device.Info()
	info.ChecksMemory, info.LacksPools = false, p.lacksPools
	return info
}

func (p *probe) Close() error { return p.pass("Close", "device", -1, p.Device.Close) }

func (p *probe) Bind(f func() error) error {
	return p.do("Bind", func() error { return p.Device.Bind(f) })
}

func (p *probe) NewStream() (driver.Stream, error) {
	return produce(p, "NewStream", "stream", p.Device.NewStream)
}

func (p *probe) DestroyStream(s driver.Stream) error {
	return p.pass("DestroyStream", "stream", -1, func() error { return p.Device.DestroyStream(s) })
}

func (p *probe) NewEvent(timed bool) (driver.Event, error) {
	return produce(p, "NewEvent", "event", func() (driver.Event, error) { return p.Device.NewEvent(timed) })
}

func (p *probe) DestroyEvent(e driver.Event) error {
	return p.pass("DestroyEvent", "event", -1, func() error { return p.Device.DestroyEvent(e) })
}

func (p *probe) Record(s driver.Stream, e driver.Event) error {
	return p.do("Record", func() error { return p.Device.Record(s, e) })
}

func (p *probe) Await(s driver.Stream, e driver.Event) error {
	return p.do("Await", func() error { return p.Device.Await(s, e) })
}

// stallUntil makes the GPU seem stuck until resume is called.
func (p *probe) stallUntil() (resume func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stall = make(chan struct{})
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		close(p.stall)
		p.stall = nil
	})
}

func (p *probe) stalled() chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stall
}

func (p *probe) Done(e driver.Event) (bool, error) {
	if p.stalled() != nil {
		return false, nil
	}
	return produce(p, "Done", "", func() (bool, error) { return p.Device.Done(e) })
}

func (p *probe) Wait(e driver.Event) error {
	if stall := p.stalled(); stall != nil {
		p.stuck <- struct{}{}
		<-stall
	}
	return p.do("Wait", func() error { return p.Device.Wait(e) })
}

func (p *probe) Elapsed(start, end driver.Event) (time.Duration, error) {
	return produce(p, "Elapsed", "", func() (time.Duration, error) { return p.Device.Elapsed(start, end) })
}

func (p *probe) BeginCapture(s driver.Stream) error {
	return p.do("BeginCapture", func() error { return p.Device.BeginCapture(s) })
}

// EndCapture ends the capture even when it is to fail, as the interface says.
func (p *probe) EndCapture(s driver.Stream, old driver.Graph) (driver.Graph, error) {
	g, err := p.Device.EndCapture(s, old)
	if err != nil {
		return 0, err
	}
	if g == old {
		return g, p.do("EndCapture", func() error { return nil })
	}
	if err := p.pass("EndCapture", "graph", 1, func() error { return nil }); err != nil {
		return 0, errors.Join(err, p.Device.DestroyGraph(g))
	}
	return g, nil
}

func (p *probe) LaunchGraph(s driver.Stream, g driver.Graph) error {
	return p.do("LaunchGraph", func() error { return p.Device.LaunchGraph(s, g) })
}

func (p *probe) DestroyGraph(g driver.Graph) error {
	return p.pass("DestroyGraph", "graph", -1, func() error { return p.Device.DestroyGraph(g) })
}

func (p *probe) Alloc(s driver.Stream, bytes int) (uint64, error) {
	ptr, err := produce(p, "Alloc", "block", func() (uint64, error) { return p.Device.Alloc(s, bytes) })
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.blocks[ptr] = bytes
	}
	return ptr, err
}

func (p *probe) Free(s driver.Stream, ptr uint64) error {
	return p.pass("Free", "block", -1, func() error {
		p.mu.Lock()
		delete(p.blocks, ptr)
		p.mu.Unlock()
		return p.Device.Free(s, ptr)
	})
}

func (p *probe) AllocPlain(bytes int) (uint64, error) {
	return produce(p, "AllocPlain", "plain block", func() (uint64, error) { return p.Device.AllocPlain(bytes) })
}

func (p *probe) FreePlain(ptr uint64) error {
	return p.pass("FreePlain", "plain block", -1, func() error { return p.Device.FreePlain(ptr) })
}

func (p *probe) Trim(streams []driver.Stream) error {
	return p.do("Trim", func() error { return p.Device.Trim(streams) })
}

func (p *probe) Usage() (driver.Usage, error) { return produce(p, "Usage", "", p.Device.Usage) }

func (p *probe) AllocPinned(bytes int) (unsafe.Pointer, error) {
	return produce(p, "AllocPinned", "pinned", func() (unsafe.Pointer, error) { return p.Device.AllocPinned(bytes) })
}

func (p *probe) AllocMapped(bytes int) (host unsafe.Pointer, address uint64, err error) {
	err = p.pass("AllocMapped", "pinned", 1, func() (err error) { host, address, err = p.Device.AllocMapped(bytes); return err })
	return host, address, err
}

func (p *probe) FreePinned(ptr unsafe.Pointer) error {
	return p.pass("FreePinned", "pinned", -1, func() error { return p.Device.FreePinned(ptr) })
}

func (p *probe) Upload(s driver.Stream, dst uint64, src unsafe.Pointer, bytes int) error {
	return p.do("Upload", func() error { return p.Device.Upload(s, dst, src, bytes) })
}

func (p *probe) Download(s driver.Stream, dst unsafe.Pointer, src uint64, bytes int) error {
	return p.do("Download", func() error { return p.Device.Download(s, dst, src, bytes) })
}

func (p *probe) Copy(s driver.Stream, dst, src driver.Rows, bytes, rows int) error {
	return p.do("Copy", func() error { return p.Device.Copy(s, dst, src, bytes, rows) })
}

func (p *probe) Zero(s driver.Stream, ptr uint64, bytes int) error {
	return p.do("Zero", func() error { return p.Device.Zero(s, ptr, bytes) })
}

func (p *probe) LoadModule(image string) (driver.Module, error) {
	if p.lacksJIT && strings.Contains(image, "gpugen_check_guess") {
		return 0, driver.ErrNoJIT
	}
	return produce(p, "LoadModule", "module", func() (driver.Module, error) { return p.Device.LoadModule(image) })
}

func (p *probe) UnloadModule(m driver.Module) error {
	return p.pass("UnloadModule", "module", -1, func() error { return p.Device.UnloadModule(m) })
}

func (p *probe) Function(m driver.Module, name string) (f driver.Function, info driver.FunctionInfo, err error) {
	err = p.do("Function", func() (err error) { f, info, err = p.Device.Function(m, name); return err })
	return f, info, err
}

func (p *probe) AllowShared(f driver.Function, bytes int) error {
	return p.do("AllowShared", func() error { return p.Device.AllowShared(f, bytes) })
}

func (p *probe) Occupancy(f driver.Function, threads, shared int) (int, error) {
	return produce(p, "Occupancy", "", func() (int, error) { return p.Device.Occupancy(f, threads, shared) })
}

func (p *probe) Launch(s driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	return p.do("Launch", func() error { return p.Device.Launch(s, f, blocks, threads, shared, words) })
}

func (p *probe) LaunchCooperative(s driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	if p.refusesBatches {
		return &driver.Error{Code: 720, Name: "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE"}
	}
	return p.do("LaunchCooperative", func() error { return p.Device.LaunchCooperative(s, f, blocks, threads, shared, words) })
}
