package api

// VaultState says what guards the keys, and whether they can be used.
type VaultState string

// The states of the vault.
const (
	// VaultDevice is a browser's vault with no passphrase. It is always open.
	VaultDevice VaultState = "device"
	// VaultUnlocked has a passphrase, which has been given since the engine started.
	VaultUnlocked VaultState = "unlocked"
	// VaultLocked has a passphrase. No request that needs a key is sent.
	VaultLocked VaultState = "locked"
	// VaultFile is the companion's key file, which takes no passphrase.
	VaultFile VaultState = "file"
)

// Vault is the state of the host's store of keys.
type Vault struct {
	State VaultState `json:"state"`
}

// PassphraseParams prove that the caller knows the passphrase.
type PassphraseParams struct {
	Passphrase string `json:"passphrase"`
}

// NewPassphraseParams are the params of vault.setPassphrase.
type NewPassphraseParams struct {
	Passphrase string `json:"passphrase" jsonschema:"From 8 to 1,024 characters. Space around it is dropped, and it is normalised to NFC."`
	Current    string `json:"current,omitempty" jsonschema:"The passphrase that it replaces, if there is one."`
}
