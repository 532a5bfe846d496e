package install

import (
	"testing"

	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/gfx"
)

func TestEveryComponentHasPackages(t *testing.T) {
	for _, c := range Components() {
		if packagesOf(c.Name).theRock == "" {
			t.Errorf("%s has no row in packages.go", c.Name)
		}
	}
}

func TestHowToAdd(t *testing.T) {
	const (
		ubuntu   = "text /etc/os-release ID=ubuntu\n"
		rhel     = "text /etc/os-release ID=rhel\n"
		debian12 = `text /etc/os-release "ID=debian\nVERSION_ID=\"12\""` + "\n"
		debian13 = `text /etc/os-release "ID=debian\nVERSION_ID=\"13\""` + "\n"
		core714  = "dir /opt/rocm/core-7.14/lib/rocm_sysdeps\n"
		core     = "/s/_rocm_sdk_core"
		wheel    = "dir " + core + "/lib\n"
		pip      = `pip install "rocm[libraries,devel,device-gfx1100]" --index-url https://repo.amd.com/rocm/whl-multi-arch/ && rocm-sdk init`
	)
	available := Purpose{Release: version.Version{Major: 7, Minor: 14}, Targets: []gfx.Target{{Processor: "gfx1100"}, {Processor: "gfx11-generic"}}, Clang: 21}
	blas := []string{RocBLAS, "hipblas"}
	for _, c := range []struct {
		name, root, machine string
		purpose             Purpose
		parts               []string
		want                string
	}{
		{"AMD's debs", "/opt/rocm", ubuntu, available, blas, "sudo apt install rocblas-dev hipblas-dev"},
		{"AMD's rpms", "/opt/rocm", rhel, available, blas, "sudo dnf install rocblas-devel hipblas-devel"},
		{"AMD's on SLES", "/opt/rocm", "text /etc/os-release ID=sles", available, blas, "sudo zypper install rocblas-devel hipblas-devel"},
		{
			"AMD's side by side", "/opt/rocm-6.2.0", ubuntu + "file /var/lib/dpkg/info/rocm-core6.2.0.list", available, blas,
			"sudo apt install rocblas-dev6.2.0 hipblas-dev6.2.0",
		},
		{"TheRock's debs", "/opt/rocm/core-7.14", ubuntu + core714, available, blas, "sudo apt install amdrocm-blas-dev7.14 amdrocm-blas7.14-gfx1100"},
		{
			"TheRock's rpms, through links, with no target", "/opt/rocm", rhel + core714 + "link /opt/rocm/lib core-7.14/lib", Purpose{}, []string{"rocfft", "hipcub"},
			"sudo dnf install amdrocm-fft-devel7.14 amdrocm-fft7.14 amdrocm-ccl-devel7.14",
		},
		{
			"TheRock's families", "/opt/rocm/core-7.12", ubuntu + "dir /opt/rocm/core-7.12/lib", available, blas,
			"sudo apt install amdrocm-blas-dev7.12-gfx110x amdrocm-blas7.12-gfx110x",
		},
		{"TheRock's tarball", "/r", ubuntu + "dir /r/share/therock", available, blas, "add to this install what AMD packages as amdrocm-blas-dev amdrocm-blas"},
		{"the core wheel alone", core, ubuntu + wheel, available, blas, pip + "; then set ROCM_PATH=/s/_rocm_sdk_devel"},
		{"devel without libraries", "/s/_rocm_sdk_devel", ubuntu + "dir /s/_rocm_sdk_devel", available, blas, pip},
		{
			"devel still packed", core, wheel + "dir /s/rocm_sdk_devel\ndir /s/_rocm_sdk_libraries\ndir /s/rocm_sdk_device_gfx1100-7.14.0.dist-info", available, blas,
			"rocm-sdk init; then set ROCM_PATH=/s/_rocm_sdk_devel",
		},
		{
			"devel beside core", core, wheel + "dir /s/_rocm_sdk_devel/include/rocblas", available, blas,
			"set ROCM_PATH=/s/_rocm_sdk_devel, which is the whole tree; _rocm_sdk_core has only the compiler and the runtime",
		},
		{
			"a nightly wheel without its compiler", core, wheel + "dir /s/rocm_sdk_core-7.14.0a1.dist-info", available, []string{ClangPart},
			"pip install --force-reinstall --no-deps rocm-sdk-core==7.14.0a1 --index-url URL_THAT_ROCM_CAME_FROM",
		},
		{"Debian's bitcode", "/usr", ubuntu, available, []string{BitcodePart, OpenMPPart}, "sudo apt install rocm-device-libs-21 libomp-21-dev"},
		{"Debian 12's bitcode", "/usr", debian12, Purpose{Clang: 19}, []string{BitcodePart}, "sudo apt install rocm-device-libs"},
		{
			"Debian 12", "/usr", debian12, available, []string{MIOpen, "hiprand"},
			"sudo apt install libhiprand-dev; Debian 12 has no package for the rest: use AMD's packages, or on a newer Debian, sudo apt install libmiopen-dev",
		},
		{
			"Debian 13", "/usr", debian13, Purpose{Clang: 19}, []string{MIOpen, RocBLAS, BitcodePart},
			"sudo apt install librocblas-dev rocm-device-libs-17; Debian 13 has no package for the rest: use AMD's packages, or on a newer Debian, sudo apt install libmiopen-dev",
		},
		{
			"Debian unstable", "/usr", "text /etc/os-release ID=debian", available, []string{MIOpen, "rocm_core"},
			"sudo apt install libmiopen-dev; no package of " + titleOf("rocm_core") + " is known for this kind of install: build from source, or use a ROCm from AMD's newest packages",
		},
		{"Ubuntu", "/usr", ubuntu, available, []string{"rocm_core"}, "sudo apt install librocm-core-dev"},
		{"Fedora", "/usr", "text /etc/os-release ID=fedora", available, blas, "sudo dnf install rocblas-devel hipblas-devel"},
		{"Arch", "/opt/rocm", "text /etc/os-release ID=arch", available, []string{MIOpen}, "sudo pacman -S miopen-hip"},
		{"Gentoo", "/usr", "text /etc/os-release ID=gentoo", available, blas, "add to this install what AMD packages as rocblas-dev hipblas-dev"},
		{
			"conda", "/my env", ubuntu + `dir "/my env/conda-meta"`, available, []string{LinkerPart, MIOpen},
			"conda install -c conda-forge -p '/my env' lld=21; no package of MIOpen is known for this kind of install: build from source, or use a ROCm from AMD's newest packages",
		},
	} {
		if got := at(t, c.root, c.machine).HowToAdd(c.purpose, c.parts...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestPairedClang(t *testing.T) {
	for _, c := range []struct {
		hip    version.Version
		clangs []Clang
		want   int
	}{
		{version.Version{Major: 5, Minor: 7}, []Clang{{Major: 19}, {Major: 17}}, 17},
		{version.Version{Major: 5, Minor: 7}, nil, 17},
		{version.Version{Major: 6, Minor: 1}, []Clang{{Major: 21}}, 21},
	} {
		if got := PairedClang(c.hip, c.clangs); got != c.want {
			t.Errorf("HIP %s with %v: got %d, want %d", c.hip, c.clangs, got, c.want)
		}
	}
}
