//! Puts questions about symbols to the compiler, for the files as they are now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Symbol;
use super::syntax::Syntax;
use crate::compiler::{Compiler, View};
use crate::diagnostic::{relative, some_of};
use crate::kind::{self, Kind, folder};
use crate::project::{BlindSpots, Layout};
use crate::root::{Coverage, Root, VersionView};
use crate::text::{self, Lines, from_uri, occurrences, to_uri};
use crate::{Error, Position, Range, Result, Workspace};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub path: PathBuf,
    pub at: Position,
}

pub struct Inquiry<'a> {
    root: Arc<Root>,
    compiler: Arc<Compiler>,
    coverage: Coverage,
    /// Paths are shown from here.
    pub dir: &'a Path,
}

impl Workspace {
    /// Asks once more if the compiler crashes, since a half-loaded one would answer in part.
    pub(super) async fn inquire<'a, T, F: Future<Output = Result<T>>>(
        &self,
        dir: &'a Path,
        path: &Path,
        ask: impl Fn(Inquiry<'a>) -> F,
    ) -> Result<T> {
        self.add_folder(dir);
        let root = self.root_of_file(path);
        let attempt = || async {
            if let Some(reason) = BlindSpots::of(folder(path)).refusal {
                return Err(Error::Unavailable(reason.into()));
            }
            let compiler = root.compiler(path).await?;
            if !compiler.has_projects() {
                root.history.lock().reload();
            }
            let coverage = root.current(&[]).await.loaded().await.clone();
            ask(Inquiry { root: root.clone(), compiler, coverage, dir }).await
        };
        match attempt().await {
            Err(Error::Crashed) => attempt().await,
            answer => answer,
        }
    }
}

impl Inquiry<'_> {
    pub fn text(&self, path: &Path) -> Result<Arc<str>> {
        let text = VersionView::newest(&self.root, path).text(path);
        text.ok_or_else(|| Error::Invalid(format!("{} is not a file", relative(path, self.dir))))
    }

    pub async fn request(&self, subject: &Path, method: &str, params: &Value) -> Result<Value> {
        self.compiler.request(&VersionView::newest(&self.root, subject), method, params).await
    }

    /// Asks `textDocument/{method}` at a place, with more `params`.
    pub async fn ask(&self, method: &str, place: &Place, mut params: Value) -> Result<Value> {
        params["textDocument"] = json!({ "uri": to_uri(&place.path) });
        params["position"] = json!(place.at);
        self.request(&place.path, &format!("textDocument/{method}"), &params).await
    }

    pub async fn definitions(&self, place: &Place) -> Result<Vec<Place>> {
        places(self.ask("definition", place, json!({})).await?, &place.path)
    }

    pub async fn references(&self, place: &Place) -> Result<Vec<Place>> {
        let params = json!({ "context": { "includeDeclaration": true } });
        places(self.ask("references", place, params).await?, &place.path)
    }

    /// Finds the one symbol that a name means. It prefers what the file declares at its top.
    pub async fn locate(&self, symbol: &Symbol<'_>) -> Result<Place> {
        let (text, shown) = (self.text(symbol.path)?, relative(symbol.path, self.dir));
        let (syntax, lines) = (Syntax::parse(symbol.path, &text)?, Lines::new(text.clone()));
        let (owner, name) = symbol.parts();
        let mut found: Vec<_> = occurrences(&text, name).filter(|_| !name.is_empty()).collect();
        found.retain(|&at| syntax.is_name(at..at + name.len()));
        let listed = |found: &[usize]| {
            let mut numbers: Vec<_> =
                found.iter().map(|&at| lines.position_of_byte(at).line + 1).collect();
            numbers.dedup();
            Vec::from_iter(numbers.iter().take(20).map(u32::to_string)).join(", ")
        };
        if found.is_empty() {
            return Err(Error::Invalid(format!("{shown} has no symbol named `{name}`")));
        }
        if let Some(line) = symbol.line {
            let all = found.clone();
            found.retain(|&at| lines.position_of_byte(at).line + 1 == line);
            if found.is_empty() {
                let all = listed(&all);
                return Err(Error::Invalid(format!(
                    "`{name}` is not on line {line} of {shown}, but on: {all}"
                )));
            }
        }
        let declarations = syntax.declarations();
        let declared = |at: usize| {
            declarations.iter().find(|it| it.name.as_ref().is_some_and(|name| name.start == at))
        };
        if let Some(owner) = owner {
            let owner = owner.rsplit('.').next().unwrap_or(owner);
            narrow(&mut found, |at| {
                let parent = declared(at).and_then(|it| declarations[it.parent?].name.clone());
                parent.is_some_and(|name| text[name] == *owner)
                    || text[..at].ends_with(&format!("{owner}."))
            });
        }
        narrow(&mut found, |at| declared(at).is_some());
        narrow(&mut found, |at| declared(at).is_some_and(|it| it.parent.is_none()));

        let place = |at| Place { path: symbol.path.into(), at: lines.position_of_byte(at) };
        let first = place(found[0]);
        if found.len() > 1 && symbol.line.is_none() {
            let same = self.ask("documentHighlight", &first, json!({})).await?;
            let same = places(same, symbol.path)?;
            found.retain(|&at| place(at) == first || !same.contains(&place(at)));
            if found.len() > 1 {
                let all = listed(&found);
                return Err(Error::Invalid(format!(
                    "`{name}` means several things in {shown}; give one of these lines: {all}"
                )));
            }
        }
        Ok(first)
    }

    /// Says which files mention `word` and could not be searched, because they share no program
    /// with `origin` in its compiler. `found` were searched after all.
    pub async fn unsearched(
        &self,
        word: &str,
        origin: &Path,
        found: HashSet<PathBuf>,
    ) -> Option<String> {
        let (root, word, origin) = (self.root.clone(), word.to_owned(), origin.to_owned());
        let mut programs = self.coverage.0.clone();
        programs.retain(|files| files.contains(&origin));
        let name = word.clone();
        let search = move || {
            let engine = |path: &Path| root.engines.for_dir(folder(path));
            let is_searched = |path: &Path| {
                programs.iter().any(|files| files.contains(path))
                    && (kind::is_library(&origin) || Arc::ptr_eq(&engine(path), &engine(&origin)))
            };
            let mut files = Layout::find(&root.dir).files;
            files.retain(|path| {
                !matches!(Kind::of(path), Some(Kind::Json | Kind::Config))
                    && !found.contains(path)
                    && !is_searched(path)
                    && text::read(path)
                        .is_some_and(|text| occurrences(&text, &word).next().is_some())
            });
            files
        };
        let files = tokio::task::spawn_blocking(search).await.ok().filter(|it| !it.is_empty())?;
        Some(format!(
            "Not searched: {}. They mention `{name}`, but share no TypeScript project with its \
             source, so look at them yourself.",
            some_of(&files, self.dir)
        ))
    }
}

/// Keeps the items that pass, unless none does.
fn narrow(found: &mut Vec<usize>, passes: impl Fn(usize) -> bool) {
    if found.iter().any(|&at| passes(at)) {
        found.retain(|&at| passes(at));
    }
}

/// Reads locations, links, or highlights in `path`.
fn places(answer: Value, path: &Path) -> Result<Vec<Place>> {
    #[derive(Deserialize)]
    struct Location {
        #[serde(alias = "targetUri")]
        uri: Option<String>,
        #[serde(alias = "targetSelectionRange")]
        range: Range,
    }
    let locations: Vec<Location> = match answer {
        Value::Null => Vec::new(),
        Value::Array(_) => serde_json::from_value(answer)?,
        one => vec![serde_json::from_value(one)?],
    };
    let places = locations.into_iter().map(|Location { uri, range }| {
        Ok(Place { path: uri.map_or(Ok(path.into()), |uri| from_uri(&uri))?, at: range.start })
    });
    let mut places: Vec<_> = places.collect::<Result<_>>()?;
    places.sort();
    places.dedup();
    Ok(places)
}
