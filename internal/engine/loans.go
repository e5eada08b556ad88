package engine

// Loans counts what a device has lent and not got back. Tests look for leaks with it, since Close would hide them.
type Loans struct {
	Buffers int // of arrays and graphs
	Lanes   int
	Staging int
}

// Loans returns the counts, which are exact when no call is in progress.
func (d *Device) Loans() Loans { return d.backend.loans(d) }

func (gpuBackend) loans(d *Device) Loans {
	d.memory.mu.Lock()
	buffers := len(d.memory.buffers) + len(d.memory.orphans)
	d.memory.mu.Unlock()
	d.lanes.mu.Lock()
	lanes := len(d.lanes.all) - len(d.lanes.parked) - len([]*lane{d.service, d.reaper})
	d.lanes.mu.Unlock()
	return Loans{Buffers: buffers, Lanes: lanes, Staging: d.small.lent() + d.large.lent()}
}

func (p *stagingPool) lent() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.count - len(p.idle)
}
