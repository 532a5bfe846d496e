package doctor

// scope says when a check applies.
type scope uint8

const (
	// whenRunning checks concern any program that uses a GPU on this machine.
	whenRunning scope = iota
	// whenBuilding checks concern builds, with or without an install.
	whenBuilding
	// withInstall checks concern builds, and need an install.
	withInstall
)

type check struct {
	scope
	run func(*checker)
}

// checks returns the table of checks. Findings of one severity are printed in this order.
func checks() []check {
	return []check{
		{whenRunning, missingDevices},
		{whenRunning, deniedDevices},
		{whenRunning, withheldGPUs},
		{whenRunning, gpusWithoutCompute},
		{whenRunning, wslDetection},
		{whenRunning, wslLibrary},
		{whenRunning, brokenMasks},
		{whenRunning, extendFixForCUDAMask},
		{whenRunning, contradictedCUDAMask},
		{whenRunning, malformedOverrides},
		{whenRunning, ignoredOverrides},
		{whenRunning, overrideMismatch},
		{whenRunning, runtimeSwitches},
		{whenRunning, fileLists},
		{whenRunning, knownForGPUs},
		{whenBuilding, gpusWithoutTarget},
		{whenBuilding, targetsWithoutGPU},
		{whenBuilding, buildSwitches},
		{whenBuilding, pathVariables},
		{whenBuilding, actionTargets},
		{whenBuilding, danglingLinks},
		{withInstall, unusablePaths},
		{withInstall, unloadableTools},
		{withInstall, missingTools},
		{withInstall, unloadableLibraries},
		{withInstall, clangInVariable},
		{withInstall, clangTooNew},
		{withInstall, clangOnPath},
		{withInstall, missingCXXHeaders},
		{withInstall, twoCXXLibraries},
		{withInstall, cxxLibraryTooNew},
		{withInstall, cxxLibraryTooOld},
		{withInstall, knownForHeaders},
		{withInstall, systemInstall},
		{withInstall, hipccOnPath},
		{withInstall, shadowedLibraries},
		{withInstall, leftoverLibraries},
		{withInstall, otherOpenCL},
		{withInstall, missingRocBLASKernels},
		{withInstall, missingKernelPacks},
		{withInstall, staleKernelCaches},
		{withInstall, emulatorWithoutGPU},
		{withInstall, bitcodeForXLA},
		{whenBuilding, conflictingVariables},
		{whenRunning, quotedVariables},
	}
}
