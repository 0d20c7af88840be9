//! Checkpoints on a real folder, with the real watcher and SQLite.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rand::prelude::*;
use tempfile::TempDir;
use tenon_checkpoint::{Content, Kind, Record, Store, Tracker, Undone};

struct Project {
    root: PathBuf,
    store: Store,
    tracker: Tracker,
    dir: TempDir,
}

impl Project {
    async fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let store = Store::open(&dir.path().join("store"), 4 << 20).unwrap();
        let project = Self { tracker: Tracker::new(root.clone(), store.clone()), root, store, dir };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project.tracker.changes().await.unwrap();
        project
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
    }

    fn undo(&self, record: &Record, path: &str) -> Undone {
        let path = self.root.join(path);
        self.store.undo(&record.0[&path], content(&path)).unwrap()
    }

    fn names(&self, record: &Record) -> Vec<String> {
        record
            .0
            .keys()
            .map(|it| it.strip_prefix(&self.root).unwrap().display().to_string())
            .collect()
    }

    fn everything(&self) -> BTreeMap<PathBuf, Content> {
        let files = tenon_checkpoint::project_walk(&self.root, |_| true).build().flatten();
        files.filter_map(|it| Some((it.path().to_owned(), content(it.path())?))).collect()
    }
}

fn content(path: &Path) -> Option<Content> {
    Some(Content { bytes: fs::read(path).ok()?, kind: Kind::at(path) })
}

fn text(undone: Undone) -> (&'static str, String) {
    let (how, content) = match undone {
        Undone::Clean(content) => ("clean", content),
        Undone::Conflict(content) => ("conflict", content),
        Undone::Lost => ("lost", None),
    };
    (how, content.map_or("(absent)".into(), |it| String::from_utf8(it.bytes).unwrap()))
}

#[tokio::test]
async fn a_later_change_is_kept_where_it_can_be_and_is_a_conflict_where_it_cannot() {
    let project = Project::new(&[("a", "1\r\n2\r\n3\r\n4\r\n5"), ("b", "1\n")]).await;
    project.write("a", "one\r\n2\r\n3\r\n4\r\n5");
    project.write("b", "one\n");
    project.write("c", "new\n");
    let record = project.tracker.changes().await.unwrap();
    project.write("a", "one\r\n2\r\n3\r\n4\r\nfive");
    project.write("b", "mine\n");
    project.write("c", "new\nmine\n");
    assert_eq!(text(project.undo(&record, "a")), ("clean", "1\r\n2\r\n3\r\n4\r\nfive".into()));
    assert_eq!(text(project.undo(&record, "b")), ("conflict", "1\n".into()));
    assert_eq!(text(project.undo(&record, "c")), ("conflict", "(absent)".into()));
}

#[tokio::test]
async fn a_change_between_two_steps_is_not_the_turns() {
    let project = Project::new(&[("a", "1\n2\n3\n4\n5\n")]).await;
    let mut steps = Vec::new();
    for version in ["one\n2\n3\n4\n5\n", "one\n2\nmine\n4\n5\n", "one\n2\nmine\n4\nfive\n"] {
        project.write("a", version);
        steps.push(project.tracker.changes().await.unwrap());
    }
    let turn = Record::merge([&steps[0], &steps[2]]);
    assert_eq!(text(project.undo(&turn, "a")), ("clean", "1\n2\nmine\n4\n5\n".into()));
}

#[tokio::test]
async fn ignored_files_are_left_alone_even_when_the_rules_change() {
    let project = Project::new(&[(".gitignore", ".env\ndist\n"), (".env", "KEY=1\n")]).await;
    project.write("dist/out.js", "built");
    project.write("node_modules/x/index.js", "installed");
    assert!(project.tracker.changes().await.unwrap().is_empty());
    project.write(".gitignore", "");
    assert_eq!(project.names(&project.tracker.changes().await.unwrap()), [".gitignore"]);
    assert!(project.tracker.missed().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_scan_finds_what_the_watcher_cannot_see() {
    let project = Project::new(&[("a", "1"), ("b", "1")]).await;
    let outside = project.dir.path().join("link");
    fs::hard_link(project.root.join("a"), &outside).unwrap();
    fs::write(outside, "22").unwrap();
    project.write("b", "the user's");
    assert_eq!(project.names(&project.tracker.missed().await.unwrap()), ["a"]);
}

#[tokio::test]
async fn the_store_stays_within_its_size_and_says_what_it_dropped() {
    let project = Project::new(&[]).await;
    let (mut rng, path) = (StdRng::seed_from_u64(1), project.root.join("a"));
    let mut noise =
        || Some(Content { bytes: (0..200_000).map(|_| rng.random()).collect(), kind: Kind::Link });
    let records: Vec<_> =
        (0..30).map(|_| project.store.record_edits([(&*path, [noise(), None])]).unwrap()).collect();
    assert_eq!(project.undo(&records[0], "a"), Undone::Lost);
    assert!(matches!(project.undo(&records[29], "a"), Undone::Clean(Some(_))));
    assert!(fs::metadata(project.dir.path().join("store/checkpoints.db")).unwrap().len() < 5 << 20);
}

#[tokio::test]
async fn undoing_any_turn_gives_the_files_before_it() {
    let project = Project::new(&[]).await;
    let mut rng = StdRng::seed_from_u64(7);
    for _ in 0..60 {
        let (before, mut steps) = (project.everything(), Vec::new());
        for _ in 0..rng.random_range(1..8) {
            let [a, b] = [(); 2]
                .map(|()| format!("d{}/f{}", rng.random_range(0..3), rng.random_range(0..3)));
            let (from, to) = (project.root.join(&a), project.root.join(&b));
            // An operation on what does not exist fails, and that changes nothing.
            let _ = match rng.random_range(0..7) {
                0 => fs::remove_file(from),
                1 => fs::rename(from, to),
                2 => fs::rename(from.parent().unwrap(), to.parent().unwrap()),
                3 => fs::remove_dir_all(from.parent().unwrap()),
                _ => {
                    project.write(&a, &rng.random_range(0..4).to_string());
                    Ok(())
                }
            };
            if rng.random() {
                steps.push(project.tracker.changes().await.unwrap());
            }
        }
        steps.push(project.tracker.changes().await.unwrap());
        let mut undone = project.everything();
        for (path, spans) in &Record::merge(&steps).0 {
            let Undone::Clean(content) = project.store.undo(spans, undone.remove(path)).unwrap()
            else {
                panic!("{path:?}")
            };
            undone.extend(content.map(|it| (path.clone(), it)));
        }
        assert_eq!(undone, before);
    }
}
