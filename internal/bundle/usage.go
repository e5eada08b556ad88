package bundle

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/json"
	"io"
	"strings"
)

// Usage is what one entry point needs once its PTX is assembled.
type Usage struct {
	Entry       string `json:"entry"`
	Registers   int    `json:"registers"`
	SpillBytes  int    `json:"spill_bytes"`
	StackBytes  int    `json:"stack_bytes"`
	SharedBytes int    `json:"shared_bytes"` // static
}

// The usage is a comment on the first line of the PTX, so drivers pass over it.
const usageMarker = "// gpugen:usage "

// WithUsage returns ptx with a record that [Image.Usage] reads.
func WithUsage(ptx string, entries []Usage) string {
	record, _ := json.Marshal(entries) // strings and numbers cannot fail
	return usageMarker + string(record) + "\n" + ptx
}

// Usage returns what [WithUsage] recorded, and whether there is such a record. It decompresses only that line.
func (m Image) Usage() (entries []Usage, recorded bool) {
	r, err := zlib.NewReader(strings.NewReader(m.ptx))
	if err != nil {
		return nil, false
	}
	line, _ := bufio.NewReader(io.LimitReader(r, maxPTXBytes)).ReadBytes('\n') // a line cut short is not JSON
	record, marked := bytes.CutPrefix(line, []byte(usageMarker))
	if !marked || json.Unmarshal(record, &entries) != nil {
		return nil, false
	}
	return entries, true
}
