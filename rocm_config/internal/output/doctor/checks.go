package doctor

// scope says when a check applies.
type scope uint8

const (
	// running checks concern any program that uses a GPU here.
	running scope = iota
	// building checks concern builds, with or without an install.
	building
	// installed checks need an install.
	installed
)

type check struct {
	scope
	run func(*exam)
}

// checks returns the table of checks. Findings of one severity are printed in this order.
func checks() []check {
	return []check{
		{running, missingDevices},
		{running, deniedDevices},
		{running, withheldGPUs},
		{running, gpusWithoutCompute},
		{running, wslDetection},
		{running, wslLibrary},
		{running, brokenMasks},
		{running, successorMask},
		{running, cudaMask},
		{running, malformedOverrides},
		{running, idleOverrides},
		{running, overrideMismatch},
		{running, runtimeSwitches},
		{running, fileLists},
		{building, gpusWithoutTarget},
		{building, targetsWithoutGPU},
		{building, buildSwitches},
		{building, pathVariables},
		{building, actionTargets},
		{building, danglingLinks},
		{installed, unusablePaths},
		{installed, unloadableTools},
		{installed, missingTools},
		{installed, unloadableLibraries},
		{installed, clangInVariable},
		{installed, clangTooNew},
		{installed, clangOnPath},
		{installed, cxxHeaders},
		{installed, twoCXXLibraries},
		{installed, cxxLibraryTooNew},
		{installed, cxxLibraryTooOld},
		{installed, systemInstall},
		{installed, hipccOnPath},
		{installed, shadowedLibraries},
		{installed, leftoverLibraries},
		{installed, otherOpenCL},
		{installed, rocBLASKernels},
		{installed, kernelPacks},
		{installed, staleKernelCaches},
		{installed, emulatorWithoutGPU},
		{installed, bitcodeForXLA},
		{building, outrankedVariables},
		{running, quotedVariables},
	}
}
