package loader

import (
	"strings"
	"testing"

	"rules_rocm/rocm_config/internal/facts/host"
)

func TestLoad(t *testing.T) {
	const (
		inner = `library /r/a.so a.so "" b.so` + "\n" + `library /r/b.so b.so ""` + "\n"
		other = `library /v/a.so a.so ""` + "\nenv LD_LIBRARY_PATH /none;/v\n"
		conf  = `text /etc/ld.so.conf "include ld.so.conf.d/*.conf"` + "\ntext /etc/ld.so.conf.d/r.conf /r\n"
		plain = `library /app "" "" a.so` + "\n"
		run   = `library /app "" /r a.so` + "\n"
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
		"a library without versions":                {run + `library /r/a.so a.so ""` + "\nrequires /app a.so V1", "/r/a.so"},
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
