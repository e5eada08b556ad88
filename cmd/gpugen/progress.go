package main

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gpugen/gpugen/gen"
)

// progressOn returns nil unless w is a terminal, so that logs stay short.
func progressOn(w io.Writer) func(gen.Progress) {
	file, ok := w.(*os.File)
	if !ok {
		return nil
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return nil
	}
	return func(p gen.Progress) { fmt.Fprint(w, progressLine(p)) }
}

// progressLine overwrites the line before it, and at the end blanks it. It needs no escape sequence, and does not wrap.
func progressLine(p gen.Progress) string {
	const width = 79
	text := ""
	if p.Done < p.Total {
		text = fmt.Sprintf("gpugen: %s: NVRTC has done %d of %d in %v: %s",
			path.Base(p.Path), p.Done, p.Total, p.Elapsed.Round(time.Second), strings.Join(p.Running, ", "))
	}
	return fmt.Sprintf("\r%-*.*s\r", width, width, text)
}
