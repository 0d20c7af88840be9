//! Sets up the real Claude Code, Codex and Pi, and their ACP connectors, on the scripted model.

use std::os::unix::fs::PermissionsExt;

use crate::{World, json, tool};

impl World {
    /// A program on this world's `PATH`, from lines of shell.
    pub fn script(&self, name: &str, lines: &str) {
        let path = self.home.join("bin").join(name);
        self.write(&path, format!("#!/bin/sh\n{lines}\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// The same for a script among the npm packages.
    pub fn npm_script(&self, name: &str, path: &str) {
        self.script(
            name,
            &format!("exec node '{}' \"$@\"", tool(&format!("node_modules/{path}")).display()),
        );
    }

    pub fn with_engines(self) -> Self {
        for name in ["claude-agent-acp-0.117.1", "codex-acp-2.14.1", "pi-acp-0.0.34"] {
            self.link(
                &format!("../tenon/cache/packages/{name}/node_modules"),
                &tool("node_modules"),
            );
        }
        self.npm_script("pi", "@earendil-works/pi-coding-agent/dist/bundle/cli.js");
        let url = self.model.url();
        let codex = format!(
            "model = 'gpt-5.2'\nmodel_provider = 'm'\n[model_providers.m]\nname = 'm'\nbase_url = '{url}'\n"
        );
        self.write("../home/.codex/config.toml", codex);
        let pi = json!({ "baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": [{ "id": "m" }] });
        self.write(
            "../home/.pi/agent/models.json",
            json!({ "providers": { "m": pi } }).to_string(),
        );
        let choices = json!({ "defaultProvider": "m", "defaultModel": "m", "quietStartup": true });
        self.write("../home/.pi/agent/settings.json", choices.to_string());
        self.model.welcome_guests();
        let scratch = self.home.display().to_string();
        self.with_env("CLAUDE_CODE_TMPDIR", &scratch)
            .with_env("ANTHROPIC_BASE_URL", url.trim_end_matches("/v1"))
            .with_env("ANTHROPIC_API_KEY", "sk-ant-for-the-scripted-model")
            .with_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .with_env("PI_OFFLINE", "1")
    }
}
