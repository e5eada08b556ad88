package driver

import (
	"errors"
	"fmt"
)

// OldestCapability is the compute capability that kernels are written for.
const OldestCapability = 75

// ErrOldGPU is a GPU below [OldestCapability].
var ErrOldGPU = fmt.Errorf("gpugen needs %s or newer", Capability(OldestCapability))

// Capability writes a compute capability as people do.
func Capability(number int) string { return fmt.Sprintf("%d.%d", number/10, number%10) }

// Open opens a device that can run kernels, and on which [Memory.Alloc] works.
func Open(from Driver, ordinal int) (Device, error) {
	d, err := from.Open(ordinal)
	if err != nil {
		return nil, err
	}
	switch info := d.Info(); {
	case info.ComputeCapability < OldestCapability:
		err = fmt.Errorf("%s has compute capability %s, and %w", info.Model, Capability(info.ComputeCapability), ErrOldGPU)
		return nil, errors.Join(err, d.Close())
	case info.LacksPools:
		usage, err := d.Usage()
		if err != nil {
			return nil, errors.Join(err, d.Close())
		}
		return newPlainPool(d, usage.Total), nil
	}
	return d, nil
}
