package plain

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
)

// interrupted holds an error for each goroutine that is to stop. It is nearly always empty, and then
// no operation pays for finding out which goroutine it runs on.
var interrupted struct {
	count  atomic.Int32
	errors sync.Map
}

// Interrupter returns two functions for the calling goroutine. After interrupt, which any goroutine
// may call once, its operations abort with err. After resume, which must come last, they no longer do.
func Interrupter() (interrupt func(err error), resume func()) {
	id := goroutine()
	interrupt = func(err error) {
		if _, already := interrupted.errors.Swap(id, err); !already {
			interrupted.count.Add(1)
		}
	}
	resume = func() {
		if _, was := interrupted.errors.LoadAndDelete(id); was {
			interrupted.count.Add(-1)
		}
	}
	return interrupt, resume
}

func interruption() error {
	if interrupted.count.Load() == 0 {
		return nil
	}
	found, _ := interrupted.errors.Load(goroutine())
	err, _ := found.(error)
	return err
}

// goroutine names the calling goroutine, by the start of its stack trace: "goroutine 7 [running]:".
func goroutine() string {
	var trace [40]byte
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte("["))
	return string(name)
}
