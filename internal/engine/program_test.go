package engine

import (
	"strings"
	"testing"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/testenv"
)

// A loader is a driver that only loads modules. It notes each one's PTX version, or "cubin".
type loader struct {
	driver.Device
	accepts func(kind string) bool
	refusal int // the CUresult
	offered []string
}

func (l *loader) LoadModule(image string) (driver.Module, error) {
	kind := "cubin"
	if !strings.HasPrefix(image, "\x7fELF") {
		kind = bundle.PTXVersion(image)
	}
	if l.offered = append(l.offered, kind); !l.accepts(kind) {
		return 0, &driver.Error{Call: "cuModuleLoadDataEx", Code: l.refusal}
	}
	return 1, nil
}

// loadFromTheFuture loads a kernel whose embedded PTX is 99.0, on a driver for CUDA 12.2.
func loadFromTheFuture(t *testing.T, accepts func(kind string) bool) (offered []string, err error) {
	const cu = "// gpugen:part k\nextern \"C\" __global__ void k() {}\n"
	source, err := bundle.Extract(cu, "k")
	if err != nil {
		t.Fatal(err)
	}
	images := bundle.Bundle{bundle.NewImage("k", bundle.Key(source), 75, "//\n.version 99.0\n")}
	l := &loader{accepts: accepts, refusal: 222}
	d := &Device{gpu: newLedger(l), info: driver.Info{ComputeCapability: 90, DriverVersion: 12020}}
	_, err = d.load(NewProgram(cu, string(images.Encode())), "k")
	return l.offered, err
}

func TestRefusedPTXNamesBothVersions(t *testing.T) {
	_, err := loadFromTheFuture(t, func(string) bool { return false })
	if err == nil || !strings.Contains(err.Error(), "PTX 99.0 is too new for the driver, which runs CUDA 12.2 (PTX 8.2)") {
		t.Errorf("got error %v", err)
	}
}

func TestRefusedPTXIsCompiledAgain(t *testing.T) {
	testenv.NeedNVRTC(t)
	offered, err := loadFromTheFuture(t, func(kind string) bool { return kind != "99.0" })
	if err != nil || len(offered) != 2 {
		t.Errorf("offered %q, with error %v; want the embedded PTX and then NVRTC's", offered, err)
	}
	offered, err = loadFromTheFuture(t, func(kind string) bool { return kind == "cubin" })
	if err != nil || len(offered) != 3 {
		t.Errorf("offered %q, with error %v; want two kinds of PTX and then machine code", offered, err)
	}
}

func TestWithoutAJITMachineCodeIsLoaded(t *testing.T) {
	testenv.NeedNVRTC(t)
	const cu = "// gpugen:part k\nextern \"C\" __global__ void k() {}\n"
	source, err := bundle.Extract(cu, "k")
	if err != nil {
		t.Fatal(err)
	}
	images := bundle.Bundle{bundle.NewImage("k", bundle.Key(source), 75, "//\n.version 8.0\n")}
	const notFound, disabled = 221, 223
	for refusal, program := range map[int]*Program{notFound: NewProgram(cu, string(images.Encode())), disabled: fieldsProgram} {
		l := &loader{accepts: func(kind string) bool { return kind == "cubin" }, refusal: refusal}
		d := &Device{gpu: newLedger(l), info: driver.Info{ComputeCapability: 90}}
		if _, err := d.load(program, "k"); err != nil {
			t.Errorf("after error %d: offered %q, with error %v", refusal, l.offered, err)
		}
	}
}
