//! PIPE. A marking or a weight is a number, or a list of colours with their counts: `Default,1,Red,2`. Where
//! only one colour is used the net is a P/T net; otherwise it is a coloured net without variables.

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{
    Class, ColouredNet, ColouredPlace, ColouredTransition, HashMap, Multiset, Sort, Term, Tokens,
    TransitionId,
};

use crate::Result;
use crate::diagnostic::suggest;
use crate::pnml::document::Document;
use crate::pnml::graph::Graph;
use crate::pnml::{labels, parameters};
use crate::xml::{Element, Text};

pub const CORNER_TO_CENTRE: f64 = 12.0;
/// The colour that every net has, and that a plain number counts. It is the first.
const DEFAULT: &str = "Default";
const ONE_COLOUR: &str = "use tokens of one colour, and a place for each kind";

pub struct Colours {
    /// Each with whether it is switched on.
    declared: Vec<(String, bool)>,
    /// The colours, by their index, that a place starts with or an arc moves; by where that is in the text.
    bags: HashMap<usize, Vec<(usize, Tokens)>>,
}

impl Default for Colours {
    fn default() -> Self {
        Self { declared: vec![(DEFAULT.to_owned(), true)], bags: HashMap::default() }
    }
}

pub fn colour<'s>(document: &mut Document<'s>, token: Element<'s>) -> Result<()> {
    let id = token.required("id")?;
    let is_on = token.optional("enabled")?.as_deref() != Some("false");
    let declared = &mut document.dialects.pipe.declared;
    match declared.iter_mut().find(|(name, _)| *name == *id) {
        Some((_, was_on)) => *was_on = is_on,
        None => declared.push((id.to_string(), is_on)),
    }
    document.cursor.skip()
}

pub fn timing<'s>(document: &mut Document<'s>, label: Element<'s>, transition: TransitionId) -> Result<()> {
    let value = labels::text(&mut document.cursor, label)?;
    let timing = document.dialects.stochastic.of(transition);
    match label.name {
        "timed" => timing.is_timed = Some(value.as_deref() == Some("true")),
        "rate" => timing.rate = value,
        "priority" => timing.priority = value,
        _ => {}
    }
    Ok(())
}

impl Colours {
    /// The tokens of all colours together.
    pub fn count(&mut self, text: &Text, owner: usize) -> Result<Tokens> {
        if text.contains("#(") {
            return Err(parameters::depends_on_marking(text));
        }
        let fields = text.fields(',');
        let (pairs, []) = fields.as_chunks() else { return text.number() };
        let mut bag = Vec::new();
        for [name, count] in pairs {
            let Some(colour) = self.declared.iter().position(|(each, _)| each == &**name) else {
                let known = self.declared.iter().map(|(name, _)| name.as_str());
                let help =
                    suggest(name, known, "write a whole number in plain digits, or declare the <token>");
                return Err(
                    name.error(format!("`{}` is neither a number nor a list of colours", &**text), help)
                );
            };
            match count.number()? {
                0 => {}
                count if self.declared[colour].1 => bag.push((colour, count)),
                _ => {
                    let message = format!("the colour `{}` is used, but switched off", &**name);
                    return Err(name.error(message, "switch it on, or set its count to 0"));
                }
            }
        }
        let total = bag.iter().try_fold(0, |total: Tokens, &(_, count)| total.checked_add(count));
        self.bags.insert(owner, bag);
        total.ok_or_else(|| text.error("these counts are too large", "their sum must fit in 64 bits"))
    }

    pub fn are_several(&self, graph: &Graph) -> bool {
        if self.bags.is_empty() {
            return false;
        }
        let markings = graph.places.iter().map(|place| (place.face.label.position.0, place.plain.initial));
        let arcs = graph.transitions.iter().flat_map(|transition| &transition.arcs);
        let flows = arcs.filter(|arc| arc.is_ordinary());
        let plain = markings.chain(flows.map(|arc| (arc.span.start, arc.weight.unwrap_or(1))));
        let bags = plain.flat_map(|(owner, total)| self.bag(owner, total));
        !bags.chain(self.bags.values().flatten().copied()).map(|(colour, _)| colour).all_equal()
    }

    pub fn build(&self, graph: &Graph) -> Result<ColouredNet> {
        let mut net = ColouredNet::default();
        let class = net.classes.push(Class::named("token", self.declared.iter().map(|(name, _)| name)));
        let multiset = |owner, total| {
            let tokens = |(colour, count)| Multiset::One(Term::scalar(colour as i64)).times(count);
            Multiset::sum(self.bag(owner, total).into_iter().map(tokens))
        };
        for place in &graph.places {
            let label = &place.face.label;
            if place.plain.capacity.is_some() {
                let message = format!("`{}` has a capacity, in a net with several colours", label.id);
                return Err(graph.error_at(label, message, ONE_COLOUR));
            }
            let initial = multiset(label.position.0, place.plain.initial);
            net.places.push(ColouredPlace { sort: Sort::Class(class), initial });
        }
        for transition in &graph.transitions {
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            for arc in &transition.arcs {
                let side = arc.side(&mut inputs, &mut outputs).ok_or_else(|| {
                    let message = "a net with several colours has ordinary arcs only";
                    graph.notes.source.error(arc.span.clone(), message, ONE_COLOUR)
                })?;
                side.push((arc.place, multiset(arc.span.start, arc.weight.unwrap_or(1))));
            }
            net.transitions.push(ColouredTransition::new(IndexVec::new(), Term::TRUE, inputs, outputs));
        }
        Ok(net)
    }

    fn bag(&self, owner: usize, total: Tokens) -> Vec<(usize, Tokens)> {
        self.bags.get(&owner).cloned().unwrap_or_else(|| Vec::from_iter((total > 0).then_some((0, total))))
    }
}
