//! A copy of a project's files as they last were, and the difference from that to the disk.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ignore::WalkState;
use parking_lot::Mutex;
use tenon_store::Result;
use tenon_watch::{Change, Changes};

use crate::store::Batch;
use crate::{Content, Kind, Record, Span, Store, Version, project_walk};

/// No copy is made of a larger file.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// A folder with more files than this is no project, and the rest of them are not tracked.
const MAX_FILES: usize = 300_000;
/// Files in one transaction, so that other processes get their turn at the store.
const BATCH: usize = 1000;
/// The coarsest file times. A file this young may change again and keep its stamp.
const TICK: Duration = Duration::from_secs(2);

/// What one `stat` says.
#[derive(Clone, Copy)]
struct Stat {
    stamp: i64,
    size: u64,
    kind: Kind,
    modified: SystemTime,
    born: SystemTime,
}

struct Known {
    stamp: i64,
    /// Whether the same stamp means the same content.
    settled: bool,
    version: Version,
}

pub struct Baseline {
    root: PathBuf,
    store: Store,
    id: i64,
    /// By path from the root.
    files: HashMap<String, Known>,
    refreshed: SystemTime,
}

impl Baseline {
    pub fn take(root: PathBuf, store: Store) -> Result<Self> {
        let (id, mut remembered) = store.remembered(&root)?;
        let mut baseline =
            Self { root, store, id, files: HashMap::new(), refreshed: SystemTime::now() };
        let mut stale = Vec::new();
        for (path, stat) in baseline.walk(None) {
            match remembered.remove(&path) {
                Some((stamp, hash)) if stamp == stat.stamp => {
                    let version = Version::Kept { hash, kind: stat.kind };
                    baseline.files.insert(path, Known { stamp, settled: true, version });
                }
                _ => stale.push((path, Some(stat))),
            }
        }
        stale.extend(remembered.into_keys().map(|path| (path, None)));
        baseline.copy(stale, |_, _| None)?;
        Ok(baseline)
    }

    /// Catches up with the disk, and returns what was different.
    pub fn refresh(&mut self, changes: &Changes) -> Result<Record> {
        let since = std::mem::replace(&mut self.refreshed, SystemTime::now());
        let (found, candidates, reported) = match changes {
            Changes::Paths(paths) if paths.is_empty() => return Ok(Record::default()),
            Changes::Paths(paths) => {
                let candidates = paths.keys().filter_map(|it| self.key(it)).collect();
                let new_rules =
                    paths.keys().any(|it| it.ends_with(".gitignore") || it.ends_with(".ignore"));
                (self.walk((!new_rules).then_some(paths)), candidates, paths)
            }
            Changes::Rescan => {
                (self.walk(None), self.files.keys().cloned().collect::<Vec<_>>(), &BTreeMap::new())
            }
        };
        // A file stays tracked when it becomes ignored.
        let unseen = candidates
            .into_iter()
            .filter(|it| self.files.contains_key(it) && !found.contains_key(it));
        let unseen: Vec<_> =
            unseen.map(|path| (self.stat(&path), path)).map(|(stat, path)| (path, stat)).collect();
        let all = found.into_iter().map(|(path, stat)| (path, Some(stat))).chain(unseen);
        let root = self.root.clone();
        let stale = all.filter(|(path, stat)| match (self.files.get(path), stat) {
            (Some(known), Some(stat)) if known.stamp == stat.stamp => {
                !known.settled || reported.contains_key(&root.join(path))
            }
            _ => true,
        });
        // A file that is new here may only have stopped being ignored. A revert must not delete it.
        self.copy(stale.collect(), |path, stat| match reported.get(&root.join(path)) {
            Some(Change::Created) => Some(Version::Absent),
            Some(_) => Some(Version::Unkept),
            None => (*changes == Changes::Rescan && stat.born >= since).then_some(Version::Absent),
        })
    }

    /// Makes copies of `stale`. `earlier` says what a file that was not tracked used to be, if it changed.
    fn copy(
        &mut self,
        mut stale: Vec<(String, Option<Stat>)>,
        earlier: impl Fn(&str, &Stat) -> Option<Version>,
    ) -> Result<Record> {
        // The budget goes to the small files, which are the ones that people write.
        stale.sort_by_key(|(_, stat)| stat.map(|it| it.size));
        let (mut budget, mut record) = (self.store.max_bytes() / 2, Record::default());
        for files in stale.chunks(BATCH) {
            self.store.clone().write(|batch| {
                for (path, stat) in files {
                    let now =
                        stat.map(|stat| self.keep(batch, path, stat, &mut budget)).transpose()?;
                    let after = now.as_ref().map_or(Version::Absent, |it| it.version.clone());
                    let known = match now {
                        Some(now) => self.files.insert(path.clone(), now),
                        None => {
                            batch.remember(self.id, path, None).map(|()| self.files.remove(path))?
                        }
                    };
                    let before = match (known, stat) {
                        (Some(known), Some(stat))
                            if known.stamp == stat.stamp && known.version == after =>
                        {
                            None
                        }
                        (Some(known), _) => Some(known.version),
                        (None, stat) => stat.and_then(|stat| earlier(path, &stat)),
                    };
                    if let Some(Version::Kept { hash, .. }) = &before {
                        batch.touch(hash)?;
                    }
                    before.into_iter().for_each(|before| {
                        record.add(&self.root.join(path), Span { before, after: after.clone() });
                    });
                }
                Ok(())
            })?;
        }
        Ok(record)
    }

    fn keep(&self, batch: &Batch<'_>, path: &str, stat: Stat, budget: &mut u64) -> Result<Known> {
        let Stat { stamp, size, kind, modified, .. } = stat;
        let settled = modified.elapsed().is_ok_and(|age| age > TICK);
        let bytes = match kind {
            _ if size > MAX_FILE_BYTES.min(*budget) => None,
            Kind::Link => fs::read_link(self.root.join(path))
                .ok()
                .map(|it| it.into_os_string().into_encoded_bytes()),
            Kind::File(_) => fs::read(self.root.join(path)).ok(),
        };
        let Some(bytes) = bytes else {
            return Ok(Known { stamp, settled, version: Version::Unkept });
        };
        *budget -= size;
        let (blob, version) = batch.put(&Content { bytes, kind })?;
        batch.remember(self.id, path, settled.then_some((stamp, blob)))?;
        Ok(Known { stamp, settled, version })
    }

    /// The project's files, or those among `only`. Then just the folders that lead to them are read.
    fn walk(&self, only: Option<&BTreeMap<PathBuf, Change>>) -> HashMap<String, Stat> {
        let wanted: Option<HashSet<PathBuf>> = only
            .map(|paths| paths.keys().flat_map(|it| it.ancestors()).map(Path::to_owned).collect());
        let walk = project_walk(&self.root, move |entry| {
            wanted.as_ref().is_none_or(|it| it.contains(entry.path()))
        });
        let file = |entry: Result<ignore::DirEntry, _>| {
            let entry = entry.ok().filter(|it| it.file_type().is_some_and(|it| !it.is_dir()))?;
            Some((self.key(entry.path())?, Stat::of(&entry.metadata().ok()?)?))
        };
        if only.is_some() {
            return walk.build().filter_map(file).collect();
        }
        let found = Mutex::new(HashMap::new());
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                let file = file(entry);
                let mut found = found.lock();
                found.extend(file);
                if found.len() < MAX_FILES { WalkState::Continue } else { WalkState::Quit }
            })
        });
        found.into_inner()
    }

    fn key(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok()?.to_str().map(str::to_owned)
    }

    /// A file behind a link is somebody else's, even where this path once led to one of ours.
    fn stat(&self, path: &str) -> Option<Stat> {
        let path = self.root.join(path);
        let stat = Stat::of(&path.symlink_metadata().ok()?)?;
        let mut folders = path.ancestors().skip(1).take_while(|it| *it != self.root);
        folders.all(|it| !it.is_symlink()).then_some(stat)
    }
}

impl Stat {
    fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            [metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()]
        };
        #[cfg(not(unix))]
        let identity = [0; 3];
        let time =
            modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        let parts = identity.into_iter().chain([time, metadata.len() as i64]);
        // Stamps are stored, so they need a hash that never changes: FNV-1a, a word at a time.
        let stamp = parts.fold(0, |hash: i64, part| (hash ^ part).wrapping_mul(0x100_0000_01b3));
        (metadata.is_file() || metadata.is_symlink()).then(|| Self {
            stamp,
            size: metadata.len(),
            kind: Kind::of(metadata),
            modified,
            born: metadata.created().unwrap_or(modified),
        })
    }
}
