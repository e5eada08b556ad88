package engine

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/nvrtc"
)

// A Program is the device code of one Go package. Nothing is parsed or loaded before it is needed.
type Program struct {
	source string
	bundle string
	ptx    string // in place of a bundle, for the runtime's own kernel
}

// NewProgram returns the program of a generated CUDA file and its encoded PTX bundle.
func NewProgram(source, encodedBundle string) *Program {
	return &Program{source: source, bundle: encodedBundle}
}

// moduleCache holds the modules loaded on one device.
type moduleCache struct{ modules sync.Map } // of *module by moduleKey

type moduleKey struct {
	program *Program
	kernel  string
}

type module struct {
	mu        sync.Mutex
	handle    driver.Module
	functions map[string]*Function
}

// Function returns an entry point of a kernel, and loads the kernel if it is the first.
func (d *Device) Function(p *Program, kernel, entry string) (*Function, error) {
	key := moduleKey{p, kernel}
	if d.info.RunsSource {
		key.kernel = ""
	}
	cached, _ := d.modules.modules.LoadOrStore(key, new(module))
	m := cached.(*module)
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.functions[entry]; f != nil {
		return f, nil
	}
	if m.handle == 0 {
		handle, err := d.load(p, kernel)
		if err != nil {
			return nil, err
		}
		m.handle, m.functions = handle, map[string]*Function{}
	}
	handle, info, err := d.gpu.Function(m.handle, entry)
	if err != nil {
		return nil, fmt.Errorf("find entry point %s: %w", entry, err)
	}
	m.functions[entry] = &Function{
		device: d, name: entry, handle: handle, info: info,
		gpu: d.gpu.Device, freeShared: min(defaultShared, d.info.MaxSharedPerBlock) - info.StaticShared,
	}
	return m.functions[entry], nil
}

// load prefers embedded PTX, and otherwise compiles the embedded source.
func (d *Device) load(p *Program, kernel string) (driver.Module, error) {
	if d.info.RunsSource {
		return d.gpu.LoadModule(p.source)
	}
	source, ptx := p.source, p.ptx
	var err, unusable error
	if ptx == "" {
		if source, err = bundle.Extract(p.source, kernel); err != nil {
			return 0, fmt.Errorf("%w; run go generate", err)
		}
		ptx, unusable = d.embeddedPTX(p, kernel, source)
	}
	if unusable == nil {
		handle, err := d.loadPTX(ptx)
		if !refusesPTX(err) {
			return handle, err
		}
		unusable = err
	}
	compiler, err := nvrtc.Load()
	if err != nil && errors.Is(unusable, driver.ErrNoJIT) {
		return 0, fmt.Errorf("%w; and the source cannot be compiled here: %w. Unset CUDA_DISABLE_PTX_JIT, install the driver's libnvidia-ptxjitcompiler, or %s",
			unusable, err, nvrtc.Remedy)
	}
	if err != nil {
		return 0, fmt.Errorf("%w; and the source cannot be compiled here: %w. Run go generate where NVRTC is installed, and use driver 525 or newer; or on this machine %s",
			unusable, err, nvrtc.Remedy)
	}
	handle, err := d.compile(compiler, source)
	if err != nil {
		return 0, fmt.Errorf("%w; and compiling the source with NVRTC %s failed: %w", unusable, compiler.Version(), err)
	}
	return handle, nil
}

// refusesPTX reports whether machine code could load where PTX did not.
func refusesPTX(err error) bool {
	return errors.Is(err, driver.ErrPTXVersion) || errors.Is(err, driver.ErrNoJIT)
}

func (d *Device) embeddedPTX(p *Program, kernel, source string) (string, error) {
	images, err := bundle.Decode(p.bundle)
	if err != nil {
		return "", err
	}
	image, ok := images.Best(kernel, bundle.Key(source), d.info.ComputeCapability)
	if !ok {
		return "", fmt.Errorf("the program has no current PTX that runs on %s", d.capability())
	}
	return image.PTX()
}

func (d *Device) capability() string {
	return "compute capability " + driver.Capability(d.info.ComputeCapability)
}

func (d *Device) compile(compiler *nvrtc.Compiler, source string) (driver.Module, error) {
	arch, ok := compiler.BestArchitecture(d.info.ComputeCapability)
	if !ok {
		return 0, fmt.Errorf("it cannot compile for %s", d.capability())
	}
	ptx, err := compiler.PTX(source, arch)
	if err != nil {
		return 0, err
	}
	handle, refusal := d.loadPTX(ptx)
	if !refusesPTX(refusal) || arch/10 != d.info.ComputeCapability/10 {
		return handle, refusal
	}
	// Machine code loads on any driver of the compiler's major version, and on the later GPUs of its family.
	cubin, _, err := compiler.Cubin(source, arch)
	if err == nil {
		handle, err = d.gpu.LoadModule(string(cubin))
	}
	if err != nil {
		return 0, fmt.Errorf("%w; its machine code did not load either: %w", refusal, err)
	}
	return handle, nil
}

func (d *Device) loadPTX(ptx string) (driver.Module, error) {
	handle, err := d.gpu.LoadModule(ptx)
	if errors.Is(err, driver.ErrPTXVersion) {
		version := d.info.DriverVersion
		err = fmt.Errorf("PTX %s is too new for the driver, which runs CUDA %d.%d%s: %w",
			bundle.PTXVersion(ptx), version/1000, version%1000/10, newestPTX(version), err)
	}
	return handle, err
}

// newestPTX names the newest PTX of the CUDA releases for which it is known.
func newestPTX(cudaVersion int) string {
	ptx, known := map[int]string{
		11080: "7.8", 12000: "8.0", 12010: "8.1", 12020: "8.2", 12030: "8.3", 12040: "8.4",
		12050: "8.5", 12060: "8.5", 12080: "8.7", 12090: "8.8", 13000: "9.0",
	}[cudaVersion]
	if !known {
		return ""
	}
	return " (PTX " + ptx + ")"
}
