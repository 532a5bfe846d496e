package doctor

import (
	"cmp"
	"path"
	"strings"

	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/tables/finding"
)

// OpenCL's libraries: the ICD loader, which every vendor ships, and AMD's driver.
const (
	openCLDispatcher = "libOpenCL.so.1"
	openCLDriver     = "libamdocl64.so"
)

// openCLOfInstall returns the install's copy of one of OpenCL's libraries, or "".
func (e *checker) openCLOfInstall(name string) string {
	in := e.Config.Install
	return e.loader.First(loader.In(append(in.LibDirs(), in.Root()+"/lib/opencl", in.Root()+"/opencl/lib", in.Root()+"/opencl/lib/x86_64"), name), "")
}

// otherOpenCL reports the registered OpenCL drivers that are not the install's. Only a second AMD driver competes for
// the same GPUs, so only that is a warning.
func otherOpenCL(e *checker) {
	var where []string
	severity := finding.Note
	for _, file := range loader.Glob(e.h, "/", "/etc/OpenCL/vendors/*.icd") {
		text, _ := e.h.Text(file)
		name, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		driver := name
		if !path.IsAbs(name) {
			driver = cmp.Or(e.loader.ByVariable(name), e.loader.BySystem(name))
		}
		switch ofInstall := e.openCLOfInstall(openCLDriver); {
		case name == "" || driver == "" && name == openCLDriver: // ROCm's package registers its driver by this bare name.
		case driver == "" || !e.h.IsFile(driver):
			where = append(where, file+" names "+name+", which was not found")
		case e.isInInstall(driver) || ofInstall != "" && e.h.Same(ofInstall, driver):
		default:
			if where = append(where, file+" loads "+driver); strings.HasPrefix(path.Base(driver), "libamdocl") {
				severity = finding.Warning
			}
		}
	}
	if where != nil {
		e.Findings.Add(severity, finding.OtherOpenCL, "OpenCL has "+countOf(len(where), "driver")+" from outside this ROCm; HIP does not use OpenCL",
			"if an OpenCL program takes the wrong one, move its .icd file away", where...)
	}
}
