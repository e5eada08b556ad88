package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/testenv"

	_ "github.com/gpugen/gpugen/gen_test/emulator"
)

// A fakeDriver has one emulated GPU, which runs source in place of any PTX that it accepts.
type fakeDriver struct {
	count     int
	broken    error
	source    string
	onlyProbe bool // refuses NVRTC's PTX, as an old driver does
}

func (f fakeDriver) Count() (int, error) { return f.count, f.broken }

func (f fakeDriver) Open(ordinal int) (driver.Device, error) {
	emulator, _ := driver.Lookup("emulator")
	device, err := emulator.Open(ordinal)
	return fakeDevice{device, f}, err
}

type fakeDevice struct {
	driver.Device
	driver fakeDriver
}

func (d fakeDevice) LoadModule(ptx string) (driver.Module, error) {
	if d.driver.onlyProbe && ptx != probePTX {
		return 0, driver.ErrPTXVersion
	}
	return d.Device.LoadModule(d.driver.source)
}

func TestDoctorExaminesTheDriver(t *testing.T) {
	for _, test := range []struct {
		name   string
		driver fakeDriver
		want   string
		fails  bool
	}{
		{"no GPU", fakeDriver{}, "remedy: to use a GPU, install", false},
		{"broken driver", fakeDriver{broken: errors.New("version mismatch")}, "FAILED: version mismatch", true},
		{"working GPU", fakeDriver{count: 1, source: probeSource}, "ran a test kernel from NVRTC", false},
		{"wrong answer", fakeDriver{count: 1, source: strings.Replace(probeSource, "x * thread", "x + thread", 1)}, "gave 2 in place of 1", true},
		{"old driver", fakeDriver{count: 1, source: probeSource, onlyProbe: true}, "upgrade the driver to 525", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.driver.count > 0 {
				testenv.NeedCXX(t)
				testenv.NeedNVRTC(t)
			}
			compiler, _ := nvrtc.Load()
			var out strings.Builder
			d := &doctor{out: &out}
			d.examineDriver(test.driver, compiler)
			if d.failed != test.fails || !strings.Contains(out.String(), test.want) {
				t.Errorf("failed = %v, want %v and %q in:\n%s", d.failed, test.fails, test.want, &out)
			}
		})
	}
}
