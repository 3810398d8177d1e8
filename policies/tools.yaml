# What each role may do. The sandbox and the runtime's settings enforce it.
version: 1

# `network` gives the project's network setting; `mcp_servers` names servers of Codex's config.toml.
roles:
  planner: { write: false, network: false, web_search: false, mcp_servers: [] }
  risk-classifier: { write: false, network: false, web_search: false, mcp_servers: [] }
  implementer: { write: true, network: true, web_search: false, mcp_servers: [] }
  test-generator: { write: true, network: true, web_search: false, mcp_servers: [] }
  ci-repair: { write: true, network: true, web_search: false, mcp_servers: [] }
  frontend-qa: { write: false, network: false, web_search: false, mcp_servers: [] }
  architecture: { write: false, network: false, web_search: false, mcp_servers: [] }
  semantic: { write: false, network: false, web_search: false, mcp_servers: [] }
  reviewer: { write: false, network: false, web_search: false, mcp_servers: [] }

sandbox:
  enabled: true
  deny_read: [~/.ssh]
  registries: []
