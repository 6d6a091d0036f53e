//! The open documents, and the projects that they make with the files beside them.
//!
//! Files that differ only in their extension are a *family*, known by their path without it. A change to any
//! member has the whole family read again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{Range, Uri};
use petrace_formats::{Diagnostic, Reader, Source, Syntax, is_helena_property_file};

use super::document::{Document, Encoding, path_of, uri_of};
use super::project::{Project, Side, Texts, View};

/// The pause in typing that starts a check.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// Where a file of properties looks for its net, if that is not open.
const NET_EXTENSIONS: [&str; 10] =
    ["net", "lola", "lna", "refnet", "rnw", "pnml", "tapn", "PNPRO", "pnpro", "xml"];
const PROPERTY_EXTENSIONS: [&str; 2] = ["prop.lna", "props"];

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
    let stem = path.with_extension("");
    if is_helena_property_file(&path.to_string_lossy()) { stem.with_extension("") } else { stem }
}

fn has_properties(path: &Path) -> bool {
    PROPERTY_EXTENSIONS.iter().any(|extension| path == member(&family_of(path), extension))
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
        let members = self.open.keys().filter(|&path| family_of(path) == family);
        let (properties, open): (Vec<PathBuf>, _) = members.cloned().partition(|path| has_properties(path));
        if !open.is_empty() || properties.is_empty() {
            return open;
        }
        let mut candidates = NET_EXTENSIONS.iter().map(|extension| member(family, extension));
        candidates.find(|path| is_on_disk(path) && self.properties_of(path).is_some()).into_iter().collect()
    }

    fn read(&self, path: &Path, reader: &Reader, encoding: Encoding) -> Texts {
        let mut unreadable = Vec::new();
        let net = self.load(path, encoding, &mut unreadable);
        let properties =
            self.properties_of(path).map(|sibling| self.load(&sibling, encoding, &mut unreadable));
        Texts::read(reader, net, self.presumed_syntax(path), properties, unreadable)
    }

    /// The one file of properties that is checked with the net: one that is open, or else one on disk.
    fn properties_of(&self, net: &Path) -> Option<PathBuf> {
        let extensions =
            PROPERTY_EXTENSIONS.iter().skip(usize::from(net.extension().is_none_or(|last| last != "lna")));
        let mut siblings = extensions.map(|extension| member(&family_of(net), extension));
        siblings
            .clone()
            .find(|path| self.open.contains_key(path))
            .or_else(|| siblings.find(|path| is_on_disk(path)))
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
            "lna" | "helena" => Some(Syntax::Helena),
            "refnet" => Some(Syntax::Refnet),
            _ => None,
        })
    }

    /// The files that are not open, and whose coming, going or changing would matter.
    pub fn files_to_watch(&self) -> impl Iterator<Item = PathBuf> {
        let wanted = self.open.keys().flat_map(|path| {
            let family = family_of(path);
            let extensions = if has_properties(path) { &NET_EXTENSIONS[..] } else { &PROPERTY_EXTENSIONS };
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
        let projects = self.projects.iter().filter(|(net, _)| family_of(net) == family);
        let mut views = projects.filter_map(|(_, project)| project.view(Side::Properties));
        views.find(|view| path_of(&view.document.uri) == path)
    }

    /// The paths that may have diagnostics.
    pub fn members(&self, family: &Path) -> Vec<PathBuf> {
        let nets = self.projects.keys().filter(|net| family_of(net) == family);
        nets.cloned().chain(PROPERTY_EXTENSIONS.map(|extension| member(family, extension))).collect()
    }

    pub fn open_document(&self, path: &Path) -> Option<&Document> {
        self.open.get(path).map(|open| &*open.document)
    }
}

fn is_on_disk(path: &Path) -> bool {
    path.is_absolute() && path.is_file()
}
