// Stations does the One Billion Row Challenge: it prints the least, mean and greatest temperature
// of each weather station in a file.
//
// Usage:
//
//	stations measurements.txt
//
// Each line is a name in UTF-8, a semicolon and a temperature with one decimal, such as Hamburg;12.0.
// The device finds the lines, parses them and groups them by name, a part of the file at a time.
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpugen/gpugen/rt"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("stations: ")
	if len(os.Args) != 2 {
		log.Fatal("usage: stations measurements.txt")
	}
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	totals, err := read(context.Background(), file, 256<<20)
	if err != nil {
		log.Fatalf("%s: %v", file.Name(), err)
	}
	if _, err := fmt.Println(format(totals)); err != nil {
		log.Fatal(err)
	}
}

// read sums up a file by name, in parts of at most partBytes.
func read(ctx context.Context, file io.Reader, partBytes int) (map[string]readings, error) {
	totals, line := map[string]readings{}, 1
	parts := bufio.NewScanner(file)
	parts.Buffer(make([]byte, partBytes), partBytes)
	parts.Split(wholeLines)
	for parts.Scan() {
		text := parts.Bytes()
		if line == 1 {
			text = bytes.TrimPrefix(text, []byte("\uFEFF"))
		}
		stations, lines, err := Summarise(ctx, text, line)
		if fault, ok := errors.AsType[*rt.KernelError](err); ok {
			return nil, errors.New(strings.TrimPrefix(fault.Message, "panic: "))
		} else if err != nil {
			return nil, err
		}
		for _, s := range stations {
			if s.count == 0 {
				continue
			}
			// Where files were joined, a later line may start with a byte order mark.
			name := strings.TrimSpace(strings.TrimPrefix(string(text[s.name.start:][:s.name.length]), "\uFEFF"))
			if name == "" || !utf8.ValidString(name) {
				return nil, fmt.Errorf("line %d has the name %q, which is blank or not UTF-8", line+bytes.Count(text[:s.name.start], []byte("\n")), name)
			}
			if earlier, ok := totals[name]; ok {
				s.readings = earlier.merge(s.readings)
			}
			totals[name] = s.readings
		}
		line += lines
	}
	if errors.Is(parts.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than %d bytes", line, partBytes-1)
	}
	return totals, parts.Err()
}

// wholeLines is a bufio.SplitFunc that takes all the lines there are, and ends the last if the file does not.
func wholeLines(data []byte, atEOF bool) (advance int, text []byte, err error) {
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), append(data, '\n'), nil
	}
	return 0, nil, nil
}

func format(totals map[string]readings) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		r := totals[name]
		mean := int(math.Floor(float64(r.sum)/float64(r.count) + 0.5))
		entries = append(entries, fmt.Sprintf("%s=%.1f/%.1f/%.1f", name, float64(r.least)/10, float64(mean)/10, float64(r.greatest)/10))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
