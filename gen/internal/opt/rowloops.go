package opt

import "github.com/gpugen/gpugen/gen/internal/schedule"

// stageRowLoops lets loops along rows load through shared memory. What follows the last loop of a map then runs in its sink.
func stageRowLoops(u *Unit) {
	staged := false
	for _, launch := range u.Launches() {
		staged = collapseLoops(u.Kernel, launch) || staged
	}
	if staged {
		simplify(u)
	}
	for _, launch := range u.Launches() {
		for loop := schedule.StageRowLoop(u.Kernel, launch); loop != nil; loop = schedule.StageRowLoop(u.Kernel, launch) {
			u.remark(loop.Pos, "this loop steps along a row in each thread, so a block loads its rows through shared memory")
			staged = true
		}
	}
	if staged {
		simplify(u)
		fuseConsumers(u)
	}
}
