//! The text form of reference nets, `.refnet`. It goes on with the next statement after an error.

use itertools::Itertools;
use petrace_model::reference::{Expression, Token, Transition};
use petrace_model::{HashMap, HashSet, Label, PlaceId, Position, Tokens, VariableId};

use super::draft::Draft;
use super::inscriptions::Kind;
use super::parser::{Class, Lexeme, Parser, Snippet, is_word_character, lexemes};
use crate::{
    Diagnostic, MOST_ERRORS, Mention, Model, Node, Reader, Recovered, Result, Source, Spelling,
    TOO_LARGE_HELP, suggest,
};

const VERSION: &str = "1";
/// Of a `repeat`, and of the numbers in a range.
const MOST_ROUNDS: u64 = 10_000;

pub const KEYWORDS: &[&str] = &[
    "refnet",
    "param",
    "net",
    "place",
    "transition",
    "take",
    "put",
    "reserve",
    "test",
    "inhibit",
    "clear",
    "repeat",
    "of",
    "guard",
    "manual",
    "new",
    "this",
    "true",
    "false",
    "null",
];

pub fn opens(source: &Source) -> bool {
    let mut words = lexemes(source.text(), true);
    words.next().is_some_and(|first| first.text == "refnet")
        && words.next().is_some_and(|second| second.class == Class::Number)
}

pub fn spell(word: &str) -> Option<String> {
    let is_name =
        word.chars().all(is_word_character) && word.starts_with(|first: char| !first.is_ascii_digit());
    is_name.then(|| word.to_owned())
}

pub fn read(source: &Source, reader: &Reader) -> Recovered<Model> {
    let (snippet, mut draft) = (Snippet::verbatim(source, 0..source.text().len()), Draft::new(reader));
    let (places, transitions, parameters) = Default::default();
    let mut file =
        File { parser: Parser::of_text_form(&snippet, &mut draft), places, transitions, parameters };
    if let Err(error) = file.whole() {
        file.parser.draft.errors.push(error);
    }
    let parameters = file.parameters;
    draft.errors.sort_by_key(|error| error.span().map(|span| span.start));
    draft.errors.dedup();
    draft.model.mentions.sort_by_key(|mention| mention.span.start);
    draft.model.mentions.dedup();
    draft.finish(source, &parameters)
}

struct File<'t, 'd, 'r> {
    parser: Parser<'t, 'd, 'r>,
    /// These two of the current net.
    places: HashMap<&'t str, PlaceId>,
    transitions: HashSet<&'t str>,
    parameters: Vec<String>,
}

impl<'t> File<'t, '_, '_> {
    fn whole(&mut self) -> Result<()> {
        let parser = &mut self.parser;
        if parser.peek().class == Class::End {
            return Ok(());
        }
        parser.expect("refnet", &format!("the file opens with `refnet {VERSION}`"))?;
        let version = parser.take();
        if version.text != VERSION {
            let help = format!("this petrace reads `refnet {VERSION}`: upgrade it");
            return Err(parser.error(version.span(), "this version of the format is not known", help));
        }
        self.statements("", |this| match this.parser.take() {
            first if first.text == "param" => this.parameter(),
            first if first.text == "net" => this.net(),
            first => Err(this.stray(first, "`param` or `net`")),
        })?;
        if self.parser.draft.templates.is_empty() {
            return Err(self.parser.error(
                version.span(),
                "the file holds no net",
                "write `net Name { .. }`",
            ));
        }
        self.check_calls()
    }

    /// Has `read` take each statement before `closing`. One at fault is noted and left behind.
    fn statements(&mut self, closing: &str, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while ![closing, ""].contains(&self.parser.peek().text) {
            let start = self.parser.at;
            if self.parser.peek().text == ";" {
                self.parser.at += 1;
                continue;
            }
            let Err(error) = self.statement(&mut read) else { continue };
            if self.parser.draft.errors.len() >= MOST_ERRORS {
                return Err(error);
            }
            self.parser.draft.errors.push(error);
            self.parser.at = start;
            let mut open = 0_usize;
            while self.parser.at == start || open > 0 || !["", ";", "}"].contains(&self.parser.following()) {
                open = match self.parser.take().text {
                    "{" => open + 1,
                    "}" => open.saturating_sub(1),
                    "" => 0,
                    _ => open,
                };
            }
        }
        Ok(())
    }

    fn statement(&mut self, read: &mut impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        read(self)?;
        match self.parser.following() {
            "" | ";" | "}" => Ok(()),
            _ => Err(self
                .parser
                .unexpected("the end of the statement", "put `;` or a line end between statements")),
        }
    }

    fn block(&mut self, read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.parser.expect("{", "the contents follow in braces")?;
        self.statements("}", read)?;
        self.parser.expect("}", "close each brace")
    }

    fn stray(&self, found: Lexeme, expected: &str) -> Diagnostic {
        let help =
            suggest(found.text, KEYWORDS.iter().copied(), "nets hold places and transitions, each in braces");
        self.parser.error(found.span(), format!("expected {expected}, found `{}`", found.text), help)
    }

    fn twice(&self, name: Lexeme, kind: &str) -> Diagnostic {
        self.parser.error(
            name.span(),
            format!("there is already a {kind} `{}`", name.text),
            "choose another name",
        )
    }

    fn parameter(&mut self) -> Result<()> {
        const HELP: &str = "a parameter looks like `param size = 3`";
        let name = self.parser.word("a name", HELP)?;
        if self.parameters.iter().any(|each| each == name.text) {
            return Err(self.twice(name, "parameter"));
        }
        self.parameters.push(name.text.to_owned());
        self.parser.expect("=", HELP)?;
        let mut value = self.parser.constant(Parser::expression)?;
        if let Some(given) = self.parser.draft.reader.parameter(name.text) {
            let source = Source::from_text(format!("-D {}", name.text), given);
            let snippet = Snippet::verbatim(&source, 0..source.text().len());
            let mut parser = Parser::new(&snippet, self.parser.draft);
            value = parser.constant(Parser::expression)?;
            if parser.peek().class != Class::End {
                return Err(parser.unexpected("an operator", "give one value"));
            }
        }
        self.parser.draft.definitions.insert(name.text.to_owned(), Expression::Constant(value));
        Ok(())
    }

    fn net(&mut self) -> Result<()> {
        let name = self.parser.word("a name", "write `net Name { .. }`")?;
        self.parser.draft.define(name.text, self.parser.snippet, name.span())?;
        (self.places, self.transitions) = Default::default();
        self.block(|this| match this.parser.take() {
            first if first.text == "place" => this.place(),
            first if first.text == "transition" => this.transition(),
            first => Err(this.stray(first, "`place` or `transition`")),
        })
    }

    fn place(&mut self) -> Result<()> {
        let name = self.parser.word("a name", "write `place idle = []`, or `place busy`")?;
        let place = self.parser.draft.places.next_idx();
        if self.places.try_insert(name.text, place).is_err() {
            return Err(self.twice(name, "place"));
        }
        self.mention(Node::Place(place), name, true);
        let start = self.parser.ahead(1).start;
        let tokens = if self.parser.eat("=") { self.tokens() } else { Ok(Vec::new()) };
        let constant = |(token, count): &(Expression, Tokens)| match token {
            Expression::Constant(token) => Some((token.clone(), *count)),
            _ => None,
        };
        let constants = tokens.iter().flatten().filter_map(constant).collect_vec();
        let (count, fits) = (constants.len(), self.parser.draft.add_place(label(name), constants));
        let (message, help) = match tokens?.len() {
            all if all > count => {
                ("an initial token must be a constant", "only a transition can make an instance")
            }
            _ if !fits => ("these are too many tokens", TOO_LARGE_HELP),
            _ => return Ok(()),
        };
        Err(self.parser.error(start..self.parser.end(), message, help))
    }

    /// `x, 2 of [], 1..3`
    fn tokens(&mut self) -> Result<Vec<(Expression, Tokens)>> {
        let mut tokens = Vec::new();
        loop {
            let (start, first) = (self.parser.peek().start, self.parser.token()?);
            if self.parser.following() == "of" {
                let count = self.count(&first, start, Tokens::MAX)?;
                self.parser.at += 1;
                tokens.push((self.parser.token()?, count));
            } else if self.parser.eat("..") {
                match (first, self.parser.expression()?) {
                    (Expression::Constant(Token::Int(low)), Expression::Constant(Token::Int(high)))
                        if i64::from(high) - i64::from(low) < MOST_ROUNDS as i64 =>
                    {
                        tokens.extend((low..=high).map(|each| (Expression::Constant(Token::Int(each)), 1)));
                    }
                    _ => {
                        let help =
                            format!("it runs between two constant integers, and has at most {MOST_ROUNDS}");
                        return Err(self.parser.error(start..self.parser.end(), "this is no range", help));
                    }
                }
            } else {
                tokens.push((first, 1));
            }
            if !self.parser.eat(",") {
                return Ok(tokens);
            }
        }
    }

    /// The value of the expression just read, from `start` on.
    fn count(&self, expression: &Expression, start: usize, most: u64) -> Result<u64> {
        let count = match *expression {
            Expression::Constant(Token::Int(count)) => u64::try_from(count).ok(),
            Expression::Constant(Token::Long(count)) => u64::try_from(count).ok(),
            _ => None,
        };
        count.filter(|&count| count <= most).ok_or_else(|| {
            let help = format!("give a constant integer from 0 to {most}");
            self.parser.error(start..self.parser.end(), "this is no count", help)
        })
    }

    fn transition(&mut self) -> Result<()> {
        let name = self.parser.word("a name", "write `transition start { take idle; put busy }`")?;
        if !self.transitions.insert(name.text) {
            return Err(self.twice(name, "transition"));
        }
        self.mention(Node::Transition(self.parser.draft.transitions.next_idx()), name, true);
        self.parser.draft.take_transition();
        let (start, errors) = (self.parser.at, self.parser.draft.errors.len());
        let outcome = self.block(|this| match this.parser.peek().text {
            "repeat" if this.parser.ahead(1).text != ":" => this.repeat(),
            _ => this.inscription(),
        });
        let transition = &self.parser.draft.transition;
        let unknown =
            unbound(transition).filter(|_| outcome.is_ok() && self.parser.draft.errors.len() == errors);
        let unknown = unknown.map(|variable| transition.variables[variable].name.clone());
        self.parser.draft.add_transition(label(name));
        if let Some(unknown) = unknown {
            let uses = self.parser.since(start).iter().find(|each| each.text == unknown);
            let help = "take it from a place, pass it through a channel, or give it an equation";
            let message = format!("nothing gives `{unknown}` a value");
            let error = self.parser.error(uses.map_or(name, |&first| first).span(), message, help);
            self.parser.draft.errors.push(error);
        }
        outcome
    }

    /// An instance that the block creates is another in each round.
    fn repeat(&mut self) -> Result<()> {
        self.parser.at += 1;
        let (start, count) = (self.parser.peek().start, self.parser.expression()?);
        let rounds = self.count(&count, start, MOST_ROUNDS)?;
        let (body, errors) = (self.parser.at, self.parser.draft.errors.len());
        // A first reading finds the errors and what is created, and counts for nothing.
        let before = self.parser.draft.take_transition();
        let (calls, outcome) = (self.parser.draft.calls.len(), self.block(Self::inscription));
        let trial = self.parser.draft.take_transition();
        self.parser.draft.resume(before);
        outcome?;
        let created = trial.creations.iter().map(|each| &trial.variables[each.0].name).collect_vec();
        let (mentions, calls) = (self.parser.draft.model.mentions.len(), calls + trial.downlinks.len());
        for round in 1..=if self.parser.draft.errors.len() == errors { rounds } else { 0 } {
            let draft = &mut *self.parser.draft;
            for &name in &created {
                let own = Expression::Variable(draft.variable(&format!("{name}'{round}")));
                draft.definitions.insert(name.clone(), own);
            }
            self.parser.at = body;
            let outcome = self.block(Self::inscription);
            let draft = &mut *self.parser.draft;
            draft.definitions.retain(|name, _| !created.contains(&name));
            draft.model.mentions.truncate(mentions);
            draft.calls.truncate(calls);
            outcome?;
        }
        Ok(())
    }

    fn inscription(&mut self) -> Result<()> {
        let kind = match self.parser.peek().text {
            _ if self.parser.ahead(1).class != Class::Word => return self.parser.of_transition(),
            "take" => Kind::Take,
            "put" => Kind::Put,
            "reserve" => Kind::Reserve,
            "test" => Kind::Test,
            "inhibit" => Kind::Inhibit,
            "clear" => Kind::Clear,
            _ => return self.parser.of_transition(),
        };
        let (_, name) =
            (self.parser.take(), self.parser.word("a place", "write `take idle`, or `put stored: x`")?);
        let place = *self.places.get(name.text).ok_or_else(|| {
            let help = suggest(name.text, self.places.keys().copied(), "declare it above, with `place`");
            self.parser.error(name.span(), format!("this net has no place `{}`", name.text), help)
        })?;
        self.mention(Node::Place(place), name, false);
        let is_inscribed = kind != Kind::Clear && self.parser.eat(":");
        for (token, weight) in if is_inscribed { self.tokens()? } else { vec![(Expression::BLACK, 1)] } {
            self.parser.draft.add_arc(kind, place, token, weight);
        }
        Ok(())
    }

    fn mention(&mut self, node: Node, name: Lexeme, declares: bool) {
        if self.parser.draft.reader.mentions {
            let mention = Mention { node, span: name.span(), spelling: Spelling::Name, declares };
            self.parser.draft.model.mentions.push(mention);
        }
    }

    /// A downlink that no uplink could answer is most likely misspelt.
    fn check_calls(&self) -> Result<()> {
        let draft = &*self.parser.draft;
        let links = draft.transitions.iter().flat_map(|each| &each.uplink);
        let offered: HashSet<_> = links.map(|link| (link.channel, link.arguments.len())).collect();
        let unanswered = draft.calls.iter().find(|call| !offered.contains(&(call.0, call.1)));
        unanswered.filter(|_| draft.errors.is_empty()).map_or(Ok(()), |call| {
            let help = "an uplink has the same channel and as many parameters, as in `:send(x)`";
            Err(self.parser.error(call.2.clone(), "no transition has an uplink for this call", help))
        })
    }
}

fn label(name: Lexeme) -> Label {
    Label { id: name.text.to_owned(), name: None, position: Position(name.start) }
}

/// A variable that stands nowhere that unification could give it a value.
fn unbound(transition: &Transition) -> Option<VariableId> {
    let links = transition.uplink.iter().chain(transition.downlinks.iter().map(|each| &each.1));
    let mut patterns = links.flat_map(|link| &link.arguments).collect_vec();
    patterns.extend(transition.needs().map(|arc| &arc.token));
    patterns.extend(transition.equations.iter().flat_map(|(left, right)| [left, right]));
    let mut bound: HashSet<_> = transition.creations.iter().map(|each| each.0).collect();
    while let Some(pattern) = patterns.pop() {
        match pattern {
            Expression::Variable(variable) => _ = bound.insert(*variable),
            Expression::Compound(_, parts) => patterns.extend(parts),
            _ => {}
        }
    }
    transition.variables.indices().find(|variable| !bound.contains(variable))
}
