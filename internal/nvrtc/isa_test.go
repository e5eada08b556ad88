package nvrtc

import (
	"fmt"
	"testing"
)

func module(version, target, body string) string {
	return fmt.Sprintf("// .version 1.0 of k.go\n\n.version %s\n.target %s\n.address_size 64\n\n.visible .entry k(\n\t.param .u64 k_0\n)\n{\n%s\tret;\n}\n"+
		"\t.file\t1 \"/_/example.com/k.go\"\n", version, target, body)
}

func TestTheVersionIsTheOldestThatIsKnownToDo(t *testing.T) {
	for _, test := range []struct{ target, body, want string }{
		{"sm_75", "\t@!%p1 ld.global.nc.v4.f32 \t{%f1, %f2, %f3, %f4}, [%rd1+16]; // new.words\n", "8.0"},
		{"sm_75", "\t.pragma \"nounroll\";\n\tmov.u32 %r1, %tid.x;\n", "8.0"},
		{"sm_90", "\tcp.async.bulk.prefetch.L2.global [%rd1],%r1;\n", "8.0"},
		{"sm_100", "\tmax.NaN.f32 %f1, %f2, %f3;\n", "8.6"},
		{"sm_120", "", "8.7"},
		{"sm_90a", "\twgmma.fence.sync.aligned;\n", "8.0"},

		{"sm_130", "", "9.9"},
		{"sm_100a", "", "9.9"},
		{"sm_90", "\tteleport.b32 %r1;\n", "9.9"},
		{"sm_90", "\t{ .reg .pred p; @p teleport.b32 %r1; }\n", "9.9"},
		{"sm_90", "\tmov.b128 %q1, %q2;\n", "9.9"},
		{"sm_90", "\tld.param::entry.u64 %rd1, [k_0];\n", "9.9"},
		{"sm_90", "\t.pragma \"frequency 32\";\n", "9.9"},
		{"sm_90", ".blocksareclusters\n", "9.9"},
		{"sm_90", "\tred.global.add.v2.f32 [%rd1], {%f1, %f2};\n", "9.9"},
		{"sm_100", "\tmax.f32 %f1, %f2, %f3, %f4;\n", "9.9"},
		{"sm_100", "\tld.global.v4.b64 {%rd1, %rd2, %rd3, %rd4}, [%rd5];\n", "9.9"},
	} {
		got := declareOldestVersion(module("9.9", test.target, test.body))
		if got != module(test.want, test.target, test.body) {
			t.Errorf("want only the version to become %s, got:\n%s", test.want, got)
		}
	}
}

func TestAHintThatIsTooNewIsDropped(t *testing.T) {
	const load = "\tld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [%r5];\n"
	got := declareOldestVersion(module("9.4", "sm_90", "\t.pragma \"used_bytes_mask 4095\";\n"+load))
	if got != module("8.0", "sm_90", load) {
		t.Errorf("got:\n%s", got)
	}
}
