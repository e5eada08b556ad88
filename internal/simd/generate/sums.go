package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const laneBytes, vectorBytes = 128, 32

// sum adds up the elements of one array, or the products of two.
func (p precision) sum(stem string, arrays ...string) {
	function(p.name(stem), fmt.Sprintf("func(%s *byte, n int) %s", strings.Join(arrays, ", "), p.name("float")), "takes a positive multiple of [Lanes] terms.")
	var pointers []reg.Register
	for _, array := range arrays {
		pointers = append(pointers, argument(array))
	}
	var totals [laneBytes / vectorBytes]reg.VecVirtual
	for i := range totals {
		totals[i] = build.YMM()
		p.broadcast(p.negativeZero, totals[i])
	}
	repeat(argument("n"), laneBytes/p.size, func() {
		for i, total := range totals {
			term := build.YMM()
			build.VMOVUPS(at(pointers[0], i*vectorBytes), term)
			for _, factor := range pointers[1:] {
				p.mul(at(factor, i*vectorBytes), term, term)
			}
			p.add(term, total, total)
		}
		advance(laneBytes, pointers...)
	})
	p.add(totals[2], totals[0], totals[0])
	p.add(totals[3], totals[1], totals[1])
	p.add(totals[1], totals[0], totals[0])
	low, high := totals[0].AsX(), build.XMM()
	build.VEXTRACTF128(operand.U8(1), totals[0], high)
	p.add(high, low, low)
	build.VMOVHLPS(low, low, high)
	p.add(high, low, low)
	if p.size == 4 {
		build.VMOVSHDUP(low, high)
		p.add(high, low, low)
	}
	build.VZEROUPPER()
	build.Store(low, build.ReturnIndex(0))
	build.RET()
}

func (p precision) addScaled() {
	function(p.name("addScaled"), fmt.Sprintf("func(totals, xs *byte, n int, factor %s)", p.name("float")), "takes a positive multiple of [Lanes] elements.")
	totals, xs, factor := argument("totals"), argument("xs"), build.YMM()
	p.broadcast(build.Load(build.Param("factor"), build.XMM()), factor)
	repeat(argument("n"), laneBytes/p.size, func() {
		for offset := 0; offset < laneBytes; offset += vectorBytes {
			term := build.YMM()
			p.mul(at(xs, offset), factor, term)
			p.add(at(totals, offset), term, term)
			build.VMOVUPS(term, at(totals, offset))
		}
		advance(laneBytes, totals, xs)
	})
	leave()
}
