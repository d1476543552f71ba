package store

import "bobbin/shared/internal/sqlitedb"

// MCPServers reads each server's record, by name, into what next returns.
func (h *Host) MCPServers(next func() any) error {
	return h.read(func() error {
		return h.db.Query("SELECT body FROM mcp_servers ORDER BY name", nil, func(row sqlitedb.Row) error { return row.Scan(asJSON(next())) })
	})
}

// PutMCPServer adds or replaces a server's record.
func (h *Host) PutMCPServer(name string, record any) error {
	return h.exec("INSERT OR REPLACE INTO mcp_servers VALUES (?, ?)", name, asJSON(record))
}

// DeleteMCPServer removes a server's record.
func (h *Host) DeleteMCPServer(name string) error {
	return h.exec("DELETE FROM mcp_servers WHERE name = ?", name)
}
