# Read before each sandboxed command: by sh for set-up and checks, and by bash (BASH_ENV) or zsh (ZDOTDIR) for an agent.
# Codex has just told tools to go around its proxy for every private address, where they would find nothing.
if [ -n "${HARNESS_DIRECT+set}" ]; then
  export NO_PROXY="$HARNESS_DIRECT" no_proxy="$HARNESS_DIRECT" BUNDLE_NO_PROXY="$HARNESS_DIRECT"
  export NPM_CONFIG_NOPROXY="$HARNESS_DIRECT" npm_config_noproxy="$HARNESS_DIRECT"
  # npm does not know these two, and says so each time it runs.
  unset HARNESS_DIRECT npm_config_http_proxy NPM_CONFIG_HTTP_PROXY
fi
