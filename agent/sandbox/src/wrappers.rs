//! Turns bounds into the command lines of bubblewrap and `sandbox-exec`.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::bounds::{Bounds, Right};
use crate::helper::Network;

/// `tmp` is shown at `/tmp` as well, since commands write there without asking where to.
pub fn bubblewrap(
    program: &Path,
    bounds: &Bounds,
    cwd: &Path,
    tmp: Option<&Path>,
    network: Network,
) -> Vec<OsString> {
    let mut line = vec![OsString::from(program)];
    let mut add = |option: &str, paths: &[&Path]| {
        line.extend(option.split(' ').map(OsString::from));
        line.extend(paths.iter().map(OsString::from));
    };
    add("--unshare-user --unshare-pid --unshare-ipc --die-with-parent --cap-drop ALL", &[]);
    // A command already has a session of its own, and its process group must stay the helper's.
    if network == Network::Closed {
        add("--new-session", &[]);
    }
    let mut emptied = Vec::new();
    for (path, right) in bounds.rules() {
        match (right, tmp.filter(|_| path == Path::new("/tmp"))) {
            (Right::Hide, Some(tmp)) => add("--bind", &[tmp, path]),
            // With nothing to show inside, a mode does the work of the slower remount.
            (Right::Hide, None) if path.is_dir() && !bounds.has_rules_in(path) => {
                add("--perms 0555 --tmpfs", &[path])
            }
            (Right::Hide, None) if path.is_dir() => {
                add("--tmpfs", &[path]);
                emptied.push(path);
            }
            (Right::Hide, None) => add("--ro-bind /dev/null", &[path]),
            (Right::Read, _) => add("--ro-bind-try", &[path, path]),
            (Right::Write, _) => add("--bind-try", &[path, path]),
        }
        if path.parent().is_none() {
            add("--dev /dev --proc /proc", &[]);
        }
    }
    // Otherwise a write to a hidden folder would seem to succeed.
    emptied.into_iter().for_each(|path| add("--remount-ro", &[path]));
    add("--chdir", &[cwd]);
    add("--", &[]);
    line
}

/// Paths go in as parameters, so that no file name can change the profile.
pub fn seatbelt(bounds: &Bounds, network: Network) -> Vec<OsString> {
    let mut profile = String::from(include_str!("seatbelt.sb"));
    let mut line = vec![OsString::from("/usr/bin/sandbox-exec")];
    for (index, (path, right)) in bounds.rules().enumerate() {
        let under = format!("(subpath (param \"P{index}\"))");
        profile += &match right {
            Right::Hide => format!("(deny file-read-data file-write* {under})\n"),
            Right::Read => format!("(allow file-read-data {under}) (deny file-write* {under})\n"),
            Right::Write => format!(
                "(allow file-read-data file-write* network-bind network-inbound network-outbound {under})\n"
            ),
        };
        line.push([OsStr::new(&format!("-DP{index}=")), path.as_os_str()].into_iter().collect());
    }
    profile += "(allow file-write-data file-ioctl (literal \"/dev/null\") (subpath \"/dev/fd\"))\n";
    if network == Network::Gated {
        profile += "(allow network-bind network-inbound (local ip \"localhost:*\"))\n";
        profile += "(allow network-outbound (remote ip \"localhost:*\"))\n";
    }
    line.extend(["-p".into(), profile.into(), "--".into()]);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_stays_out_of_the_seatbelt_profile() {
        let dir = tempfile::tempdir().unwrap();
        let odd = dir.path().canonicalize().unwrap().join("\")) (allow default) ;");
        std::fs::create_dir(&odd).unwrap();
        let mut bounds = Bounds::base();
        bounds.set(&odd, Right::Write);

        let line = seatbelt(&bounds, Network::Closed);
        let profile = line[line.len() - 2].to_str().unwrap();
        assert!(!profile.contains("allow default") && !profile.contains("localhost"));
        assert!(
            line.iter().any(|it| it.to_str().unwrap().ends_with(&format!("={}", odd.display())))
        );
    }
}
