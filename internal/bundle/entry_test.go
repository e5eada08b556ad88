package bundle

import "testing"

func TestOnlyEntryKeepsWhatEntriesShare(t *testing.T) {
	const (
		head  = ".version 8.0\n.global .b8 table[2] = {1, 2};\n.func helper()\n{\n\tret;\n}\n"
		fold  = "\n.visible .entry fold(\n\t.param .u64 p\n)\n{\n\t{ // a brace: }\n}\n\tmov.b64 {%r1, %r2}, %rd1;\n\tret;\n}"
		fold2 = "\n.visible .entry fold2()\n{\n\tret;\n}"
		tail  = "\n\t.file 1 \"k.go\"\n"
	)
	for entry, want := range map[string]string{"fold": fold, "fold2": fold2, "absent": ""} {
		if got := OnlyEntry(head+fold+fold2+tail, entry); got != head+want+tail {
			t.Errorf("for %s, got:\n%s", entry, got)
		}
	}
}
