package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// serve starts a server on loopback, and returns a function that posts to it.
func serve(t *testing.T, vectors matrix) func(body string) (status int, answer string) {
	device, err := rt.Default()
	if err != nil {
		t.Fatal(err)
	}
	stream, err := device.NewStream()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stream.Close() })
	resident, err := rt.UploadDense(stream, vectors)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler(resident))
	t.Cleanup(server.Close)
	return func(body string) (int, string) {
		r, err := server.Client().Post(server.URL+"/search", "application/json", strings.NewReader(body))
		if err != nil {
			return 0, err.Error()
		}
		defer r.Body.Close()
		answer, _ := io.ReadAll(r.Body)
		return r.StatusCode, string(answer)
	}
}

// smallIntegers makes distances that are exact, and often equal.
func smallIntegers(rng *rand.Rand, rows, dimension int) matrix {
	m := matrix{Shape: arr.Ix2{rows, dimension}}
	for range rows * dimension {
		m.Data = append(m.Data, float32(rng.IntN(5)))
	}
	return m
}

func nearestByLoop(vectors matrix, query []float32, k int) (all []neighbour) {
	for v := range slices.Chunk(vectors.Data, len(query)) {
		n := neighbour{Index: len(all)}
		for j, x := range v {
			n.Distance += (x - query[j]) * (x - query[j])
		}
		all = append(all, n)
	}
	slices.SortStableFunc(all, func(a, b neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
	return all[:min(k, len(all))]
}

func TestConcurrentBatchesMatchALoop(t *testing.T) {
	const dimension = 7
	rng := rand.New(rand.NewPCG(1, 2))
	vectors := smallIntegers(rng, 700, dimension)
	post := serve(t, vectors)
	var clients sync.WaitGroup
	for batch, k := range map[int]int{1: 1, 2: 1000, 5: 10, 40: 33} {
		queries := slices.Collect(slices.Chunk(smallIntegers(rng, batch, dimension).Data, dimension))
		clients.Go(func() {
			var got, want response
			for _, query := range queries {
				want.Neighbours = append(want.Neighbours, nearestByLoop(vectors, query, k))
			}
			body, _ := json.Marshal(map[string]any{"k": k, "queries": queries})
			status, answer := post(string(body))
			if json.Unmarshal([]byte(answer), &got) != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%d queries for %d neighbours give status %d and %.200s", batch, k, status, answer)
			}
		})
	}
	clients.Wait()
}

func TestRequests(t *testing.T) {
	post := serve(t, matrix{Shape: arr.Ix2{2, 2}, Data: []float32{0, 0, 3, 4}})
	for _, c := range []struct {
		body   string
		status int
		answer string
	}{
		{`{"k": 1, "queries": [[1, 2], [1, 2, 3]]}`, http.StatusBadRequest, "query 1 has 3 numbers, but the vectors have 2"},
		{`{"k": 1, "queries": [[1, null]]}`, http.StatusBadRequest, "query 0 holds null"},
		{`{"k": 1, "queries": [[1, 1e30]]}`, http.StatusBadRequest, "beyond ±1e+15"},
		{`{"k": 1, "queries": []}`, http.StatusBadRequest, "there are 0 queries"},
		{`{"k": 1, "queries": [` + strings.Repeat("[0, 0],", mostQueries) + `[0, 0]]}`, http.StatusBadRequest, "there are 1025 queries"},
		{`{"queries": [[1, 2]]}`, http.StatusBadRequest, "k is 0"},
		{`{"k": 1025, "queries": [[1, 2]]}`, http.StatusBadRequest, "k is 1025"},
		{`{"k": 1, "queries": [[1, 2]]} and more`, http.StatusBadRequest, "want JSON"},
		{strings.Repeat(" ", mostBytes+1), http.StatusRequestEntityTooLarge, "at most 16777216 bytes"},
		{"\uFEFF" + `{"k": 5, "queries": [[3, 3]]}`, http.StatusOK, `{"neighbours":[[{"index":1,"distance":1},{"index":0,"distance":18}]]}`},
	} {
		if status, answer := post(c.body); status != c.status || !strings.Contains(answer, c.answer) {
			t.Errorf("%.50s gives %d %s, want %d %s", c.body, status, answer, c.status, c.answer)
		}
	}
}

func TestReadVectors(t *testing.T) {
	const idx = "\x00\x00\x08\x03" + "\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02" + "\x01\x02\x03\xff"
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	io.WriteString(w, idx)
	w.Close()
	want := matrix{Shape: arr.Ix2{2, 2}, Data: []float32{1, 2, 3, 255}}
	for _, c := range []struct{ name, data, problem string }{
		{"images", idx, ""},
		{"images.gz", compressed.String(), ""},
		{"clean.csv", "1,2\n3,255\n", ""},
		{"SAVED.CSV", "\uFEFF\"1\", 2.0 \r\n,\r\n \r\n3,2.55e2", ""},
		{"short", idx[:len(idx)-1], "promises 4 bytes, but 3 follow"},
		{"cut.gz", compressed.String()[:20], "unexpected EOF"},
		{"text.txt", "1,2\n", "want an IDX file"},
		{"header.csv", "x,y\n1,2\n", `line 1 has "x"`},
		{"nan.csv", "1,2\n\nNaN,2\n", `line 3 has "NaN"`},
		{"formula.csv", "#DIV/0!,2\n3,4\n", `line 1 has "#DIV/0!"`},
		{"ragged.csv", "1,2\n3\n", "line 2 has 1 numbers, but those before have 2"},
		{"empty.csv", "\n", "no vectors"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.data), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := readVectors(path)
		if c.problem == "" && (err != nil || !reflect.DeepEqual(got, want)) || c.problem != "" && (err == nil || !strings.Contains(err.Error(), c.problem)) {
			t.Errorf("%s gives %v and the error %v", c.name, got, err)
		}
	}
}
