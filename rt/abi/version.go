package abi

// Version2OrRunGoGenerate is mentioned by every generated file. A release that cannot run those files
// removes the name, and the compiler's error then says what to do.
const Version2OrRunGoGenerate = true

// Version1 was a constant that the files of the first release mention. As a variable, it gives them an error that quotes its type.
var Version1 struct {
	RunGoGenerate struct{} `fix:"run go generate, or update the module that ships this file"`
}
