package trips

import (
	"fmt"
	"go/token"
	"testing"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

const search = `kernel search(v0 i64, v1 i64) {
  v2 stored = dim #0
  v3 i64 = scope L0 {
    loop L1 (v4 i64 = %s, v5 i64 = v2) {
      v6 bool = lt v4, v5
      v7 bool = not v6
      if v7 {
        exit L0 v4
      }
      v8 i64 = %s v5, v4
      v9 i64 = div v8, 2
      v10 i64 = add v4, v9
      v11 bool = lt v9, v1
      v12 i64 = add %s, 1
      v13 i64 = select v11, %s, v4
      v14 i64 = select v11, v5, %[3]s
      continue L1 v13, v14
    }
  }
  yield
}`

func TestABinarySearchNeedsNoPoll(t *testing.T) {
	for _, c := range []struct {
		name, start, op, middle, low string
		long                         bool
	}{
		{"half of the sum", "0", "add", "v9", "v12", false},
		{"half of the length on", "0", "sub", "v10", "v12", false},
		{"half of the length alone", "0", "sub", "v9", "v12", true},
		{"keeping the middle, which never ends", "0", "add", "v9", "v9", true},
		{"from a start that may be negative", "v0", "add", "v9", "v12", true},
	} {
		k, err := ir.Parse(token.NewFileSet(), c.name, fmt.Sprintf(search, c.start, c.op, c.middle, c.low))
		if err != nil {
			t.Fatal(err)
		}
		if long := ir.Any(k.Body.All(), IsLong); long != c.long {
			t.Errorf("%s: long is %t", c.name, long)
		}
	}
}
