package emulator

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gpugen/gpugen/internal/driver"
)

func init() { driver.Register("emulator", envDriver{}) }

const (
	deviceCount             = 2
	blocksPerMultiprocessor = 2
)

// envDriver opens devices with the settings in the environment.
type envDriver struct{}

func (envDriver) Count() (int, error) { return deviceCount, nil }

func (envDriver) Open(ordinal int) (driver.Device, error) {
	if ordinal < 0 || ordinal >= deviceCount {
		return nil, fmt.Errorf("emulator: there is no device %d, only %d devices", ordinal, deviceCount)
	}
	s, err := SettingsFromEnv()
	if err != nil {
		return nil, err
	}
	return Open(s)
}

// world guards every device. There is one lock because work on one device can wait for another's.
var world sync.Mutex

type device struct {
	settings Settings
	machine  *process
	// lost is the first failure of queued work. As with CUDA it is final, so it cannot go unseen.
	lost error

	streams   table[driver.Stream, *stream]
	graphs    table[driver.Graph, []task]
	modules   table[driver.Module, *module]
	functions table[driver.Function, *function]

	allocations map[uint64]int
	allocated   int // bytes
	freeing     int // bytes whose release is still queued
}

// Open starts a device of its own, whatever the environment says.
func Open(s Settings) (driver.Device, error) {
	machine, err := buildMachine()
	if err != nil {
		return nil, err
	}
	return openOn(machine, s)
}

func openOn(machine string, s Settings) (driver.Device, error) {
	p, err := startProcess(machine, s)
	if err != nil {
		return nil, fmt.Errorf("emulator: %w", err)
	}
	return &device{settings: s, machine: p, allocations: map[uint64]int{}}, nil
}

func (d *device) Info() driver.Info {
	info := driver.Info{
		Model:             "gpugen host emulator",
		ComputeCapability: d.settings.Arch,
		DriverVersion:     13000,
		Multiprocessors:   d.settings.Resident / d.occupancy(),
		MaxSharedPerBlock: 227 << 10,
		RunsSource:        true,
		ChecksMemory:      true,
	}
	switch d.settings.Arch {
	case 75:
		info.MaxSharedPerBlock = 64 << 10
	case 80:
		info.MaxSharedPerBlock = 99 << 10 // the least of any GPU that runs such code
	}
	return info
}

func (d *device) occupancy() int { return min(blocksPerMultiprocessor, d.settings.Resident) }

func (d *device) Bind(f func() error) error { return f() }

var errClosed = errors.New("emulator: the device is closed")

func (d *device) Close() error {
	world.Lock()
	defer world.Unlock()
	if d.lost == errClosed {
		return errClosed
	}
	d.drain()
	d.lost = errClosed
	return d.machine.stop()
}

// do has the machine carry out a request, unless the device is lost.
func (d *device) do(what string, r request) uint64 {
	if d.lost != nil {
		return 0
	}
	value, err := d.machine.do(r)
	if err != nil {
		d.lost = fmt.Errorf("emulator: %s: %w: %w", what, err, driver.ErrContextLost)
	}
	return value
}
