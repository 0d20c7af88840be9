//! Brings all the projects of a root up to one version.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use futures::future::join_all;
use tenon_watch::Change;

use super::history::{Delta, Job};
use super::state::Gap;
use super::{Coverage, Root, State, Version, VersionView};
use crate::compiler::View;
use crate::compiler::engine::Engine;
use crate::kind::{self, Kind};
use crate::project::{Layout, Project, Projects};
use crate::{Error, Result};

/// How often a compiler may crash in one round before its projects count as not checked.
const TRIES: usize = 3;

type Changed = BTreeMap<PathBuf, Change>;

#[derive(Default)]
pub struct Checker {
    projects: Option<Projects>,
    /// The last round's compilers may have seen other texts than the caches assume.
    is_blurred: bool,
}

impl Checker {
    pub async fn round(&mut self, root: &Arc<Root>, Job { version, delta }: Job) -> State {
        let earlier = root.state();
        if delta.packages {
            tokio::spawn(root.engines.retire());
        } else if !delta.disk.is_empty() {
            root.engines.running().iter().for_each(|compiler| compiler.disk_changed(&delta.disk));
        }
        let was_blurred = std::mem::take(&mut self.is_blurred);
        let projects = self.lay_out(root, &delta).await;
        for project in &mut projects.list {
            let is_unsure = delta.unsure.iter().any(|path| project.files().contains(path));
            if was_blurred || is_unsure || delta.audit {
                project.forget();
            }
        }

        let is_loading = projects.list.iter().any(Project::is_unloaded);
        let _progress = is_loading.then(|| root.host.progress("Loading TypeScript".into()));
        let view = VersionView::being_checked(root);
        let mut blurred = pass(root, projects, &delta.changed, &version).await;
        // Which files no configuration includes is only known now.
        let subjects = root.history.lock().subjects().clone();
        if projects.gather_loose(&subjects, &view) {
            blurred.extend(pass(root, projects, &Changed::new(), &version).await);
        }

        let mut state = State::clone(&earlier);
        let differing = settle(projects, &mut state, &delta.changed, &view);
        if delta.audit && delta.changed.is_empty() && !was_blurred && earlier.gaps.is_empty() {
            for path in differing {
                tracing::error!("bug: the full check disagrees about {}", path.display());
            }
        }
        state.is_blurred = blurred.iter().any(|(path, change)| {
            state.coverage.covers(path)
                || kind::in_node_modules(path)
                || Kind::of(path) == Some(Kind::Config)
                || (*change == Change::Removed && (is_loading || earlier.coverage.covers(path)))
        });
        self.is_blurred = state.is_blurred;
        state
    }

    /// Looks for projects again if they may have come, gone or changed.
    async fn lay_out(&mut self, root: &Root, delta: &Delta) -> &mut Projects {
        let is_stale = delta.packages
            || self.projects.as_ref().is_none_or(|known| known.is_outdated_by(&delta.changed));
        let projects = self.projects.get_or_insert_with(|| Projects::new(root.dir.clone()));
        if is_stale {
            let dir = root.dir.clone();
            let layout = tokio::task::spawn_blocking(move || Layout::find(&dir)).await;
            let layout = layout.unwrap_or_default();
            let mut history = root.history.lock();
            history.set_listing(&layout);
            for path in layout.files.iter().filter(|path| Kind::of(path) == Some(Kind::Config)) {
                history.remember(path);
            }
            drop(history);
            let is_config = |path: &PathBuf| Kind::of(path) == Some(Kind::Config);
            projects.lay_out(layout, delta.packages || delta.changed.keys().any(is_config));
        }
        projects
    }
}

/// Loads and checks every project. Returns the later changes that a compiler may have seen.
async fn pass(
    root: &Arc<Root>,
    projects: &mut Projects,
    changed: &Changed,
    version: &Weak<Version>,
) -> Changed {
    let mut groups: Vec<(Arc<Engine>, Vec<&mut Project>)> = Vec::new();
    for project in projects.list.iter_mut().filter(|project| project.blind.refusal.is_none()) {
        let engine = root.engines.for_dir(&project.dir);
        match groups.iter_mut().find(|(known, _)| Arc::ptr_eq(known, &engine)) {
            Some((_, group)) => group.push(project),
            None => groups.push((engine, vec![project])),
        }
    }
    let loading = Loading {
        version,
        progress: parking_lot::Mutex::new((groups.len(), Coverage::default(), Changed::new())),
    };
    let loading = &loading;
    let checks = groups.into_iter().map(|(engine, mut group)| async move {
        let mut is_counted = false;
        for _ in 0..TRIES {
            let outcome = check(root, &engine, &mut group, changed, loading, &mut is_counted).await;
            let Err(error) = outcome else { break };
            group.iter_mut().for_each(|project| project.fail(&error));
            if error != Error::Crashed {
                break;
            }
        }
        if !is_counted {
            loading.done(&[]);
        }
    });
    join_all(checks).await;
    std::mem::take(&mut loading.progress.lock().2)
}

/// Tells those who wait for a version when the last of the compilers has read it.
struct Loading<'a> {
    version: &'a Weak<Version>,
    /// The compilers that have yet to, the files of the others, and what those may have seen early.
    progress: parking_lot::Mutex<(usize, Coverage, Changed)>,
}

impl Loading<'_> {
    fn done(&self, group: &[&mut Project]) {
        let (left, coverage, _) = &mut *self.progress.lock();
        coverage.0.extend(group.iter().map(|project| project.files().clone()));
        *left -= 1;
        if let Some(version) = self.version.upgrade().filter(|_| *left == 0) {
            version.set_loaded(coverage.clone());
        }
    }
}

async fn check(
    root: &Arc<Root>,
    engine: &Engine,
    group: &mut [&mut Project],
    changed: &Changed,
    loading: &Loading<'_>,
    is_counted: &mut bool,
) -> Result<()> {
    let compiler = engine.compiler().await?;
    let configs: Vec<_> = group.iter().map(|it| it.config(&compiler)).collect::<Result<_>>()?;
    let view = VersionView::being_checked(root);
    group.iter_mut().for_each(|project| project.foresee(&view, changed));
    let pins = || root.history.lock().pins().count();
    let programs = loop {
        let pinned = pins();
        let programs = compiler.load(&view, &configs).await?;
        for (project, program) in group.iter_mut().zip(&programs) {
            if project.is_unloaded() {
                let files = program.files().await?;
                remember(root, files.clone()).await;
                project.set_loaded(files);
            }
        }
        // A file that changed meanwhile may have been read in its later form.
        root.capture(&[]).await;
        if pins() == pinned {
            break programs;
        }
    };
    let blurred = root.history.lock().blurred();
    loading.progress.lock().2.extend(blurred);
    if !std::mem::replace(is_counted, true) {
        loading.done(group);
    }
    for (project, program) in group.iter_mut().zip(&programs) {
        match project.update(&compiler, program, changed).await {
            Err(Error::Crashed) => return Err(Error::Crashed),
            Err(error) => project.fail(&error),
            Ok(()) => {}
        }
    }
    Ok(())
}

/// Reads a program's own files, so that their texts are known when a command changes them.
async fn remember(root: &Arc<Root>, files: Vec<PathBuf>) {
    let root = root.clone();
    let read = move || {
        for path in files.iter().filter(|path| !kind::is_library(path)) {
            root.history.lock().remember(path);
        }
    };
    tokio::task::spawn_blocking(read).await.ok();
}

/// Writes what the projects found into `state`. Returns the files whose errors differ.
fn settle(
    projects: &mut Projects,
    state: &mut State,
    changed: &Changed,
    view: &dyn View,
) -> Vec<PathBuf> {
    let (mut paths, is_total): (HashSet<_>, _) = projects.take_touched();
    if is_total {
        paths.extend(state.files.keys().map(|path| path.to_path_buf()));
    }
    paths.extend(changed.keys().filter(|path| state.files.contains_key(path.as_path())).cloned());

    let checked = || projects.list.iter().filter(|project| project.gap().is_none());
    let gap = |dir: &Path, (reason, is_failure): (&str, bool)| Gap {
        dir: dir.into(),
        reason: reason.into(),
        is_failure,
    };
    let gaps = projects.list.iter().filter_map(|project| Some(gap(&project.dir, project.gap()?)));
    let beyond = projects.beyond().map(|(dir, reason)| gap(dir, (&reason, false)));
    state.gaps = gaps.chain(beyond).collect();
    state.coverage = Coverage(checked().map(|project| project.files().clone()).collect());
    state.is_audited = checked().all(Project::is_audited);
    state.compilers = checked().filter_map(|project| project.version.clone()).collect();
    state.compilers.sort();
    state.compilers.dedup();
    state.notes = projects.notes();
    state.sources = projects.sources.clone();
    for (path, change) in changed {
        if *change == Change::Removed && state.sources.binary_search(path).is_ok() {
            Arc::make_mut(&mut state.removed).insert(path.clone());
        } else if state.removed.contains(path) {
            Arc::make_mut(&mut state.removed).remove(path);
        }
    }

    let differing = paths.into_iter().filter(|path| {
        if state.gap_at(path).is_some_and(|gap| gap.is_failure) {
            return false;
        }
        let errors = projects.errors_in(path);
        let text = if errors.is_empty() { None } else { view.text(path) };
        state.set(path, errors, text.unwrap_or_default())
    });
    differing.collect()
}
