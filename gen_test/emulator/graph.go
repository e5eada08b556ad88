package emulator

import (
	"errors"

	"github.com/gpugen/gpugen/internal/driver"
)

func (d *device) BeginCapture(handle driver.Stream) error {
	world.Lock()
	defer world.Unlock()
	s, err := d.streams.get(handle)
	if err != nil {
		return err
	}
	if s.capturing {
		return errCapturing
	}
	s.capturing = true
	return nil
}

func (d *device) EndCapture(handle driver.Stream, old driver.Graph) (driver.Graph, error) {
	world.Lock()
	defer world.Unlock()
	s, err := d.streams.get(handle)
	if err != nil {
		return 0, err
	}
	if !s.capturing {
		return 0, errors.New("emulator: the stream is not capturing")
	}
	tasks := s.captured
	s.capturing, s.captured = false, nil
	if earlier, err := d.graphs.get(old); err == nil && len(earlier) == len(tasks) {
		d.graphs.values[old] = tasks
		return old, nil
	}
	return d.graphs.add(tasks), nil
}

func (d *device) LaunchGraph(s driver.Stream, g driver.Graph) error {
	world.Lock()
	defer world.Unlock()
	tasks, err := d.graphs.get(g)
	if err != nil {
		return err
	}
	return d.queue(s, func() {
		for _, t := range tasks {
			t()
		}
	})
}

func (d *device) DestroyGraph(g driver.Graph) error {
	world.Lock()
	defer world.Unlock()
	_, err := d.graphs.remove(g)
	return err
}
