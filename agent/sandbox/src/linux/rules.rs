//! Turns bounds into Landlock rules.

use std::path::Path;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use crate::bounds::{Bounds, Right};

const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm"];

pub fn restrict(bounds: &Bounds) -> io::Result<()> {
    let mut bounds = bounds.clone();
    bounds.set(Path::new("/dev"), Right::Hide);
    DEVICES.iter().for_each(|device| bounds.set(device.as_ref(), Right::Write));
    apply(&bounds).map_err(io::Error::other)?;
    let none = CapabilitySet::empty();
    Ok(set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?)
}

fn apply(bounds: &Bounds) -> Result<(), RulesetError> {
    // Before version 3, any file could be truncated.
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V3))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::Signal)?
        .create()?;
    let hidden: Vec<_> = bounds.rules().filter(|it| it.1 == Right::Hide).map(|it| it.0).collect();
    for (path, right) in bounds.rules() {
        let access = match right {
            Right::Hide => continue,
            Right::Read => AccessFs::from_read(ABI::V3),
            Right::Write => AccessFs::from_all(ABI::V3),
        };
        let mut granted = Vec::new();
        around(path, &hidden, &mut granted);
        ruleset = ruleset.add_rules(path_beneath_rules(granted, access))?;
    }
    ruleset.restrict_self().map(drop)
}

/// Landlock only grants, so a folder that holds a hidden one is granted entry by entry.
fn around(path: &Path, hidden: &[&Path], granted: &mut Vec<Box<Path>>) {
    if !hidden.iter().any(|it| it.starts_with(path)) {
        granted.push(path.into());
    } else if !hidden.contains(&path) {
        // A link would grant its target, wherever that is.
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink())) {
            around(&entry.path(), hidden, granted);
        }
    }
}
