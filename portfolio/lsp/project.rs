//! A net with its sibling file of properties: their texts, what they say, and where they say it.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use gen_lsp_types::{Location, Position, Range};
use petrace_formats::write::Language;
use petrace_formats::{Diagnostic, Mention, Node, Reader, Site, Span, Syntax, is_helena_property_file};
use petrace_model::HashMap;

use super::check::Check;
use super::document::Document;
use crate::recheck::{Revision, Suspects};

pub(super) struct Project {
    pub texts: Texts,
    /// The last check. While the texts have errors it is kept but not shown, as they may soon mean the same again.
    pub check: Check,
    pub suspects: Suspects,
    /// When the texts last changed.
    pub edited: Instant,
}

pub(super) struct Texts {
    pub net: Arc<Document>,
    pub properties: Option<Arc<Document>>,
    pub revision: Revision,
    /// Where each node is declared, or else first used.
    homes: HashMap<Node, Span>,
}

/// One of a project's two documents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Net,
    Properties,
}

/// A document, seen as a part of its project.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub project: &'a Project,
    pub document: &'a Document,
    pub side: Side,
}

impl Project {
    /// `due` is when to start checking.
    pub fn new(texts: Texts, due: Instant) -> Self {
        let check = Check::new(texts.revision.meaning(), due);
        Self { texts, check, suspects: Suspects::default(), edited: Instant::now() }
    }

    /// Takes the new texts, and tells whether a race on the old ones is still of use.
    pub fn revise(&mut self, texts: Texts, due: Instant) -> bool {
        (self.texts, self.edited) = (texts, Instant::now());
        if !self.texts.can_be_checked() {
            return false;
        }
        let meaning = self.texts.revision.meaning();
        let is_same = self.check.stands_for(&meaning);
        if is_same {
            self.check.postpone(due);
        } else {
            self.check = Check::new(meaning, due);
        }
        is_same
    }

    /// The check, if it is one of the present texts.
    pub fn current_check(&self) -> Option<&Check> {
        self.texts.can_be_checked().then_some(&self.check)
    }

    pub fn view(&self, side: Side) -> Option<View<'_>> {
        Some(View { project: self, document: self.texts.document(side)?, side })
    }

    pub fn views(&self) -> impl Iterator<Item = View<'_>> {
        [Side::Net, Side::Properties].into_iter().filter_map(|side| self.view(side))
    }
}

impl Texts {
    /// `unreadable` is what kept a file on disk from being read at all.
    pub fn read(
        reader: &Reader,
        net: Arc<Document>,
        presumed: Option<Syntax>,
        properties: Option<Arc<Document>>,
        unreadable: Vec<Diagnostic>,
    ) -> Self {
        let files = properties.iter().map(|document| document.source.clone()).collect();
        let mut revision = Revision::read(reader, net.source.clone(), presumed, files);
        if !unreadable.is_empty() {
            revision.errors = unreadable;
        }
        let mut homes = HashMap::default();
        let (declarations, uses): (Vec<_>, Vec<_>) =
            revision.model.mentions.iter().partition(|each| each.declares);
        for mention in declarations.into_iter().chain(uses) {
            homes.entry(mention.node).or_insert_with(|| mention.span.clone());
        }
        Self { net, properties, revision, homes }
    }

    /// A file that has only just been created has nothing wrong with it, and nothing to check.
    pub fn can_be_checked(&self) -> bool {
        self.revision.errors.is_empty() && self.revision.model.nodes().next().is_some()
    }

    pub fn document(&self, side: Side) -> Option<&Document> {
        match side {
            Side::Net => Some(&self.net),
            Side::Properties => self.properties.as_deref(),
        }
    }

    /// The document whose source has this name, which for a file that could not be read is its whole path.
    pub fn document_named(&self, file: &str) -> &Document {
        let is_meant = |properties: &&Document| Path::new(file).ends_with(properties.name());
        self.properties.as_deref().filter(is_meant).unwrap_or(&self.net)
    }

    /// `None` for a node that the health check has added.
    pub fn home(&self, node: Node) -> Option<Location> {
        // For a reader that tells only where a node starts.
        let start = || Some(self.net.rest_of_line(self.revision.label(node)?.position.0));
        Some(self.net.location(&self.homes.get(&node).cloned().or_else(start)?))
    }

    pub fn locate(&self, site: &Site) -> Location {
        self.document_named(&site.file).location(&site.span)
    }

    /// Where to put what concerns the net as a whole.
    pub fn top(&self) -> Location {
        self.net.location(&self.net.rest_of_line(0))
    }

    pub fn mentions(&self, side: Side) -> impl Iterator<Item = &Mention> {
        let in_net = self.revision.model.mentions.iter().filter(move |_| side == Side::Net);
        let in_properties =
            self.revision.properties.mentions.iter().filter(move |_| side == Side::Properties);
        in_net.chain(in_properties.map(|(_, mention)| mention))
    }
}

impl<'a> View<'a> {
    pub fn language(self) -> Language {
        match self.side {
            Side::Net => Language::Net(self.project.texts.revision.syntax.unwrap_or(Syntax::Xml)),
            Side::Properties if is_helena_property_file(self.document.name()) => Language::HelenaProperties,
            Side::Properties => Language::Properties,
        }
    }

    /// What the word at the cursor refers to: several transitions may share a name.
    pub fn mentions_at(self, position: Position) -> Vec<&'a Mention> {
        let offset = self.document.offset(position);
        let mentions = || self.project.texts.mentions(self.side);
        let touched = mentions().filter(|each| each.span.start <= offset && offset <= each.span.end);
        let Some(word) = touched.max_by_key(|each| each.span.start) else { return Vec::new() };
        mentions().filter(|each| each.span == word.span).collect()
    }

    /// The properties written in this document, each with its number among all of [`Revision::sites`].
    pub fn properties(self) -> impl Iterator<Item = (usize, &'a str, Range)> {
        let sites = self.project.texts.revision.sites().enumerate();
        sites
            .filter(move |(_, (_, site))| site.file == self.document.name())
            .map(move |(number, (name, site))| (number, name, self.document.range(&site.span)))
    }
}
