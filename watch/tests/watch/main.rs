//! Tests of cursors over real folders.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::prelude::*;
use tempfile::TempDir;
use tenon_watch::{Change, Changes, Cursor};

fn sh(root: &Path, script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).current_dir(root).status().unwrap().success());
}

async fn project(setup: &str) -> (TempDir, Cursor) {
    let root = tempfile::tempdir().unwrap();
    sh(root.path(), setup);
    let cursor = Cursor::open(root.path()).await;
    (root, cursor)
}

/// Runs a script and lists the changes as `+created ~changed -removed`.
async fn after(root: &Path, cursor: &mut Cursor, script: &str) -> String {
    sh(root, script);
    let Changes::Paths(paths) = cursor.changes().await else { return "rescan".into() };
    let line = |(path, change): (PathBuf, Change)| {
        let sign = match change {
            Change::Created => '+',
            Change::Changed => '~',
            Change::Removed => '-',
        };
        format!("{sign}{}", path.strip_prefix(root).unwrap().display())
    };
    paths.into_iter().map(line).collect::<Vec<_>>().join(" ")
}

async fn check(setup: &str, steps: &[(&str, &str)]) {
    let (root, mut cursor) = project(setup).await;
    for (script, expected) in steps {
        assert_eq!(after(root.path(), &mut cursor, script).await, *expected, "{script}");
    }
}

#[tokio::test]
async fn files() {
    let steps = [
        ("cat a; ls -R > /dev/null", ""),
        ("echo x >> a; touch c; rm b", "~a -b +c"),
        ("true", ""),
        ("chmod +x a", "~a"),
        ("mv c a", "~a -c"),
        ("ln -s /usr link", "+link"),
    ];
    check("touch a b", &steps).await;
}

#[tokio::test]
async fn folders() {
    let steps = [
        ("mkdir -p n/m; touch n/m/a", "+n/m/a"),
        ("mv d e", "-d/s/a +e/s/a"),
        ("echo x > e/s/a", "~e/s/a"),
        ("chmod 700 e", ""),
        ("rm -r n; mkdir -p n/m", "-n/m/a"),
        ("touch n/m/b", "+n/m/b"),
        ("rm -r e; touch e", "+e -e/s/a"),
    ];
    check("mkdir -p d/s; touch d/s/a", &steps).await;
}

#[tokio::test]
async fn git_packages_and_ignored_files() {
    let steps = [
        ("touch .git/index gen/a.ts", "+gen/a.ts"),
        (
            "mkdir -p node_modules/a node_modules/@s/b; touch node_modules/a/x",
            "+node_modules +node_modules/@s/b +node_modules/a",
        ),
        ("touch node_modules/a/y node_modules/@s/b/y", ""),
        ("rm -r node_modules", "-node_modules -node_modules/@s/b -node_modules/a"),
    ];
    check("mkdir .git gen; echo gen > .gitignore", &steps).await;
}

#[tokio::test]
async fn a_huge_ignored_folder_is_left_out_and_named() {
    let setup = "echo out > .gitignore; mkdir out; cd out; seq 3100 | xargs mkdir";
    let (root, mut cursor) = project(setup).await;
    assert_eq!(cursor.unwatched(), [root.path().join("out")]);
    assert_eq!(after(root.path(), &mut cursor, "touch out/1/x a").await, "+a");
    assert_eq!(after(root.path(), &mut cursor, "rm -r out; mkdir out").await, "-out");
    assert_eq!(after(root.path(), &mut cursor, "touch out/x").await, "+out/x");
    assert!(cursor.unwatched().is_empty());
}

#[tokio::test]
async fn cursors_are_independent_and_keep_their_spelling_of_the_root() {
    let (outer, _) = project("mkdir real; ln -s real link").await;
    let (real, link) = (outer.path().join("real"), outer.path().join("link"));
    let mut first = Cursor::open(&real).await;
    sh(&real, "touch a");
    let mut second = Cursor::open(&link).await;
    assert_eq!(after(&real, &mut first, "touch b").await, "+a +b");
    drop(first);
    assert_eq!(after(&link, &mut second, "touch c").await, "+b +c");
}

#[tokio::test]
async fn a_root_that_goes_and_comes_back() {
    let (outer, _) = project("mkdir root").await;
    let mut cursor = Cursor::open(&outer.path().join("root")).await;
    for script in ["rmdir root", "true", "mkdir root"] {
        assert_eq!(after(outer.path(), &mut cursor, script).await, "rescan");
    }
    assert_eq!(after(outer.path(), &mut cursor, "touch root/a").await, "+root/a");
}

#[tokio::test]
async fn waiting_ends_with_a_change_and_consumes_nothing() {
    let (root, mut cursor) = project("true").await;
    let quiet = std::time::Duration::from_millis(50);
    assert!(tokio::time::timeout(quiet, cursor.changed()).await.is_err());
    tokio::join!(cursor.changed(), async {
        tokio::time::sleep(quiet).await;
        sh(root.path(), "touch a");
    });
    assert_eq!(after(root.path(), &mut cursor, "true").await, "+a");
}

fn read_all(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => drop(files.insert(path, bytes)),
            Err(_) => read_all(&path, files),
        }
    }
}

#[tokio::test]
async fn a_copy_kept_by_changes_equals_the_disk() {
    for seed in 0..20 {
        let mut random = StdRng::seed_from_u64(seed);
        let (root, mut cursor) = project("true").await;
        let mut copy = BTreeMap::new();
        for step in 0..600 {
            let mut pick = || {
                let depth = random.random_range(1..4);
                let names = (0..depth).map(|_| *["a", "b", "c"].choose(&mut random).unwrap());
                root.path().join(names.collect::<PathBuf>())
            };
            let (path, other) = (pick(), pick());
            // Many of these make no sense on the tree as it stands, and fail.
            let _ = match random.random_range(0..8) {
                0 | 1 => fs::create_dir_all(path),
                2 | 3 => fs::write(path, step.to_string()),
                4 | 5 => fs::rename(path, other),
                6 => fs::remove_file(path),
                _ => fs::remove_dir_all(path),
            };
            if random.random_ratio(1, 15) {
                let Changes::Paths(paths) = cursor.changes().await else { panic!("seed {seed}") };
                for (path, change) in paths {
                    if change == Change::Removed {
                        copy.remove(&path);
                    } else {
                        let old = copy.insert(path.clone(), fs::read(path).unwrap());
                        assert_eq!(old.is_none(), change == Change::Created, "seed {seed}");
                    }
                }
                let mut disk = BTreeMap::new();
                read_all(root.path(), &mut disk);
                assert_eq!(copy, disk, "seed {seed}, step {step}");
            }
        }
    }
}
