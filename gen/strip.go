package gen

import (
	"bytes"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	inlinedPattern = regexp.MustCompile(`(?m)^(\t\.loc\t\d+ \d+ \d+), function_name .*$`)
	locsPattern    = regexp.MustCompile(`(?:\t\.loc\t.*\n)+(\t\.loc\t.*\n)`)
	namesPattern   = regexp.MustCompile(`\t\.section\t\.debug_str\s*\{[^}]*\}`)
)

// stripPTX keeps each instruction's own source line, and drops the calls that it was inlined through.
// Those and their mangled names are more than half of the text.
func stripPTX(ptx string) string {
	stripped := locsPattern.ReplaceAllString(inlinedPattern.ReplaceAllString(namesPattern.ReplaceAllString(ptx, ""), "$1"), "$1")
	if strings.Contains(stripped, "$L__info_string") {
		return ptx // this release of NVRTC has another use for the names
	}
	return stripped
}

// stripCubin blanks the copy of the PTX that machine code carries for profilers. The lines of the source stay.
func stripCubin(cubin []byte) (string, error) {
	// Where the header should repeat its version, some releases of CUDA put their own, which package elf refuses.
	const versionOffset = 20
	readable := slices.Clone(cubin)
	copy(readable[min(versionOffset, len(cubin)):], []byte{byte(elf.EV_CURRENT), 0, 0, 0})
	file, err := elf.NewFile(bytes.NewReader(readable))
	if err != nil {
		return "", fmt.Errorf("read the machine code: %w", err)
	}
	stripped := slices.Clone(cubin)
	for _, section := range file.Sections {
		if strings.Contains(section.Name, ".nv_debug_ptx_txt") {
			clear(stripped[section.Offset:][:section.FileSize])
		}
	}
	return string(stripped), nil
}
