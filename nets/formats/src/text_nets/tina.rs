//! Tina's `.net` format: one declaration to a line, in any order. A node exists as soon as an arc names it.

use petrace_model::{ArcKind, Connection, HashSet, PlaceId, Position, TransitionId};

use super::draft::Draft;
use super::tina_words::{Cursor, KEYWORDS, Name, Token, token};
use crate::properties::is_infix_word;
use crate::{Extension, Model, Node, Reader, Recovered, Result, Source, Span, Spelling, suggest};

/// Whether the text opens with a declaration.
pub fn opens(source: &Source) -> bool {
    let (first, span) = token(source.text(), 0);
    match (first, token(source.text(), span.end).0) {
        // `net and p > 0` is a formula about a transition called `net`.
        (Token::Word(first), Token::Word(second)) if KEYWORDS.contains(&first) && is_infix_word(second) => {
            let lenient =
                Reader { ignore: vec![Extension::Time, Extension::Priorities], ..Reader::default() };
            read(source, &lenient).errors.is_empty()
        }
        (Token::Word(first), Token::Word(_) | Token::Braced(_)) if KEYWORDS.contains(&first) => true,
        _ => is_drawing(source),
    }
}

/// Whether it is in the format of Tina's editor, whose lines open with a letter and two coordinates.
fn is_drawing(source: &Source) -> bool {
    let mut words = source.text()[token(source.text(), 0).1.start..].split_whitespace();
    let is_coordinate = |word: &&str| word.contains('.') && word.parse::<f64>().is_ok();
    matches!(words.next(), Some("p" | "t" | "n")) && words.take(2).filter(is_coordinate).count() == 2
}

pub fn read(source: &Source, reader: &Reader) -> Recovered<Model> {
    if is_drawing(source) {
        let help = "save it as `.net` or PNML in Tina's editor, or convert it with Tina's `ndrio`";
        return Err(source.error(
            token(source.text(), 0).1,
            "this is a drawing in Tina's `.ndr` format",
            help,
        ))
        .into();
    }
    let words = Cursor { source, position: 0 };
    let (marked, labels, ranked) = Default::default();
    let mut parser = Parser { draft: Draft::new(source, reader), words, marked, labels, ranked };
    loop {
        let (first, span) = token(source.text(), parser.words.position);
        if first == Token::End || parser.draft.is_hopeless() {
            return parser.finish();
        }
        parser.words.position = span.end;
        if let Err(error) = parser.declaration(&first, span) {
            parser.draft.errors.push(error);
            while parser.words.take().0 != Token::End {}
        }
    }
}

struct Parser<'s> {
    draft: Draft<'s>,
    words: Cursor<'s>,
    marked: HashSet<PlaceId>,
    /// The nodes and labels of `lb` lines, and the transitions of `pr` lines: both may come before the nodes.
    labels: Vec<(Name<'s>, Name<'s>)>,
    ranked: Vec<Name<'s>>,
}

impl<'s> Parser<'s> {
    fn declaration(&mut self, keyword: &Token, span: Span) -> Result<()> {
        match keyword {
            Token::Word("tr") => self.transition()?,
            Token::Word("pl") => self.place()?,
            Token::Word("pr") => self.priority(span)?,
            Token::Word("net") => {
                self.draft.model.title =
                    Some(self.words.name()?.0.into()).filter(|title: &String| !title.is_empty())
            }
            Token::Word("lb") => {
                let labelled = (self.words.name()?, self.words.name()?);
                self.labels.push(labelled);
            }
            // A note has a name, a flag and a text.
            Token::Word("nt") => (0..3).try_for_each(|_| self.words.name().map(drop))?,
            _ => return Err(self.words.unexpected(span, "`tr`, `pl`, `net`, `pr`, `lb` or `nt`")),
        }
        match self.words.peek() {
            (Token::End, _) => Ok(()),
            (_, span) => Err(self.words.unexpected(span, "the end of the line")),
        }
    }

    fn transition(&mut self) -> Result<()> {
        let name = self.words.name()?;
        let transition = self.transition_called(&name);
        self.heading(Node::Transition(transition), &name.1)?;
        while let (Token::Mark("[" | "]"), span) = self.words.peek() {
            self.interval(span.start)?;
        }
        self.arcs(|parser, place, before_arrow| {
            let place = parser.place_called(place);
            parser.arc(place, transition, before_arrow)
        })
    }

    fn place(&mut self) -> Result<()> {
        let name = self.words.name()?;
        let place = self.place_called(&name);
        self.heading(Node::Place(place), &name.1)?;
        if self.words.eat("(") {
            self.draft.places[place].initial = self.words.number()?;
            self.words.expect(")")?;
            if !self.marked.insert(place) {
                let message = format!("`{}` is given a marking twice", name.0);
                return Err(self.draft.source.error(name.1, message, "keep one of the two"));
            }
        }
        self.arcs(|parser, transition, before_arrow| {
            let transition = parser.transition_called(transition);
            parser.arc(place, transition, !before_arrow)
        })
    }

    /// Notes that the node is declared at `span`, and takes its label.
    fn heading(&mut self, node: Node, span: &Span) -> Result<()> {
        self.draft.label_mut(node).position = Position(span.start);
        if self.words.eat(":") {
            let label = self.words.name()?;
            self.label(node, &label);
        }
        Ok(())
    }

    fn label(&mut self, node: Node, (text, span): &Name) {
        self.draft.label_mut(node).name = (!text.is_empty()).then(|| text.to_string());
        self.draft.mention(node, span, Spelling::Name);
    }

    fn interval(&mut self, start: usize) -> Result<()> {
        let opening = self.words.take().0;
        let earliest = self.words.number()?;
        self.words.expect(",")?;
        let is_endless = self.words.peek().0 == Token::Word("w");
        if is_endless {
            self.words.take();
        } else {
            self.words.number()?;
        }
        if !self.words.eat("[") {
            self.words.expect("]")?;
        }
        if !(opening == Token::Mark("[") && earliest == 0 && is_endless) {
            self.leave_out(Extension::Time, "a time interval", start);
        }
        Ok(())
    }

    /// `a b -> c`, if it comes next. `arc` is told whether a name is before the arrow, and reads what follows it.
    fn arcs(&mut self, arc: impl Fn(&mut Self, &Name, bool) -> Result<()>) -> Result<()> {
        if self.words.peek().0 == Token::End {
            return Ok(());
        }
        while let Some(name) = self.arc_name()? {
            arc(self, &name, true)?;
        }
        self.words.expect("->")?;
        while let Some(name) = self.arc_name()? {
            arc(self, &name, false)?;
        }
        Ok(())
    }

    /// Tina lets declarations share a line. A second one must not pass for the arcs of the first.
    fn arc_name(&mut self) -> Result<Option<Name<'s>>> {
        match self.words.try_name() {
            Some(name) if KEYWORDS.contains(&&self.draft.source.text()[name.1.clone()]) => {
                let help = format!("start a new line, or write `{{{}}}` for a node of that name", name.0);
                Err(self.draft.source.error(name.1, "this word opens a declaration", help))
            }
            name => Ok(name),
        }
    }

    fn arc(&mut self, place: PlaceId, transition: TransitionId, from_place: bool) -> Result<()> {
        let plain = if from_place { ArcKind::Input } else { ArcKind::Output };
        let (token, span) = self.words.peek();
        let kind = match token {
            Token::Mark("?" | "?-" | "!" | "!-") if !from_place => {
                let message = "only an arc from a place to a transition can test the place";
                return Err(self.draft.source.error(span, message, "move it to the other side of `->`"));
            }
            Token::Mark("*") => Some(plain),
            Token::Mark("?") => Some(ArcKind::Read),
            Token::Mark("?-") => Some(ArcKind::Inhibitor),
            Token::Mark("!" | "!-") => None,
            _ => {
                self.draft.arcs[transition].push(Connection::arc(plain, place, 1));
                return Ok(());
            }
        };
        self.words.position = span.end;
        let weight = self.words.number()?;
        match kind {
            Some(kind) => self.draft.arcs[transition].push(Connection::arc(kind, place, weight)),
            None => self.leave_out(Extension::Time, "a stopwatch arc", span.start),
        }
        Ok(())
    }

    fn priority(&mut self, keyword: Span) -> Result<()> {
        self.ranked_transitions()?;
        if !self.words.eat("<") {
            self.words.expect(">")?;
        }
        self.ranked_transitions()?;
        self.leave_out(Extension::Priorities, "a priority", keyword.start);
        Ok(())
    }

    fn ranked_transitions(&mut self) -> Result<()> {
        let mut next = Some(self.words.name()?);
        while let Some(name) = next {
            self.ranked.push(name);
            next = self.words.try_name();
        }
        Ok(())
    }

    /// For the text from `start` to here.
    fn leave_out(&mut self, extension: Extension, what: &str, start: usize) {
        match self.draft.reader.leave_out(extension, what, self.draft.source, start..self.words.position) {
            Ok(assumption) => self.draft.model.assumptions.push(assumption),
            Err(refusal) => self.draft.errors.push(refusal),
        }
    }

    fn place_called(&mut self, (id, span): &Name) -> PlaceId {
        let place =
            self.draft.place_ids.get(&**id).copied().unwrap_or_else(|| self.draft.add_place(id, span));
        self.draft.mention(Node::Place(place), span, Spelling::Id);
        place
    }

    fn transition_called(&mut self, (id, span): &Name) -> TransitionId {
        let known = self.draft.transition_ids.get(&**id).copied();
        let transition = known.unwrap_or_else(|| self.draft.add_transition(id, span));
        self.draft.mention(Node::Transition(transition), span, Spelling::Id);
        transition
    }

    fn finish(mut self) -> Recovered<Model> {
        let labelled = std::mem::take(&mut self.labels).into_iter().map(|(name, label)| (name, Some(label)));
        let ranked = std::mem::take(&mut self.ranked).into_iter().map(|name| (name, None));
        for ((id, span), label) in labelled.chain(ranked) {
            let Draft { place_ids, transition_ids, .. } = &self.draft;
            let place = place_ids.get(&*id).filter(|_| label.is_some()).copied().map(Node::Place);
            if let Some(node) = transition_ids.get(&*id).copied().map(Node::Transition).or(place) {
                self.draft.mention(node, &span, Spelling::Id);
                label.inspect(|label| self.label(node, label));
            } else if !self.draft.is_hopeless() {
                let help =
                    suggest(&id, transition_ids.keys().map(String::as_str), "declare it on a `tr` line");
                let error =
                    self.draft.source.error(span, format!("the net has no transition called `{id}`"), help);
                self.draft.errors.push(error);
            }
        }
        self.draft.finish()
    }
}
