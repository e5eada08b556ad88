package main

import (
	"errors"
	"os"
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
	noJIT     bool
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
	if d.driver.noJIT && !strings.HasPrefix(ptx, "\x7fELF") {
		return 0, driver.ErrNoJIT
	}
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
		{"no JIT", fakeDriver{count: 1, source: probeSource, noJIT: true}, "as machine code", false},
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

func TestDoctorSaysWhichTuningSectionApplies(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GPUGEN_TUNING", "mine")
	for text, want := range map[string]string{
		"a = 1\n[big gpu]\na = 2\n[Other]\na = 3": "Big GPU takes [big gpu], [*]\n",
		"[Big]\na = 2": "Big GPU takes no section\n        remedy: if [Big] should apply to it, write [Big GPU]\n",
		"a 1":          "FAILED: mine:2: want name = value",
	} {
		if err := os.WriteFile("mine", []byte("gpugen tuning 1\n"+text), 0o666); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		d := &doctor{out: &out, models: []string{"Big GPU"}}
		if d.examineTuning(); !strings.Contains(out.String(), want) {
			t.Errorf("want %q in:\n%s", want, &out)
		}
	}
}
