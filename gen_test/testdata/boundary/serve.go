package boundary

import (
	"encoding/json"
	"math"
	"net/http"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

type hit struct {
	Score float32
	Row   int32
}

// top holds the best hits, best first.
type top [3]hit

func (t top) with(h hit) top {
	for i, other := range t {
		if h.Score > other.Score || h.Score == other.Score && h.Row < other.Row {
			t[i], h = h, other
		}
	}
	return t
}

func (t top) merged(other top) top {
	for _, h := range other {
		t = t.with(h)
	}
	return t
}

//gpugen:kernel resident=db
func nearest(db arr.Mat[float32], query arr.Vec[float32]) top {
	hits := arr.MapIndexed(arr.Rows(db), func(i int, row arr.Vec[float32]) hit { return hit{arr.Dot(row, query), int32(i)} })
	none := hit{-math.MaxFloat32, math.MaxInt32}
	return arr.Accumulate(hits, top{none, none, none}, top.with, top.merged)
}

// A server answers nearest-neighbour queries over rows that stay on the device.
type server struct{ db *rt.Mat[float32] }

func (sv server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var query []float32
	if err := json.NewDecoder(r.Body).Decode(&query); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	best, err := Nearest(r.Context(), sv.db, query)
	if err == nil {
		err = json.NewEncoder(w).Encode(best)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
