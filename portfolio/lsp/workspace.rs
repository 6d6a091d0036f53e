//! The open documents, and the projects that they make with the files beside them.
//!
//! Files that differ only in their extension are a *family*, known by their path without it. A change to any
//! member has the whole family read again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{Range, Uri};
use petrace_formats::{Diagnostic, Reader, Source, Syntax};

use super::document::{Document, Encoding, path_of, uri_of};
use super::project::{Project, Side, Texts, View};

/// The pause in typing that starts a check.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// Where a file of properties looks for its net, if that is not open.
const NET_EXTENSIONS: [&str; 9] = ["net", "lola", "refnet", "rnw", "pnml", "tapn", "PNPRO", "pnpro", "xml"];

#[derive(Default)]
pub(super) struct Workspace {
    open: BTreeMap<PathBuf, Open>,
    /// By the net's path.
    projects: BTreeMap<PathBuf, Project>,
    /// The families to read again, each with the time at which to check it.
    stale: BTreeMap<PathBuf, Instant>,
    /// The families of which the client may have news to hear.
    unpublished: BTreeSet<PathBuf>,
}

struct Open {
    document: Arc<Document>,
    language: String,
}

pub(super) fn family_of(path: &Path) -> PathBuf {
    path.with_extension("")
}

/// Not `with_extension`, which would cut a family such as `model.v2` short.
fn member(family: &Path, extension: &str) -> PathBuf {
    family.with_added_extension(extension)
}

impl Workspace {
    pub fn open(&mut self, document: Document, language: String) {
        let path = path_of(&document.uri);
        self.stale.insert(family_of(&path), Instant::now());
        self.open.insert(path, Open { document: document.into(), language });
    }

    pub fn edit(&mut self, uri: &Uri, version: i32, range: Option<Range>, replacement: &str) {
        let path = path_of(uri);
        if let Some(Open { document, .. }) = self.open.get_mut(&path) {
            *document = document.edited(Some(version), range, replacement).into();
            self.touch(&path);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(&path_of(uri));
        self.touch(&path_of(uri));
    }

    /// Notes that the file may have changed.
    pub fn touch(&mut self, path: &Path) {
        self.stale.insert(family_of(path), Instant::now() + DEBOUNCE);
    }

    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Reads what has changed, and returns the nets on which a race is of no use any more.
    pub fn refresh(&mut self, reader: &Reader, encoding: Encoding) -> Vec<PathBuf> {
        let mut outdated = Vec::new();
        for (family, due) in std::mem::take(&mut self.stale) {
            let nets = self.nets(&family);
            let gone = self.projects.extract_if(.., |net, _| family_of(net) == family && !nets.contains(net));
            outdated.extend(gone.map(|(net, _)| net));
            for net in nets {
                let texts = self.read(&net, reader, encoding);
                match self.projects.get_mut(&net) {
                    Some(project) => outdated.extend((!project.revise(texts, due)).then_some(net)),
                    None => _ = self.projects.insert(net, Project::new(texts, due)),
                }
            }
            self.unpublished.insert(family);
        }
        outdated
    }

    /// The family's open nets; or else, for the sake of open properties, one on disk.
    fn nets(&self, family: &Path) -> Vec<PathBuf> {
        let properties = member(family, "props");
        let members = self.open.keys().filter(|&path| family_of(path) == family && *path != properties);
        let open: Vec<PathBuf> = members.cloned().collect();
        if !open.is_empty() || !self.open.contains_key(&properties) {
            return open;
        }
        let mut candidates = NET_EXTENSIONS.iter().map(|extension| member(family, extension));
        candidates.find(|path| is_on_disk(path)).into_iter().collect()
    }

    fn read(&self, path: &Path, reader: &Reader, encoding: Encoding) -> Texts {
        let mut unreadable = Vec::new();
        let net = self.load(path, encoding, &mut unreadable);
        let sibling = Some(member(&family_of(path), "props"));
        let sibling = sibling.filter(|sibling| self.open.contains_key(sibling) || is_on_disk(sibling));
        let properties = sibling.map(|sibling| self.load(&sibling, encoding, &mut unreadable));
        Texts::read(reader, net, self.presumed_syntax(path), properties, unreadable)
    }

    /// The editor's text if it has one. A file that cannot be read counts as empty, with an error.
    fn load(&self, path: &Path, encoding: Encoding, errors: &mut Vec<Diagnostic>) -> Arc<Document> {
        if let Some(open) = self.open.get(path) {
            return open.document.clone();
        }
        let source = Source::read(path).map_err(|error| errors.push(error));
        Document::new(uri_of(path), None, source.as_ref().map_or("", Source::text), encoding).into()
    }

    fn presumed_syntax(&self, path: &Path) -> Option<Syntax> {
        let language = self.open.get(path).map(|open| open.language.as_str());
        let extension = path.extension().and_then(|extension| extension.to_str());
        [extension, language].into_iter().find_map(|word| match word? {
            "net" | "tina" => Some(Syntax::Tina),
            "lola" => Some(Syntax::Lola),
            "refnet" => Some(Syntax::Refnet),
            _ => None,
        })
    }

    /// The files that are not open, and whose coming, going or changing would matter.
    pub fn files_to_watch(&self) -> impl Iterator<Item = PathBuf> {
        let wanted = self.open.keys().flat_map(|path| {
            let family = family_of(path);
            let extensions = if *path == member(&family, "props") { &NET_EXTENSIONS[..] } else { &["props"] };
            extensions.iter().map(move |extension| member(&family, extension))
        });
        wanted.filter(|path| path.is_absolute() && !self.open.contains_key(path))
    }

    pub fn projects(&self) -> impl Iterator<Item = (&PathBuf, &Project)> {
        self.projects.iter()
    }

    /// For changing what is known of it, which the client will then be told.
    pub fn project_mut(&mut self, net: &Path) -> Option<&mut Project> {
        self.unpublished.insert(family_of(net));
        self.projects.get_mut(net)
    }

    pub fn take_unpublished(&mut self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.unpublished)
    }

    /// Properties that several open nets share are seen with the first of them.
    pub fn view(&self, path: &Path) -> Option<View<'_>> {
        if let Some(project) = self.projects.get(path) {
            return project.view(Side::Net);
        }
        let family = family_of(path);
        let (_, project) = self.projects.iter().find(|(net, _)| family_of(net) == family)?;
        project.view(Side::Properties).filter(|_| path == member(&family, "props"))
    }

    /// The paths that may have diagnostics.
    pub fn members(&self, family: &Path) -> Vec<PathBuf> {
        let nets = self.projects.keys().filter(|net| family_of(net) == family);
        nets.cloned().chain([member(family, "props")]).collect()
    }

    pub fn open_document(&self, path: &Path) -> Option<&Document> {
        self.open.get(path).map(|open| &*open.document)
    }
}

fn is_on_disk(path: &Path) -> bool {
    path.is_absolute() && path.is_file()
}
