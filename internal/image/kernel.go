package image

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/cavaliergopher/cpio"
	"github.com/mikelolasagasti/xz"
)

// Offsets in a bzImage's header, from the kernel's "The Linux/x86 Boot Protocol".
const (
	setupSectorsAt  = 0x1f1
	entryPointAt    = 0x214
	payloadOffsetAt = 0x248
	// loadAddress is where all that follows the setup code is put.
	loadAddress = 1 << 20
)

// unpackKernel gives a bzImage whose kernel is already where it runs, since the emulator takes seconds to unpack one.
func unpackKernel(packed []byte) ([]byte, error) {
	setupBytes := (int(packed[setupSectorsAt]) + 1) * 512
	payload, err := xz.NewReader(bytes.NewReader(packed[setupBytes+int(binary.LittleEndian.Uint32(packed[payloadOffsetAt:])):]), 0)
	if err != nil {
		return nil, err
	}
	payload.Multistream(false)
	program, err := io.ReadAll(payload)
	if err != nil {
		return nil, err
	}
	kernel, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return nil, err
	}
	flat := slices.Clone(packed[:setupBytes])
	binary.LittleEndian.PutUint32(flat[entryPointAt:], uint32(kernel.Entry))
	for _, segment := range kernel.Progs {
		if segment.Type == elf.PT_LOAD {
			gap := setupBytes + int(segment.Paddr) - loadAddress - len(flat)
			flat = slices.Concat(flat, make([]byte, gap), program[segment.Off:][:segment.Filesz])
		}
	}
	return flat, nil
}

var (
	wantedModules = strings.Fields("virtio_pci virtio_console 9pnet_virtio 9p crc32c_generic ata_piix sd_mod erofs")
	moduleNeeds   = regexp.MustCompile("\x00depends=([^\x00]*)")
)

// loadOrder lists modules after those that they need.
func loadOrder(modules map[string][]byte, wanted, order []string) (_ []string, err error) {
	for _, name := range wanted {
		if name == "" || slices.Contains(order, name) {
			continue
		}
		needs := moduleNeeds.FindSubmatch(modules[name])
		if needs == nil {
			return nil, fmt.Errorf("the kernel has no module %s", name)
		}
		if order, err = loadOrder(modules, strings.Split(string(needs[1]), ","), order); err != nil {
			return nil, err
		}
		order = append(order, name)
	}
	return order, nil
}

// initialDisk holds the guest's program, and the modules that it needs to reach the root.
func initialDisk(guest []byte, modules map[string][]byte) ([]byte, error) {
	order, err := loadOrder(modules, wantedModules, nil)
	var disk bytes.Buffer
	archive := cpio.NewWriter(&disk)
	add := func(name string, mode cpio.FileMode, content []byte) {
		if err == nil {
			err = archive.WriteHeader(&cpio.Header{Name: name, Mode: mode, Size: int64(len(content))})
		}
		if err == nil {
			_, err = archive.Write(content)
		}
	}
	add("init", cpio.TypeReg|0o755, guest)
	add("modules", cpio.TypeDir|0o755, nil)
	for i, name := range order {
		add(fmt.Sprintf("modules/%02d-%s.ko", i, name), cpio.TypeReg|0o644, modules[name])
	}
	if err == nil {
		err = archive.Close()
	}
	return disk.Bytes(), err
}
