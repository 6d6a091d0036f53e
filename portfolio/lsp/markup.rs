//! The text of a hover, in Markdown or plain. Whatever is put in stays text.

use gen_lsp_types::{MarkupContent, MarkupKind};
use itertools::Itertools;

pub(super) struct Markup {
    is_markdown: bool,
    paragraphs: Vec<String>,
}

impl Markup {
    pub fn new(is_markdown: bool) -> Self {
        Self { is_markdown, paragraphs: Vec::new() }
    }

    pub fn heading(&mut self, text: &str) {
        let stars = if self.is_markdown { "**" } else { "" };
        self.paragraphs.push(format!("{stars}{}{stars}", self.escaped(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.paragraphs.push(self.escaped(text));
    }

    /// An empty list is left out, with its title.
    pub fn list(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        let list = items.into_iter().map(|item| format!("- {}", self.escaped(&item))).join("\n");
        if !list.is_empty() {
            self.paragraphs.push(format!("{title}\n{list}"));
        }
    }

    pub fn finish(self) -> MarkupContent {
        let kind = if self.is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        MarkupContent { kind, value: self.paragraphs.join("\n\n") }
    }

    /// Some editors show the backslashes, so punctuation that cannot mean anything where it stands gets none.
    fn escaped(&self, text: &str) -> String {
        let characters = text.trim().chars().map(|each| if each.is_control() { ' ' } else { each });
        let mut escaped = String::new();
        for (before, character, after) in ['\n'].into_iter().chain(characters).chain([' ']).tuple_windows() {
            let is_inert = match character {
                ',' | ';' | '\'' | '"' | '=' | '?' | ')' => true,
                '(' => before == ' ',
                '.' | ':' => after == ' ',
                '_' => before.is_alphanumeric() && after.is_alphanumeric(),
                '+' | '-' => before != '\n',
                _ => !character.is_ascii_punctuation(),
            };
            if self.is_markdown && !is_inert {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }
}
