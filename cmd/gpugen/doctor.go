package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/nvrtc"

	// These register the CUDA driver. They also make go mod tidy and go mod vendor
	// keep what generated files import, even before there is one.
	_ "github.com/gpugen/gpugen/rt"
	_ "github.com/gpugen/gpugen/rt/abi"
)

var doctorCommand = command{
	name:    "doctor",
	summary: "examine the driver, the GPUs and NVRTC, and run a test kernel",
	details: `Doctor prints what this machine offers, runs a small kernel on each GPU, says which sections
of the tuning file apply, and names the remedy for whatever is missing.
It fails only if something is there and does not work.`,
	setup: func(*flag.FlagSet) action {
		return func(c console, _ []string) error {
			d := &doctor{out: c.out}
			d.say("gpugen", version())
			d.examineGo()
			compiler := d.examineNVRTC(nvrtc.Load())
			if cuda, built := driver.Lookup("cuda"); built {
				d.examineDriver(cuda, compiler)
			} else {
				d.say("driver", "none in this build; kernels run on the CPU")
				d.remedy("build for linux or windows, on amd64 or arm64, without the tag gpugen_nocuda")
			}
			if name := os.Getenv("GPUGEN_DEVICE"); name != "" {
				d.say("device", "GPUGEN_DEVICE chooses "+name)
			}
			d.examineTuning()
			if d.failed {
				return errReported
			}
			return nil
		}
	},
}

type doctor struct {
	out    io.Writer
	failed bool
	models []string // of the GPUs that opened
}

func (d *doctor) say(topic, text string) { fmt.Fprintf(d.out, "%-8s%s\n", topic, text) }

func (d *doctor) remedy(text string) { d.say("", "remedy: "+text) }

func (d *doctor) fail(topic string, err error, remedy string) {
	d.failed = true
	d.say(topic, "FAILED: "+err.Error())
	d.remedy(remedy)
}

func (d *doctor) examineGo() {
	release, err := exec.Command("go", "env", "GOVERSION").Output()
	if err != nil {
		d.say("go", "no working go command; generating needs one, and built programs do not")
		d.remedy("install Go, and put it on PATH")
		return
	}
	d.say("go", strings.TrimSpace(string(release)))
}

// examineNVRTC returns the compiler if it works.
func (d *doctor) examineNVRTC(compiler *nvrtc.Compiler, err error) *nvrtc.Compiler {
	if errors.Is(err, nvrtc.ErrUnavailable) {
		d.say("NVRTC", err.Error()+"; go generate works, but embeds no new PTX")
		d.remedy(nvrtc.Remedy)
		return nil
	}
	if err != nil {
		d.fail("NVRTC", err, "correct or unset "+nvrtc.PathVariable)
		return nil
	}
	if _, err := compiler.PTX(probeSource, probeArchitecture); err != nil {
		d.fail("NVRTC", err, "put the builtins library of the same release beside "+compiler.Path)
		return nil
	}
	d.say("NVRTC", fmt.Sprintf("%s, at %s", compiler.Version(), compiler.Path))
	d.say("", fmt.Sprintf("architectures %v", compiler.Architectures()))
	return compiler
}

const driverRemedy = "see whether nvidia-smi works; a driver that was just upgraded needs a restart. GPUGEN_DEVICE=cpu does without the GPU"

func (d *doctor) examineDriver(cuda driver.Driver, compiler *nvrtc.Compiler) {
	count, err := cuda.Count()
	switch {
	case err != nil:
		d.fail("driver", err, driverRemedy)
	case count == 0:
		d.say("driver", "no NVIDIA driver or GPU; kernels run on the CPU")
		d.remedy("to use a GPU, install NVIDIA's driver; in a container, pass the GPU in; check CUDA_VISIBLE_DEVICES")
	}
	for ordinal := range count {
		name := fmt.Sprintf("cuda:%d", ordinal)
		device, err := driver.Open(cuda, ordinal)
		if err == nil {
			d.examineDevice(name, device, compiler)
			err = device.Close()
		}
		if errors.Is(err, driver.ErrOldGPU) {
			d.fail(name, err, "auto passes over this GPU; if there is no other, set GPUGEN_DEVICE=cpu")
		} else if err != nil {
			d.fail(name, err, driverRemedy)
		}
	}
}

func (d *doctor) examineDevice(name string, device driver.Device, compiler *nvrtc.Compiler) {
	info := device.Info()
	cuda := fmt.Sprintf("%d.%d", info.DriverVersion/1000, info.DriverVersion%1000/10)
	d.say(name, fmt.Sprintf("%s, compute capability %s, %d multiprocessors, driver for CUDA %s",
		info.Model, driver.Capability(info.ComputeCapability), info.Multiprocessors, cuda))
	d.models = append(d.models, info.Model)
	if info.LacksPools {
		d.say("", "the driver has no memory pools for it, so gpugen keeps its own")
	}
	if err := runProbe(device, probePTX); errors.Is(err, driver.ErrNoJIT) {
		d.examineWithoutJIT(device, compiler, err)
		return
	} else if err != nil {
		d.fail("", err, driverRemedy)
		return
	}
	d.say("", "ran a test kernel")
	if compiler == nil {
		return
	}
	ptx, err := compiler.PTX(probeSource, probeArchitecture)
	if err == nil {
		err = runProbe(device, ptx)
	}
	if err != nil {
		d.fail("", fmt.Errorf("PTX from NVRTC %s does not run on the driver for CUDA %s: %w", compiler.Version(), cuda, err),
			"upgrade the driver to 525 or newer")
		return
	}
	d.say("", "ran a test kernel from NVRTC "+compiler.Version())
}

// examineWithoutJIT tries what a program would: machine code from NVRTC.
func (d *doctor) examineWithoutJIT(device driver.Device, compiler *nvrtc.Compiler, refusal error) {
	const remedy = "unset CUDA_DISABLE_PTX_JIT, install the driver's libnvidia-ptxjitcompiler, or install NVRTC where programs run"
	if compiler == nil {
		d.fail("", refusal, remedy)
		return
	}
	arch, _ := compiler.BestArchitecture(device.Info().ComputeCapability)
	cubin, _, err := compiler.Cubin(probeSource, arch)
	if err == nil {
		err = runProbe(device, string(cubin))
	}
	if err != nil {
		d.fail("", fmt.Errorf("%w; machine code from NVRTC %s does not run either: %w", refusal, compiler.Version(), err), remedy)
		return
	}
	d.say("", "the driver cannot compile PTX; ran a test kernel as machine code from NVRTC "+compiler.Version())
}
