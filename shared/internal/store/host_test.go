package store

import (
	"bytes"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
)

func TestALargeHostStoreIsSetAsideOnceAReadMeetsItsDamage(t *testing.T) {
	const model = "a model's name"
	disk := crashdisk.Holding(nil)
	open := func() *Host {
		host, err := OpenHost(disk, 1)
		if err != nil {
			t.Fatal(err)
		}
		return host
	}
	host := open()
	if _, err := host.enter(Charge{ModelRef: api.ModelRef{Model: strings.Repeat(model, mostCheckedAtStart/len(model))}}, nil); err != nil {
		t.Fatal(err)
	}
	if err := host.Close(); err != nil {
		t.Fatal(err)
	}
	files := disk.Files()
	files[HostFile][bytes.LastIndex(files[HostFile], []byte(model))] ^= 1
	disk = crashdisk.Holding(files)

	host = open()
	if _, err := host.Ledger(LedgerFilter{}, 0, 10); err == nil || !strings.Contains(err.Error(), "Restart Bobbin") {
		t.Fatalf("Reading the damaged entry gave %v.", err)
	}
	_ = host.Close()

	host = open()
	defer host.Close()
	if page, err := host.Ledger(LedgerFilter{}, 0, 10); err != nil || len(page.Entries) > 0 {
		t.Errorf("After the restart, the ledger has %d entries and the error %v.", len(page.Entries), err)
	}
	if left := disk.Files(); !bytes.Equal(left[DamagedHostPrefix+"1.db"], files[HostFile]) || left[suspectFile] != nil {
		t.Error("The damaged store was not set aside, or is still suspected.")
	}
}
