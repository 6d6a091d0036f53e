//! One drawn net, and the system that it makes with the drawings beside it.

use std::path::Path;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::reference::{Expression, Token};
use petrace_model::{Label, PlaceId, Position, TransitionId};

use super::draft::Draft;
use super::inscriptions::Kind;
use super::numbers::{self, Numbers};
use super::parser::{Class, Parser, Snippet, lexemes};
use super::rnw;
use crate::{Model, Node, Point, Reader, Recovered, Result, Source, TOO_LARGE_HELP, pnml};

const BETWEEN_SHEETS: f64 = 120.0;

#[derive(Default)]
pub struct Sheet<'s> {
    /// Without one, it is called as its file is.
    pub name: Option<Snippet<'s>>,
    pub declarations: Vec<Snippet<'s>>,
    pub places: IndexVec<PlaceId, Figure<'s>>,
    pub transitions: IndexVec<TransitionId, Figure<'s>>,
    pub arcs: Vec<DrawnArc<'s>>,
}

pub struct Figure<'s> {
    pub label: Label,
    pub centre: Option<Point>,
    pub inscriptions: Vec<Snippet<'s>>,
}

pub struct DrawnArc<'s> {
    pub kind: Kind,
    pub place: PlaceId,
    pub transition: TransitionId,
    pub inscriptions: Vec<Snippet<'s>>,
    /// From the place to the transition.
    pub bends: Vec<Point>,
}

/// Those that say anything.
pub(super) fn written<'a, 's>(inscriptions: &'a [Snippet<'s>]) -> impl Iterator<Item = &'a Snippet<'s>> {
    inscriptions.iter().filter(|each| lexemes(&each.text, false).any(|word| word.text != ";"))
}

/// The first of the source's `sheets` is the root.
pub fn read(source: &Source, sheets: Result<Vec<Sheet>>, reader: &Reader) -> Recovered<Model> {
    let mut system = System { draft: Draft::new(reader), numbers: Numbers::Values, bottom: None };
    if let Err(error) = sheets.and_then(|sheets| system.whole(source, &sheets)) {
        return Err(error).into();
    }
    system.draft.finish(source, &[numbers::PARAMETER.to_owned()])
}

struct System<'r> {
    draft: Draft<'r>,
    numbers: Numbers,
    /// Of the sheets so far, which lie one below the other.
    bottom: Option<f64>,
}

impl System<'_> {
    fn whole(&mut self, source: &Source, sheets: &[Sheet]) -> Result<()> {
        let path = Path::new(source.name());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.numbers = Numbers::in_drawing(source, sheets, &mut self.draft)?;
        for sheet in sheets {
            self.add(source, sheet, sheet.name.as_ref().map_or(&stem, |name| &name.text), None)?;
        }
        while let Some((template, missing)) =
            self.draft.templates.iter().find_map(|each| Some((each, each.missing.as_ref()?)))
        {
            let (name, position) =
                (template.name.clone(), self.draft.model.names.transitions[template.creator].position);
            let mut files = ["rnw", "pnml"]
                .into_iter()
                .map(|extension| path.with_file_name(format!("{name}.{extension}")));
            let source = Source::read(&files.find(|file| file.is_file()).ok_or_else(|| missing.clone())?)?;
            let sheets = if source.is_xml() { pnml::refnet::sheets(&source)? } else { rnw::sheets(&source)? };
            for (at, sheet) in sheets.iter().enumerate() {
                let own = sheet.name.as_ref().filter(|_| at > 0).map_or(&*name, |name| &name.text);
                self.add(&source, sheet, own, Some(position))?;
            }
        }
        Ok(())
    }

    /// The nodes of another file than the root's have the position of what creates them.
    fn add(&mut self, source: &Source, sheet: &Sheet, name: &str, elsewhere: Option<Position>) -> Result<()> {
        let heading = sheet.name.clone().unwrap_or_else(|| Snippet::verbatim(source, 0..0));
        self.draft.define(name, &heading, 0..heading.text.len())?;
        for declaration in &sheet.declarations {
            Parser::new(declaration, &mut self.draft).parts(Parser::declaration)?;
        }
        self.draw(sheet);
        let label = |figure: &Figure| {
            let name = figure.label.name.as_ref().map(|name| name.split_whitespace().join(" "));
            let position = elsewhere.unwrap_or(figure.label.position);
            Label { id: figure.label.id.clone(), name: name.filter(|name| !name.is_empty()), position }
        };
        let first_place = self.draft.places.len();
        for place in &sheet.places {
            let mut tokens = Vec::new();
            for inscription in &place.inscriptions {
                match self.numbers.count(inscription) {
                    Some(count) => tokens.push((Token::Black, count)),
                    None => Parser::new(inscription, &mut self.draft).parts(|parser| {
                        parser.of_place().map(|token| tokens.extend(token.map(|token| (token, 1))))
                    })?,
                }
            }
            if !self.draft.add_place(label(place), tokens) {
                let Position(at) = place.label.position;
                return Err(source.error(at..at, "this place has too many tokens", TOO_LARGE_HELP));
            }
        }
        let arcs = sheet
            .arcs
            .iter()
            .sorted_by_key(|arc| arc.kind == Kind::Clear)
            .into_group_map_by(|arc| arc.transition);
        for (id, transition) in sheet.transitions.iter_enumerated() {
            self.draft.take_transition();
            for inscription in &transition.inscriptions {
                Parser::new(inscription, &mut self.draft).parts(Parser::of_transition)?;
            }
            arcs.get(&id).into_iter().flatten().try_for_each(|arc| self.arc(arc, arc.place + first_place))?;
            self.draft.add_transition(label(transition));
        }
        Ok(())
    }

    /// Clear arcs come last.
    fn arc(&mut self, arc: &DrawnArc, place: PlaceId) -> Result<()> {
        if arc.kind == Kind::Clear || written(&arc.inscriptions).next().is_none() {
            self.draft.add_arc(arc.kind, place, Expression::BLACK, 1);
        }
        for inscription in written(&arc.inscriptions) {
            let mut parser = Parser::new(inscription, &mut self.draft);
            if arc.kind == Kind::Clear {
                let variables = &parser.draft.transition.variables;
                let is_used = variables.iter().any(|variable| variable.name == parser.peek().text);
                if is_used || parser.peek().class != Class::Word || parser.ahead(1).class != Class::End {
                    let message = "the array that a clear arc fills needs Java, and cannot be checked";
                    return Err(parser.error(
                        parser.peek().span(),
                        message,
                        "leave the arc without an inscription",
                    ));
                }
            } else if let Some(weight) = self.numbers.count(inscription) {
                parser.draft.add_arc(arc.kind, place, Expression::BLACK, weight);
            } else {
                parser.parts(|parser| {
                    parser.token().map(|token| parser.draft.add_arc(arc.kind, place, token, 1))
                })?;
            }
        }
        Ok(())
    }

    /// Before the sheet's nodes are added.
    fn draw(&mut self, sheet: &Sheet) {
        let (places, transitions) = (self.draft.places.len(), self.draft.transitions.len());
        let nodes = sheet.places.iter_enumerated().map(|(id, figure)| (Node::Place(id + places), figure));
        let nodes = nodes.chain(
            sheet
                .transitions
                .iter_enumerated()
                .map(|(id, figure)| (Node::Transition(id + transitions), figure)),
        );
        let centres = nodes.filter_map(|(node, figure)| Some((node, figure.centre?))).collect_vec();
        let Some((top, bottom)) = centres.iter().map(|each| each.1.y).minmax().into_option() else { return };
        let shift = Point { x: 0.0, y: self.bottom.map_or(0.0, |above| above + BETWEEN_SHEETS - top) };
        self.bottom = Some(bottom + shift.y);
        let drawing = &mut self.draft.model.drawing;
        drawing.centres.extend(centres.into_iter().map(|(node, centre)| (node, centre + shift)));
        for arc in sheet.arcs.iter().filter(|arc| !arc.bends.is_empty()) {
            let (place, transition) =
                (Node::Place(arc.place + places), Node::Transition(arc.transition + transitions));
            let bends = arc.bends.iter().map(|&bend| bend + shift);
            if matches!(arc.kind, Kind::Put | Kind::Reserve) {
                drawing.bends.insert((transition, place), bends.clone().rev().collect());
            }
            if arc.kind != Kind::Put {
                drawing.bends.insert((place, transition), bends.collect());
            }
        }
    }
}
