package gorgonia

import (
	"errors"
	"runtime"

	"gorgonia.org/cu"

	"github.com/gpugen/gpugen/internal/driver"
)

func init() { driver.Register("gorgonia", cuDriver{}) }

type cuDriver struct{}

// A device uses cu for what cu has. The rest is in missing.go.
type device struct {
	handle   cu.Device
	context  cu.CUContext
	pool     memoryPool
	info     driver.Info
	maxPitch int
}

func (cuDriver) Count() (int, error) {
	count, err := cu.NumDevices()
	return count, translate("cuDeviceGetCount", err)
}

func (cuDriver) Open(ordinal int) (driver.Device, error) {
	handle, err := cu.GetDevice(ordinal)
	if err != nil {
		return nil, translate("cuDeviceGet", err)
	}
	d := &device{handle: handle}
	if err := d.describe(); err != nil {
		return nil, err
	}
	if d.context, err = handle.RetainPrimaryCtx(); err != nil {
		return nil, translate("cuDevicePrimaryCtxRetain", err)
	}
	d.info.Context = handleOf(d.context)
	if err := d.Bind(d.createPool); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *device) describe() error {
	model, err := d.handle.Name()
	err = translate("cuDeviceGetName", err)
	attribute := func(which cu.DeviceAttribute) int {
		value, failure := d.handle.Attribute(which)
		err = errors.Join(err, translate("cuDeviceGetAttribute", failure))
		return value
	}
	d.info = driver.Info{
		Model:             model,
		ComputeCapability: 10*attribute(cu.ComputeCapabilityMajor) + attribute(cu.ComputeCapabilityMinor),
		DriverVersion:     cu.Version(),
		Multiprocessors:   attribute(cu.MultiprocessorCount),
		MaxSharedPerBlock: attribute(maxSharedPerBlockOptin),
	}
	d.maxPitch = attribute(cu.MaxPitch)
	d.info.LacksPools = attribute(memoryPoolsSupported) == 0
	return err
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) Close() error {
	if err := d.Bind(d.destroyPool); err != nil && !errors.Is(err, driver.ErrContextLost) {
		return err
	}
	return translate("cuDevicePrimaryCtxRelease", d.handle.ReleasePrimaryCtx())
}

// Bind puts back any other context that was current: the caller may have locked this thread for it.
func (d *device) Bind(f func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	current, err := currentContext()
	if err != nil {
		return err
	}
	if current != d.context {
		if err := cu.SetCurrentContext(d.context); err != nil {
			return translate("cuCtxSetCurrent", err)
		}
		if current != (cu.CUContext{}) {
			defer func() { err = errors.Join(err, translate("cuCtxSetCurrent", cu.SetCurrentContext(current))) }()
		}
	}
	return f()
}

// call calls one function of cu in the device's context.
func (d *device) call(name string, f func() error) error {
	return d.Bind(func() error { return translate(name, f()) })
}
