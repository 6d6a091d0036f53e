//! LoLA's format for P/T nets: the places, the marking, the transitions, and in old files a task.

use petrace_model::{ArcKind, Connection, Fairness, FairnessKind, PlaceId, Tokens};

use super::draft::Draft;
use super::lola_words::{KEYWORDS, skip_blanks, word};
use crate::properties::{is_infix_word, read_lola_tasks};
use crate::{
    Diagnostic, Model, Node, Reader, Recovered, Result, Source, Span, Spelling, TOO_LARGE_HELP, suggest,
};

const HELP: &str = "a net looks like `PLACE p, q; MARKING p: 1; TRANSITION t CONSUME p: 1; PRODUCE q: 2;`";
/// The words that open the declarations of a high-level net.
const HIGH_LEVEL: [&str; 4] = ["SORT", "FUNCTION", "VAR", "GUARD"];

/// Whether the text opens with a section of a net, and not with a formula about a place of that name.
pub fn opens(source: &Source) -> bool {
    let reader = Reader::default();
    let mut parser = Parser::new(source, &reader);
    let (first, second) = (parser.take().0, parser.take().0);
    let is_formula = second == ":" || is_infix_word(second) && ![",", ";"].contains(&parser.peek().0);
    ["PLACE", "SORT", "FUNCTION"].contains(&first) && !is_formula
}

pub fn read(source: &Source, reader: &Reader) -> Recovered<Model> {
    let mut parser = Parser::new(source, reader);
    parser.statement(|parser| parser.expect("PLACE").and_then(|()| parser.places()));
    while parser.has_more() && !["MARKING", "TRANSITION"].contains(&parser.peek().0) {
        parser.statement(Parser::places);
    }
    parser.statement(Parser::marking);
    while parser.has_more() && !["FORMULA", "ANALYSE"].contains(&parser.peek().0) {
        parser.transition();
    }
    if let Some(refusal) = parser.high_level {
        return Err(refusal).into();
    }
    let tasks = parser.has_more().then_some(parser.position);
    let mut read = parser.draft.finish();
    if let Some(start) = tasks {
        let tasks = read_lola_tasks(source, start, &read.value);
        let model = &mut read.value;
        model
            .embedded
            .extend(tasks.value.properties.into_iter().map(Ok).chain(tasks.errors.into_iter().map(Err)));
        model
            .mentions
            .extend(tasks.value.mentions.into_iter().map(|(_, each)| each).filter(|_| reader.mentions));
        // What follows a task that cannot be read may be more of the net.
        if source.text()[start..].contains("CONSUME") {
            let at = skip_blanks(source.text(), start);
            read.errors.push(source.error(
                at..at,
                "a transition follows this task",
                "move the task to the end",
            ));
        }
    }
    read
}

struct Parser<'s> {
    draft: Draft<'s>,
    /// The end of the last token taken.
    position: usize,
    /// The first sign of a high-level net, after which no other error is of use.
    high_level: Option<Diagnostic>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s Source, reader: &'s Reader) -> Self {
        Self { draft: Draft::new(source, reader), position: 0, high_level: None }
    }

    fn has_more(&self) -> bool {
        !self.peek().0.is_empty() && self.high_level.is_none() && !self.draft.is_hopeless()
    }

    /// Reads up to a `;`. After an error it goes on there, or where the next section opens.
    fn statement(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) {
        let Err(error) = read(self).and_then(|()| self.expect(";")) else { return };
        if self.draft.errors.last().map(Diagnostic::span) != Some(error.span()) {
            self.draft.errors.push(error);
        }
        let is_section = |word| ["", "MARKING", "TRANSITION", "CONSUME", "PRODUCE"].contains(&word);
        while !is_section(self.peek().0) && self.take().0 != ";" {}
    }

    /// `SAFE` promises a bound, which lets LoLA pack markings. It disables nothing, so it is passed over.
    fn places(&mut self) -> Result<()> {
        if self.eat("SAFE") {
            if self.peek().0 != ":" {
                self.number()?;
            }
            self.expect(":")?;
        }
        if ["CONSUME", "PRODUCE"].contains(&self.peek().0) {
            let span = self.take().1;
            return Err(self.unexpected(span, "`MARKING`"));
        }
        self.list(|parser, id, span| {
            if parser.peek().0 == ":" {
                return Err(parser.refuse_high_level(span, "a place with a sort"));
            }
            if parser.draft.place_ids.contains_key(id) {
                parser.repeated("place", id, span);
            } else {
                let place = parser.draft.add_place(id, &span);
                parser.draft.mention(Node::Place(place), &span, Spelling::Id);
            }
            Ok(())
        })
    }

    fn marking(&mut self) -> Result<()> {
        self.expect("MARKING")?;
        self.weighted_places(|draft, place, tokens| {
            let initial = &mut draft.places[place].initial;
            initial.checked_add(tokens).map(|sum| *initial = sum)
        })
    }

    fn transition(&mut self) {
        let (id, span) = match self.expect("TRANSITION").and_then(|()| self.name()) {
            Ok(name) => name,
            Err(error) => {
                self.draft.errors.push(error);
                while !["", "TRANSITION"].contains(&self.peek().0) {
                    self.take();
                }
                return;
            }
        };
        if self.draft.transition_ids.contains_key(id) {
            self.repeated("transition", id, span.clone());
        }
        let transition = self.draft.add_transition(id, &span);
        self.draft.mention(Node::Transition(transition), &span, Spelling::Id);
        let arcs = |parser: &mut Self, keyword, kind| {
            parser.expect(keyword)?;
            parser.weighted_places(|draft, place, weight| {
                draft.arcs[transition].push(Connection::arc(kind, place, weight));
                Some(())
            })
        };
        self.statement(|parser| {
            let kinds = [("WEAK", FairnessKind::Weak), ("STRONG", FairnessKind::Strong)];
            if let Some((_, kind)) = kinds.into_iter().find(|(word, _)| parser.eat(word)) {
                parser.expect("FAIR")?;
                parser.draft.model.fairness.push(Fairness { kind, transitions: vec![transition] });
            }
            arcs(parser, "CONSUME", ArcKind::Input)
        });
        self.statement(|parser| arcs(parser, "PRODUCE", ArcKind::Output));
    }

    /// `p: 2, q`. `add` gives `None` on overflow.
    fn weighted_places(&mut self, add: impl Fn(&mut Draft, PlaceId, Tokens) -> Option<()>) -> Result<()> {
        self.list(|parser, id, span| {
            let weight = if parser.eat(":") { parser.number()? } else { 1 };
            let draft = &mut parser.draft;
            if let Some(&place) = draft.place_ids.get(id) {
                draft.mention(Node::Place(place), &span, Spelling::Id);
                return add(draft, place, weight).ok_or_else(|| parser.too_large(span));
            }
            if !draft.is_hopeless() {
                let help =
                    suggest(id, draft.place_ids.keys().map(String::as_str), "declare it after `PLACE`");
                draft.errors.push(draft.source.error(
                    span,
                    format!("the net has no place called `{id}`"),
                    help,
                ));
            }
            Ok(())
        })
    }

    /// Names with commas between them, or none. `item` reads whatever belongs to each.
    fn list(&mut self, item: impl Fn(&mut Self, &str, Span) -> Result<()>) -> Result<()> {
        let mut has_more = self.peek().0 != ";";
        while has_more {
            let (id, span) = self.name()?;
            item(self, id, span)?;
            has_more = self.eat(",");
        }
        Ok(())
    }

    fn repeated(&mut self, kind: &str, id: &str, span: Span) {
        if !self.draft.is_hopeless() {
            let message = format!("there is already a {kind} called `{id}`");
            self.draft.errors.push(self.draft.source.error(span, message, "rename one of the two"));
        }
    }

    /// A word or a mark; empty at the end of the file.
    fn peek(&self) -> (&'s str, Span) {
        let text = self.draft.source.text();
        let start = skip_blanks(text, self.position);
        if start == text.len() {
            return ("", self.position..self.position);
        }
        let span = start..text.ceil_char_boundary(start + word(&text[start..]).len().max(1));
        (&text[span.clone()], span)
    }

    fn take(&mut self) -> (&'s str, Span) {
        let (token, span) = self.peek();
        self.position = span.end;
        (token, span)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let (token, span) = self.peek();
        if token == wanted {
            self.position = span.end;
        }
        token == wanted
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        match self.peek() {
            _ if self.eat(wanted) => Ok(()),
            (token, span) if HIGH_LEVEL.contains(&token) && wanted != ";" => {
                Err(self.refuse_high_level(span, &format!("`{token}`")))
            }
            (_, span) => Err(self.unexpected(span, &format!("`{wanted}`"))),
        }
    }

    fn name(&mut self) -> Result<(&'s str, Span)> {
        let (token, span) = self.peek();
        if word(token).is_empty() || KEYWORDS.contains(&token) || token.starts_with("/*") {
            return Err(self.unexpected(span, "a name"));
        }
        Ok(self.take())
    }

    fn number(&mut self) -> Result<Tokens> {
        let (token, span) = self.peek();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.unexpected(span, "a number"));
        }
        self.take().0.parse().map_err(|_| self.too_large(span))
    }

    fn too_large(&self, span: Span) -> Diagnostic {
        self.draft.source.error(span, "this number is too large", TOO_LARGE_HELP)
    }

    fn unexpected(&self, span: Span, expected: &str) -> Diagnostic {
        let source = self.draft.source;
        if ["{", "/*"].iter().any(|opening| source.text()[span.clone()].starts_with(opening)) {
            return source.error(
                span,
                "this comment is never closed",
                "close `{` with `}`, and `/*` with `*/`",
            );
        }
        source.unexpected(span, expected, "the end of the file", HELP)
    }

    fn refuse_high_level(&mut self, span: Span, sign: &str) -> Diagnostic {
        let message = format!("this is a high-level LoLA net ({sign}), and only LoLA's P/T nets can be read");
        let help = "have LoLA 1 write it as a low-level net, or model it as a symmetric net in PNML";
        self.high_level.get_or_insert_with(|| self.draft.source.error(span, message, help)).clone()
    }
}
