package image

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"bobbin/internal/image/debian"
	"bobbin/internal/linux"
	"bobbin/shared/engine"
)

// Debian's packages hold no compiled Python, and the emulator takes minutes to compile all of it.
const commonModules = "argparse base64 bisect calendar collections contextlib copy csv dataclasses datetime decimal difflib " +
	"encodings.utf_8_sig encodings.cp1252 encodings.latin_1 encodings.ascii enum fractions functools glob gzip hashlib heapq html.parser " +
	"json logging pathlib pprint random re shutil sqlite3 statistics string subprocess tempfile textwrap typing " +
	"unittest urllib.parse uuid xml.etree.ElementTree zipfile zoneinfo"

// harvest prints a tar of the caches that a package's installation would have made.
var harvest = `set -e; mkdir -p /tmp/made/etc; cd /tmp/made
ldconfig -X -C etc/ld.so.cache 2>/dev/null
PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=/tmp/made python3 -c 'import ` + strings.Join(strings.Fields(commonModules), ",") + `'
tar -c .`

// warmUp leaves what most commands need in the guest's page cache.
const warmUp = `set -e; cd /tmp; python3 -c 'import csv, json, re'; git --version; ls -l | grep . | sed 1d | sort | head | cat`

// buildPace allows for a boot on a computer that is busy with the rest of the build.
var buildPace = linux.Pace{Beat: linux.UsualPace.Beat, Hung: 5 * time.Minute, Release: time.Hour}

// withMachine boots the image in dir, and runs one command in it.
func withMachine(ctx context.Context, dir, line string, then func(output []byte, runner *linux.Runner, machine *NodeMachine) error) error {
	var machine *NodeMachine
	runner := linux.New(func(receive func([]byte)) linux.Machine {
		machine = StartUnderNode(ctx, dir, FromKernel, receive)
		return machine
	}, buildPace)
	defer runner.Close()
	var output bytes.Buffer
	exit, err := runner.Run(ctx, engine.Command{Thread: "build", Line: line, Output: &output})
	if err != nil {
		return err
	}
	if exit.Code != 0 {
		return fmt.Errorf("a command in the image exited with %d: %.2000s", exit.Code, &output)
	}
	return then(output.Bytes(), runner, machine)
}

// addCaches has the guest make them, since its programs may not run on this computer.
func (r root) addCaches(ctx context.Context, dir string) error {
	return withMachine(ctx, dir, harvest, func(output []byte, _ *linux.Runner, _ *NodeMachine) error {
		return debian.Untar(bytes.NewReader(output), func(header *tar.Header, content io.Reader) error {
			if folder, name := path.Split(header.Name); path.Ext(name) == ".pyc" {
				header.Name = folder + "__pycache__/" + name
			}
			header.Mode = 0o644
			return r.add(header, content)
		})
	})
}

func takeSnapshot(ctx context.Context, dir string) error {
	return withMachine(ctx, dir, warmUp, func(_ []byte, runner *linux.Runner, machine *NodeMachine) error {
		state, err := runner.Settle(ctx)
		if err == nil {
			err = machine.snapshot()
		}
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "snapshot.json"), state, 0o644)
	})
}
