//! The environment variables of a command.

use std::env;
use std::net::SocketAddr;
use std::path::Path;

use tokio::process::Command;

use crate::bounds::home;

/// Nobody is there to page, edit or type a password.
const UNATTENDED: &[(&str, &str)] = &[
    ("EDITOR", "true"),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("TERM", "dumb"),
    ("VISUAL", "true"),
];

/// Ways to the user's desktop and keys.
const SESSION: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "GIT_ASKPASS",
    "NVIM",
    "SSH_ASKPASS",
    "SSH_AUTH_SOCK",
    "TMUX",
    "VSCODE_GIT_IPC_HANDLE",
    "VSCODE_IPC_HOOK_CLI",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
];

/// A shared cache would let a command plant code that runs outside later.
const CACHES: &[&str] = &[
    "BUN_INSTALL_CACHE_DIR",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "YARN_CACHE_FOLDER",
    "YARN_GLOBAL_FOLDER",
    "npm_config_cache",
];

/// Downloads that moving `XDG_CACHE_HOME` would lose.
const INSTALLED: &[(&str, &str)] = &[
    ("COREPACK_HOME", ".cache/node/corepack"),
    ("CYPRESS_CACHE_FOLDER", ".cache/Cypress"),
    ("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"),
];

const PROXIES: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "http_proxy",
    "https_proxy",
    "npm_config_proxy",
    "npm_config_https_proxy",
];

pub fn unattended(command: &mut Command, secrets: &[String]) {
    command.envs(UNATTENDED.iter().copied());
    for name in secrets {
        command.env_remove(name);
    }
}

pub fn confined(command: &mut Command, tmp: &Path, caches: &Path, gate: SocketAddr) {
    for name in SESSION.iter().chain(&["ALL_PROXY", "all_proxy"]) {
        command.env_remove(name);
    }
    command
        .env("TMPDIR", tmp)
        .envs(CACHES.iter().map(|name| (name, caches.join(name.to_lowercase()))));
    for (name, folder) in INSTALLED.iter().filter(|it| env::var_os(it.0).is_none()) {
        command.envs(home().map(|home| (name, home.join(folder))).filter(|it| it.1.exists()));
    }
    command.envs(PROXIES.iter().map(|name| (name, format!("http://{gate}"))));
    command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,127.0.0.1,::1")));
    command.env("NODE_USE_ENV_PROXY", "1");
}
