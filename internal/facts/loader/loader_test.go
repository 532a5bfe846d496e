package loader

import (
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/binfmt"
)

func TestLoad(t *testing.T) {
	const (
		inner = `library /r/a.so a.so "" b.so` + "\n" + `library /r/b.so b.so ""` + "\n"
		other = `library /v/a.so a.so ""` + "\nenv LD_LIBRARY_PATH /none;/v\n"
		conf  = `text /etc/ld.so.conf "include ld.so.conf.d/*.conf"` + "\ntext /etc/ld.so.conf.d/r.conf /r\n"
		plain = `library /app "" "" a.so` + "\n"
		run   = `library /app "" /r a.so` + "\n"

		v2, v3, v4 = "/r/glibc-hwcaps/x86-64-v2/a.so", "/r/glibc-hwcaps/x86-64-v3/a.so", "/r/glibc-hwcaps/x86-64-v4/a.so"
		hwcaps     = "file /r/a.so\nfile " + v2 + "\nfile " + v3 + "\nfile " + v4 + "\n"
		level3     = "run cpuid x86-64-level\nout 3\n"
	)
	for name, c := range map[string]struct{ machine, want string }{
		"DT_RUNPATH serves only direct needs":   {run + inner, "/r/a.so; /r/a.so lacks b.so"},
		"DT_RPATH serves needs in depth":        {run + "rpath /app\n" + inner, "/r/a.so /r/b.so"},
		"a DT_RUNPATH below cuts DT_RPATH off":  {run + "rpath /app\n" + inner + "library /r/a.so a.so /x b.so", "/r/a.so; /r/a.so lacks b.so"},
		"what is loaded is not searched for":    {`library /app "" /r a.so b.so` + "\n" + inner, "/r/a.so /r/b.so"},
		"the variable beats DT_RUNPATH":         {run + inner + other, "/v/a.so"},
		"DT_RPATH beats the variable":           {run + "rpath /app\n" + inner + other, "/r/a.so /r/b.so"},
		"another machine's file is passed over": {plain + "machine /app X86_64/64\n" + inner + other + conf + "machine /v/a.so 386/32", "/r/a.so /r/b.so"},
		"the cache beats the configuration":     {plain + inner + conf + "cache /etc/ld.so.cache a.so /r/a.so", "/r/a.so; /r/a.so lacks b.so"},
		"a default directory":                   {plain + `library /usr/lib64/a.so a.so ""`, "/usr/lib64/a.so"},
		"a cycle":                               {plain + inner + conf + `library /r/b.so b.so "" a.so`, "/r/a.so /r/b.so"},
		"a program's origin is its real directory": {
			"link /app /p/bin/app\nlibrary /p/bin/app \"\" ${ORIGIN}/../$LIB a.so\ninterpreter /p/bin/app /ld.so\nfile /ld.so\nfile /p/lib64/a.so", "/ld.so /p/lib64/a.so",
		},
		"a library's origin is its link's": {
			run + "link /r/a.so /store/a.so\nlibrary /store/a.so a.so $ORIGIN b.so\nfile /store/b.so", "/r/a.so; /r/a.so lacks b.so",
		},
		"a file that is not ELF ends the search":    {run + inner + "env LD_LIBRARY_PATH /v\nnotelf /v/a.so", "/v/a.so; /app lacks a.so"},
		"a preloaded library answers to its soname": {plain + `library /p.so a.so ""` + "\nenv LD_PRELOAD /gone.so:/p.so", "/p.so"},
		"an empty entry is the working directory":   {plain + inner + "cwd /r\nenv LD_LIBRARY_PATH /none:", "/r/a.so /r/b.so"},
		"an empty variable is not":                  {plain + inner + `cwd /r` + "\n" + `env LD_LIBRARY_PATH ""`, "; /app lacks a.so"},
		"a symbol version":                          {run + `library /r/a.so a.so ""` + "\nrequires /app a.so V1 V2\ndefines /r/a.so V1", "/r/a.so; /app lacks a.so V2"},
		"only the first cache entry is tried":       {plain + inner + "cache /etc/ld.so.cache a.so /gone/a.so /r/a.so", "; /app lacks a.so"},
		"a 32-bit cache entry is not the first": {
			plain + "machine /app X86_64/64\nfile /r/a.so\ncache /etc/ld.so.cache a.so /usr/libx32/a.so /r/a.so", "/r/a.so",
		},
		"a file that may not be read is skipped":           {run + "file /r/a.so\n" + other + `unreadable /v/a.so "permission denied"`, "/r/a.so"},
		"Debian's loader does not search lib64":            {plain + "file /usr/lib64/a.so\nfile /usr/lib/" + Triplets()[0] + "/libc.so.6", "; /app lacks a.so"},
		"an empty run path entry is the working directory": {`library /app "" : a.so` + "\ncwd /r\nfile /r/a.so", "/r/a.so"},
		"a token ends at a word boundary":                  {`library /app "" /$LIBS a.so` + "\nfile /$LIBS/a.so\nfile /libS/a.so", "/$LIBS/a.so"},
		"ld.so.preload is preloaded too":                   {plain + `library /p.so a.so ""` + "\ntext /etc/ld.so.preload \"# /q.so\\n/p.so\"\nfile /q.so", "/p.so"},
		"a preload that is not ELF is ignored":             {run + "file /r/a.so\nnotelf /p.so\nenv LD_PRELOAD /p.so", "/r/a.so"},
		"glibc-hwcaps comes first, up to the CPU's level":  {run + hwcaps + level3, v3},
		"glibc-hwcaps may hold the only copy":              {run + "file " + v2 + "\n" + level3, v2},
		"a CPU below every level gets the plain file":      {run + hwcaps + "run cpuid x86-64-level\nout 1", "/r/a.so"},
		"an unknown CPU has every level":                   {run + hwcaps, v4},
		"the cache lists glibc-hwcaps too":                 {plain + hwcaps + level3 + "cache /etc/ld.so.cache a.so " + v2 + " " + v3 + " " + v4 + " /r/a.so", v3},
		"a library without versions":                       {run + `library /r/a.so a.so ""` + "\nrequires /app a.so V1", "/r/a.so"},
	} {
		h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\n" + c.machine))
		if err != nil {
			t.Fatal(name, ": ", err)
		}
		got := describe(start(h))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		replay, err := host.FromSnapshot(h.Snapshot(nil, func(text string) string { return text }))
		if err != nil {
			t.Fatal(name, ": ", err)
		}
		if again := describe(start(replay)); again != got {
			t.Errorf("%s: its snapshot gives %q", name, again)
		}
	}
}

func TestEmptyRunPathNamesNoDirectory(t *testing.T) {
	h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\ncwd /r\nfile /r/a.so"))
	if err != nil {
		t.Fatal(err)
	}
	image := New(h).Start("/app", binfmt.Library{Needed: []string{"a.so"}, RunPath: []string{""}})
	if got, want := describe(image), "; /app lacks a.so"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func start(h *host.Host) *Image {
	lib, _ := h.Library("/app")
	return New(h).Start("/app", lib)
}

func describe(m *Image) string {
	var paths []string
	for _, o := range m.Objects[1:] {
		paths = append(paths, o.Path)
	}
	parts := []string{strings.Join(paths, " ")}
	for _, f := range m.Failures {
		parts = append(parts, strings.Join(append([]string{f.By.Path, "lacks", f.Name}, f.Versions...), " "))
	}
	return strings.Join(parts, "; ")
}
