//go:build special

package tables

import "encoding/json"

func init() {
	tagged[1]++
	_ = json.Unmarshal(nil, &lent)
	swapped.swap()

	shadowed := onlyRead
	shadowed[0] = onlyRead.sum()
}
