package gorgonia

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpugen/gpugen/internal/driver"
)

func (d *device) Usage() (usage driver.Usage, err error) {
	err = d.Bind(func() error {
		free, total, err := cu.MemInfo()
		if err != nil {
			return translate("cuMemGetInfo", err)
		}
		reserved, used, err := d.poolUsage()
		usage = driver.Usage{Total: uint64(total), Available: uint64(free) + reserved - min(used, reserved), Allocated: used}
		return err
	})
	return usage, err
}

func (d *device) AllocPlain(bytes int) (uint64, error) {
	var ptr cu.DevicePtr
	err := d.call("cuMemAlloc", func() (err error) { ptr, err = cu.MemAlloc(int64(bytes)); return err })
	return uint64(ptr), err
}

func (d *device) FreePlain(ptr uint64) error {
	return d.call("cuMemFree", func() error { return cu.MemFree(cu.DevicePtr(ptr)) })
}

// AllocMapped relies on unified addressing, which every 64-bit process has.
func (d *device) AllocMapped(bytes int) (unsafe.Pointer, uint64, error) {
	p, err := d.AllocPinned(bytes)
	return p, uint64(uintptr(p)), err
}

func (d *device) FreePinned(p unsafe.Pointer) error {
	return d.call("cuMemFreeHost", func() error { return cu.MemFreeHost(p) })
}

func (d *device) Upload(s driver.Stream, dst uint64, src unsafe.Pointer, bytes int) error {
	return d.call("cuMemcpyHtoDAsync", func() error {
		return cu.MemcpyHtoDAsync(cu.DevicePtr(dst), src, int64(bytes), object[cu.Stream](s))
	})
}

func (d *device) Download(s driver.Stream, dst unsafe.Pointer, src uint64, bytes int) error {
	return d.call("cuMemcpyDtoHAsync", func() error {
		return cu.MemcpyDtoHAsync(dst, cu.DevicePtr(src), int64(bytes), object[cu.Stream](s))
	})
}

// Copy goes row by row where CUDA may refuse one call: for a pitch over the device's limit, and for
// one that cuMemAllocPitch did not choose.
func (d *device) Copy(s driver.Stream, dst, src driver.Rows, bytes, rows int) error {
	stream := object[cu.Stream](s)
	return d.Bind(func() error {
		if rows > 1 && max(dst.Pitch, src.Pitch) <= d.maxPitch {
			if refused, err := copyRows(s, dst, src, bytes, rows); !refused {
				return err
			}
		}
		for row := range rows {
			to, from := cu.DevicePtr(dst.Ptr+uint64(row*dst.Pitch)), cu.DevicePtr(src.Ptr+uint64(row*src.Pitch))
			if err := cu.MemcpyDtoDAsync(to, from, int64(bytes), stream); err != nil {
				return translate("cuMemcpyDtoDAsync", err)
			}
		}
		return nil
	})
}

func (d *device) CopyPeer(s driver.Stream, dst uint64, from driver.Device, src uint64, bytes int) error {
	peer := object[cu.CUContext](from.Info().Context)
	return d.call("cuMemcpyPeerAsync", func() error {
		return cu.MemcpyPeerAsync(cu.DevicePtr(dst), d.context, cu.DevicePtr(src), peer, int64(bytes), object[cu.Stream](s))
	})
}

func (d *device) Zero(s driver.Stream, ptr uint64, bytes int) error {
	return d.call("cuMemsetD8Async", func() error {
		return cu.MemsetD8Async(cu.DevicePtr(ptr), 0, int64(bytes), object[cu.Stream](s))
	})
}
