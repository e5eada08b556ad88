package conformance

import (
	"errors"

	"github.com/gpugen/gpugen/internal/driver"
)

// WithoutPools registers a driver that is the named one, except that it denies memory pools as
// Windows TCC and time-sliced vGPUs do. It returns the new driver's name.
func WithoutPools(name string) string {
	inner, _ := driver.Lookup(name)
	driver.Register(name+"-without-pools", poolless{inner})
	return name + "-without-pools"
}

type poolless struct{ driver.Driver }

func (p poolless) Open(ordinal int) (driver.Device, error) {
	d, err := p.Driver.Open(ordinal)
	if err != nil {
		return nil, err
	}
	return poollessDevice{d}, nil
}

type poollessDevice struct{ driver.Device }

var errNoPools = errors.New("this device has no memory pools")

func (d poollessDevice) Info() driver.Info {
	info := d.Device.Info()
	info.LacksPools = true
	return info
}

func (poollessDevice) Alloc(driver.Stream, int) (uint64, error) { return 0, errNoPools }
func (poollessDevice) Free(driver.Stream, uint64) error         { return errNoPools }
func (poollessDevice) Trim([]driver.Stream) error               { return errNoPools }

func (d poollessDevice) CopyPeer(s driver.Stream, dst uint64, from driver.Device, src uint64, bytes int) error {
	return d.Device.CopyPeer(s, dst, from.(poollessDevice).Device, src, bytes)
}
