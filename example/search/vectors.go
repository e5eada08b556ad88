package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gpugen/gpugen/rt/arr"
)

// A matrix has a vector in each row.
type matrix = arr.Dense[arr.Ix2, float32]

// largest keeps every squared distance finite.
const largest = 1e15

func inRange(x float32) bool { return -largest <= x && x <= largest }

func withoutByteOrderMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }

func readVectors(path string) (m matrix, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	name, compressed := strings.CutSuffix(strings.ToLower(path), ".gz")
	if compressed {
		data, err = gunzip(data)
	}
	if err == nil && strings.HasSuffix(name, ".csv") {
		m, err = parseCSV(data)
	} else if err == nil {
		m, err = parseIDX(data)
	}
	if err == nil && len(m.Data) == 0 {
		err = errors.New("it has no vectors")
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func parseCSV(text []byte) (m matrix, err error) {
	r := csv.NewReader(bytes.NewReader(withoutByteOrderMark(text)))
	r.FieldsPerRecord, r.TrimLeadingSpace = -1, true
	for {
		fields, err := r.Read()
		if err == io.EOF {
			return m, nil
		} else if err != nil {
			return m, err
		}
		if strings.TrimSpace(strings.Join(fields, "")) == "" {
			continue
		}
		line, _ := r.FieldPos(0)
		for _, field := range fields {
			x, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
			if err != nil || !inRange(float32(x)) {
				return m, fmt.Errorf("line %d has %.40q; want only numbers within ±%g, in UTF-8, with decimal points, between commas and under no header", line, field, largest)
			}
			m.Data = append(m.Data, float32(x))
		}
		if m.Shape[0] > 0 && len(fields) != m.Shape[1] {
			return m, fmt.Errorf("line %d has %d numbers, but those before have %d", line, len(fields), m.Shape[1])
		}
		m.Shape = arr.Ix2{m.Shape[0] + 1, len(fields)}
	}
}

// parseIDX reads two zeros, 8 for bytes, the rank, the length of each axis and then the elements.
func parseIDX(data []byte) (m matrix, err error) {
	if len(data) < 4 || string(data[:3]) != "\x00\x00\x08" || data[3] < 2 || len(data) < 4+4*int(data[3]) {
		return m, errors.New("want an IDX file of bytes with at least two axes, or a name that ends in .csv")
	}
	lengths, elements, count := data[4:4+4*int(data[3])], data[4+4*int(data[3]):], 1.0
	for at := 0; at < len(lengths); at += 4 {
		count *= float64(binary.BigEndian.Uint32(lengths[at:]))
	}
	if count != float64(len(elements)) {
		return m, fmt.Errorf("its header promises %.0f bytes, but %d follow", count, len(elements))
	}
	rows := int(binary.BigEndian.Uint32(lengths))
	m = matrix{Shape: arr.Ix2{rows, len(elements) / max(rows, 1)}, Data: make([]float32, len(elements))}
	for i, x := range elements {
		m.Data[i] = float32(x)
	}
	return m, nil
}
