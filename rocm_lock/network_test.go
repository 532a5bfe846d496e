package main

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

type interceptor = func(w http.ResponseWriter, r *http.Request, earlier int) bool

func cutOff(r *repository, w http.ResponseWriter, path string) {
	w.Header().Set("Content-Length", strconv.Itoa(len(r.files[path])))
	must(w.Write(r.files[path][:len(r.files[path])/2]))
}

// faults are the ways in which a server fails one request, by the message for a server that always fails so.
var faults = map[string]func(*repository, http.ResponseWriter, *http.Request){
	"the server answers 503": func(_ *repository, w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	},
	"the download was cut off": func(r *repository, w http.ResponseWriter, request *http.Request) {
		cutOff(r, w, request.URL.Path)
	},
}

func TestTransientFailuresAreRetried(t *testing.T) {
	for want, fault := range faults {
		t.Run(want, func(t *testing.T) {
			u, amd := newUser(t), serveTheRock(t)
			u.locks(u.from(amd)...)
			clean := u.text()
			amd[0].requested = nil
			failFirst := func(n int) interceptor {
				return func(w http.ResponseWriter, r *http.Request, earlier int) bool {
					if earlier < n {
						fault(amd[0], w, r)
					}
					return earlier < n
				}
			}
			amd[0].intercept = failFirst(3)
			u.locks(u.from(amd)...)
			same(t, clean, u.text())

			amd[0].requested, amd[0].intercept = nil, failFirst(4)
			u.fails(1, nil, want, "in each of 4 attempts")
		})
	}
}

func TestAMissingFileIsNotRetried(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	delete(amd[0].files, packages)
	u.fails(1, u.from(amd), "Packages.gz: not found")
	same(t, 1, amd[0].requests(packages))
}

func TestASilentServer(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	amd[0].intercept = func(w http.ResponseWriter, r *http.Request, earlier int) bool {
		if earlier%2 == 1 { // silence after the first bytes, too
			cutOff(amd[0], w, r.URL.Path)
			check(http.NewResponseController(w).Flush())
		}
		<-r.Context().Done()
		return true
	}
	u.fails(1, u.from(amd, "--timeout", "50ms"), "sent nothing for 50ms (see --timeout), in each of 4 attempts")
}

func TestAnInterruptWritesNothing(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	amd[0].intercept = func(_ http.ResponseWriter, r *http.Request, _ int) bool {
		if strings.HasSuffix(r.URL.Path, ".deb") {
			interrupt()
			<-r.Context().Done()
		}
		return false
	}
	var output strings.Builder
	same(t, 1, program{&output, &output, 0}.main(ctx, u.from(amd, "--output", u.output)))
	same(t, "", u.text())
	same(t, 1, amd[0].requests(".deb"))
}

func TestRedirects(t *testing.T) {
	u, moved, old := newUser(t), serveTheRock(t)[0], serve(t, nil)
	redirectTo := func(base string) {
		old.intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
			http.Redirect(w, r, base+r.URL.Path, http.StatusFound)
			return true
		}
	}
	redirectTo(moved.URL)
	l := u.locks(u.from([]*repository{old})...)
	same(t, []string{old.URL + "/pool/amdrocm-llvm7.14_7.14.1-1.deb"}, l.Packages["amdrocm-llvm7.14"].URLs)
	for _, base := range []string{old.URL, "file://" + t.TempDir()} {
		redirectTo(base)
		u.fails(1, nil, "is redirected in a loop, or to a URL that is not HTTP")
	}
}

func TestMirrors(t *testing.T) {
	u, first, mirror := newUser(t), serveTheRock(t), serveTheRock(t)[0]
	l := u.locks(u.from(first, "--mirror", mirror.URL+"/")...)
	const file = "/pool/amdrocm-runtime7.14_7.14.1-1.deb"
	same(t, []string{first[0].URL + file, mirror.URL + file}, l.Packages["amdrocm-runtime7.14"].URLs)
	same(t, 0, mirror.requests("/"))

	want := u.text()
	first[0].files[packages][4] ^= 1
	delete(first[0].files, file)
	u.locks(u.from(first, "--mirror", mirror.URL)...)
	same(t, want, u.text())
}

func TestAPasswordIsUsedAndNeverShown(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	amd[0].intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		_, password, _ := r.BasicAuth()
		if password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return password != "secret"
	}
	u.fails(1, u.from(amd), "401", "machine 127.0.0.1 login USER")
	args := u.from(amd)
	args[1] = strings.Replace(args[1], "://", "://me:secret@", 1)
	if status, output := u.run(args...); status != 0 || strings.Contains(output+u.text(), "secret") {
		t.Errorf("status %d, with:\n%s%s", status, output, u.text())
	}
}

// The tests below start the program, since they are about its environment, its signals and its memory.

func TestMain(m *testing.M) {
	if os.Getenv("IS_ROCM_LOCK") != "" {
		main()
	}
	m.Run()
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), append([]string{"--output", u.output}, args...)...)
	cmd.Env = []string{"IS_ROCM_LOCK=1", "HOME=" + filepath.Dir(u.output), "TMPDIR=" + filepath.Dir(u.output)}
	return cmd
}

func TestThePasswordComesFromNetrc(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	amd[0].intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
		name, password, _ := r.BasicAuth()
		if name+":"+password != "me:secret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return name+":"+password != "me:secret"
	}
	for text, want := range map[string]string{
		"machine other login me password wrong\nmachine 127.0.0.1 login me password secret\n": "rocm.lock.json",
		"\ufeffmachine 127.0.0.1\r\n  login me\r\n  password secret\r\n":                      "rocm.lock.json",
		"machine other login me password secret\n":                                            "401 Unauthorized",
		"machine 127.0.0.1 login me secret\n":                                                 ".netrc cannot be read at line 1",
	} {
		check(os.WriteFile(filepath.Join(filepath.Dir(u.output), ".netrc"), []byte(text), 0o600))
		output, _ := u.command(u.from(amd)...).CombinedOutput()
		if !strings.Contains(string(output), want) || strings.Contains(string(output)+u.text(), "secret") {
			t.Errorf("with %q:\n%s", text, output)
		}
	}
}

func TestASignalLeavesNothing(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGHUP, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			u, amd := newUser(t), serveTheRock(t)
			started := make(chan *os.Process, 1)
			amd[0].intercept = func(_ http.ResponseWriter, r *http.Request, _ int) bool {
				if strings.HasSuffix(r.URL.Path, ".deb") {
					check((<-started).Signal(signal))
					<-r.Context().Done()
				}
				return false
			}
			cmd := u.command(u.from(amd)...)
			check(cmd.Start())
			started <- cmd.Process
			_ = cmd.Wait()
			same(t, 1, cmd.ProcessState.ExitCode())
			same(t, []string{u.keyring}, must(filepath.Glob(filepath.Dir(u.output)+"/*")))
		})
	}
}
