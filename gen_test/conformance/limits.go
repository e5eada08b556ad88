package conformance

import (
	"github.com/gpugen/gpugen/rt/abi"
)

func launchLimits(r *rig) {
	launch := func(blocks, threads, shared int) error {
		body := func(c *abi.Call, _ abi.NoScalars) {
			if shared < 0 {
				shared = c.Device().MaxSharedPerBlock
			}
			c.Args(0, 0, 0)
			c.Launch(0, blocks, threads, shared, 0)
			c.Return(0, c.Result(0, 0, 0), 0)
		}
		return abi.OnHost(r.ctx, gpugenKernelScale, body, abi.NoScalars{}).End()
	}
	r.ok(launch(0, 32, 0))
	r.ok(launch(1, 32, -1))
	r.fails(launch(1, 2048, 0), "2048 threads", "limit is 1024")
	r.fails(launch(1<<31, 32, 0), "2147483648 blocks")
	r.fails(launch(1, 32, 1<<20), "needs 1048576 bytes of shared memory")
}
