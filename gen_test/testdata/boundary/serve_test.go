package boundary

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestRequestsShareResidentRows(t *testing.T) {
	const rows, width = 300, 24
	data := check.Array(arr.Ix2{rows, width}, check.Small[float32])
	db, err := rt.UploadDense(check.Stream(t), data)
	check.OK(t, err)
	defer db.Free()
	ask := func(query []float32) *httptest.ResponseRecorder {
		body, _ := json.Marshal(query) // the numbers are finite
		response := httptest.NewRecorder()
		server{db}.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body)))
		return response
	}
	var requests sync.WaitGroup
	for seed := range check.Repeats(64) {
		requests.Go(func() {
			query := check.Convert[float32](noise(width, seed))
			hits := check.Table(rows, func(i int) hit {
				return hit{float32(dot64(check.Convert[float64](query), check.Convert[float64](data.Data[i*width:][:width]))), int32(i)}
			})
			slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
			var got top
			if response := ask(query); json.Unmarshal(response.Body.Bytes(), &got) != nil || got != top(hits) {
				t.Errorf("query %d: got %s, want %v", seed, response.Body, top(hits))
			}
		})
	}
	// One request's fault is no other's.
	if response := ask(make([]float32, width+1)); !strings.Contains(response.Body.String(), "shapes differ") {
		t.Errorf("a query that is too long gives %s", response.Body)
	}
	requests.Wait()
}
