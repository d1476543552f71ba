package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

var isolation = strings.Fields(`--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup --disable-userns
	--cap-drop ALL --uid 1000 --gid 1000 --hostname bobbin --as-pid-1 --die-with-parent --clearenv`)

// system is all that a command sees of the computer, and it can only read it.
const system = `/usr /bin /sbin /lib /lib32 /lib64 /etc/ld.so.cache`

// configuration is what common programs need of /etc. None of it holds a secret.
const configuration = `alternatives ca-certificates crypto-policies fonts java java-* localtime mime.types os-release
	pki/ca-trust pki/tls/certs pki/tls/cert.pem protocols services ssl/certs ssl/cert.pem ssl/openssl.cnf terminfo`

var systemMounts = sync.OnceValue(func() []string {
	args := []string{"--proc", "/proc"}
	for path := range strings.FieldsSeq(system) {
		if target, err := os.Readlink(path); err == nil && strings.HasPrefix(strings.TrimPrefix(target, "/"), "usr/") {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	return args
})

var configurationMounts = sync.OnceValue(func() (args []string) {
	for pattern := range strings.FieldsSeq(configuration) {
		found, _ := filepath.Glob("/etc/" + pattern)
		for _, path := range found {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	return args
})

// layout is bubblewrap's arguments, up to the program.
func (l launch) layout() []string {
	const sharedMemory = "268435456"
	args := slices.Concat(isolation, systemMounts(), configurationMounts(), []string{
		"--dev", "/dev", "--size", sharedMemory, "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--bind", l.room.path("tmp"), "/tmp", "--symlink", "/tmp", "/var/tmp", "--bind", l.room.path("home"), "/home/bobbin",
		"--bind", l.Path(), "/workspace", "--chdir", "/workspace",
	})
	for name := range etc {
		args = append(args, "--ro-bind", l.room.path(name), "/etc/"+name)
	}
	if l.granted.Network {
		args = append(args, "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf")
	}
	var path []string
	for _, folder := range l.granted.Folders {
		// One that has since become a link might lead anywhere.
		if now, err := l.runner.settings.grantable(folder); err == nil && now == folder {
			args, path = append(args, "--ro-bind", folder, folder), append(path, filepath.Join(folder, "bin"), folder)
		}
	}
	if own := resolved(string(l.runner.settings)); slices.ContainsFunc(strings.Fields(system), func(shown string) bool { return within(own, shown) }) {
		args = append(args, "--tmpfs", own, "--remount-ro", own)
	}
	path = append(path, "/home/bobbin/.local/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")
	for _, variable := range append(environment(l.streams.terminal), "PATH="+strings.Join(path, ":"), "HOME=/home/bobbin", "USER=bobbin", "LANG=C.UTF-8") {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	return append(args, "--remount-ro", "/")
}
