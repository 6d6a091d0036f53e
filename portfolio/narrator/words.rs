//! Nodes, markings and runs, put into the user's words.

use std::cell::OnceCell;

use itertools::Itertools;
use petrace_formats::{Model, Node};
use petrace_model::{
    self as model, Firing, HashMap, Holding, Label, PlaceId, Replayed, TokenGame, Transfer, TransitionId,
    Value, Witness,
};
use petrace_strategies::Breach;

use crate::{Step, Trace};

/// A list in a sentence ends after this many.
const MOST_LISTED: usize = 8;
/// The longest block of steps that is recognised when it repeats.
const LONGEST_FOLD: usize = 12;

pub(crate) struct Words<'a> {
    pub model: &'a Model,
    shared_places: OnceCell<Vec<bool>>,
    shared_transitions: OnceCell<Vec<bool>>,
}

impl<'a> Words<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, shared_places: OnceCell::new(), shared_transitions: OnceCell::new() }
    }

    /// The place's name, or its id where the name is shared.
    pub fn place(&self, place: PlaceId) -> &'a str {
        let labels = &self.model.names.places;
        let label = &labels[place];
        if self.shared_places.get_or_init(|| shared(&labels.raw))[place.index()] {
            &label.id
        } else {
            label.shown()
        }
    }

    /// The same without the template, in a reference net.
    pub fn place_in_instance(&self, place: PlaceId) -> &'a str {
        let template =
            self.model.net.as_reference().map(|net| &net.templates[net.places[place].template].name);
        let id = &self.model.names.places[place].id;
        template
            .and_then(|template| id.strip_prefix(template)?.strip_prefix('.'))
            .unwrap_or(self.place(place))
    }

    /// The transition's name, with its id where the name is shared.
    pub fn transition(&self, transition: TransitionId) -> String {
        let labels = &self.model.names.transitions;
        let label = &labels[transition];
        if label.id != label.shown()
            && self.shared_transitions.get_or_init(|| shared(&labels.raw))[transition.index()]
        {
            let is_qualified = self.model.net.as_reference().is_some() && label.id.ends_with(label.shown());
            if is_qualified { label.id.clone() } else { format!("{} ({})", label.shown(), label.id) }
        } else {
            label.shown().to_owned()
        }
    }

    pub fn node(&self, node: Node) -> String {
        match node {
            Node::Place(place) => self.place(place).to_owned(),
            Node::Transition(transition) => self.transition(transition),
        }
    }

    pub fn places(&self, places: &[PlaceId]) -> String {
        listed(places.iter().map(|&place| self.place(place)))
    }

    pub fn transitions(&self, transitions: &[TransitionId]) -> String {
        listed(transitions.iter().map(|&transition| self.transition(transition)))
    }

    /// As in `extra sinks, which no arc leaves: a and b`.
    pub fn breach(&self, breach: &Breach) -> String {
        match listed(nodes_of(breach).map(|node| self.node(node))) {
            none if none.is_empty() => breach.fault.to_owned(),
            nodes => format!("{}: {nodes}", breach.fault),
        }
    }

    /// One colour of a place, as in `fork[3]` or `Buffer#1.stored[3]`.
    pub fn cell(&self, place: PlaceId, colour: &Value) -> String {
        let name = match self.model.net.as_reference().and_then(|net| net.locate(colour).holder) {
            Some(holder) => &format!("{holder}.{}", self.place_in_instance(place)),
            None => self.place(place),
        };
        self.model
            .net
            .show_colour(place, colour)
            .map_or_else(|| name.to_owned(), |colour| format!("{name}[{colour}]"))
    }

    pub fn marking(&self, holdings: &[Holding]) -> Vec<(String, u64)> {
        holdings.iter().map(|holding| (self.cell(holding.place, &holding.colour), holding.tokens)).collect()
    }

    /// A tour is many runs, which together show a global property; it makes no trace.
    pub fn trace(&self, witness: &Witness, replayed: &Replayed) -> Option<Trace> {
        let (steps, loop_start) = match witness {
            Witness::Path(path) => (self.steps(path), None),
            Witness::Lasso { stem, cycle } => {
                let stem = self.steps(stem);
                let loop_start = stem.len();
                ([stem, self.steps(cycle)].concat(), Some(loop_start))
            }
            Witness::Pump(segments) => {
                let steps = segments.iter().flat_map(|segment| {
                    let pumped = Step::Block { steps: self.steps(&segment.pumped), times: None };
                    self.steps(&segment.lead_in).into_iter().chain([pumped])
                });
                (steps.collect(), None)
            }
            Witness::Tour(_) => return None,
        };
        Some(Trace { steps, marking: self.marking(&replayed.marking), loop_start })
    }

    /// With repeats folded.
    pub fn steps(&self, trace: &model::Trace) -> Vec<Step> {
        // What is repeated zero times was never replayed, and need not even exist.
        let steps =
            trace.steps.iter().filter(|step| !matches!(step, model::Step::Repeat(_, 0))).collect_vec();
        self.folded(&steps)
    }

    fn folded(&self, mut steps: &[&model::Step]) -> Vec<Step> {
        let mut folded = Vec::new();
        while !steps.is_empty() {
            let rounds = |length: usize| {
                steps.chunks_exact(length).take_while(|round| *round == &steps[..length]).count()
            };
            let repeats = (1..=LONGEST_FOLD.min(steps.len())).map(|length| (length, rounds(length)));
            // Of the blocks that cover the most steps, the shortest.
            let longest = repeats
                .filter(|repeat| repeat.1 > 1)
                .min_by_key(|(length, rounds)| std::cmp::Reverse(length * rounds));
            let (length, rounds) = longest.unwrap_or((1, 1));
            let times = rounds as u64;
            folded.push(match &steps[..length] {
                [model::Step::Fire(firing)] => self.firing(firing, times),
                [model::Step::Repeat(block, inner)] => match &block.steps[..] {
                    [model::Step::Fire(firing)] => self.firing(firing, inner.saturating_mul(times)),
                    _ => Step::Block { steps: self.steps(block), times: Some(inner.saturating_mul(times)) },
                },
                block => Step::Block { steps: self.folded(block), times: Some(times) },
            });
            steps = &steps[length * rounds..];
        }
        folded
    }

    /// As in `take(x = 3)`, with the transition's id where its name is shared.
    pub fn one_firing(&self, firing: &Firing) -> String {
        let mut step = self.firing(firing, 1);
        if let Step::Fire { name, instance: None, .. } = &mut step {
            *name = self.transition(firing.transition);
        }
        step.heading()
    }

    pub fn firing(&self, firing: &Firing, times: u64) -> Step {
        let (net, label) = (&self.model.net, &self.model.names.transitions[firing.transition]);
        let transfers = net.transfers(firing).unwrap_or_default();
        let cell = |transfer: &Transfer| self.cell(transfer.place, &transfer.colour);
        let (instance, together) = match crate::trace::instances::step(self.model, firing) {
            Some(Step::Fire { instance, together, .. }) => (instance, together),
            _ => Default::default(),
        };
        Step::Fire {
            instance,
            together,
            id: label.id.clone(),
            name: label.shown().to_owned(),
            binding: net.show_binding(firing),
            times,
            changes: transfers
                .iter()
                .filter(|each| each.effect != 0)
                .map(|each| (cell(each), each.effect))
                .collect(),
            resets: transfers.iter().filter(|each| each.resets).map(cell).collect(),
            description: net.with_data().and_then(|net| net.describe(firing)),
        }
    }
}

pub(crate) fn nodes_of(breach: &Breach) -> impl Iterator<Item = Node> {
    let places = breach.nodes.places.iter().copied().map(Node::Place);
    places.chain(breach.nodes.transitions.iter().copied().map(Node::Transition))
}

/// For each label, whether another shows as the same word.
fn shared(labels: &[Label]) -> Vec<bool> {
    let mut uses = HashMap::<&str, usize>::default();
    labels.iter().for_each(|label| *uses.entry(label.shown()).or_default() += 1);
    labels.iter().map(|label| uses[label.shown()] > 1).collect()
}

/// As in `a, b and c`, or `a, b, ... and 12 more`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let mut first = items.by_ref().take(MOST_LISTED + 1).map(|item| item.to_string()).collect_vec();
    let last = first.pop().unwrap_or_default();
    match items.count() {
        _ if first.is_empty() => last,
        0 => format!("{} and {last}", first.join(", ")),
        rest => format!("{} and {} more", first.join(", "), rest + 1),
    }
}

/// As in `one token` or `3 tokens`.
pub(crate) fn counted(number: impl ToString, noun: &str) -> String {
    match &*number.to_string() {
        "0" => format!("no {noun}"),
        "1" => format!("one {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// As in `one token in a`, or `tokens in a and b (2)`.
pub(crate) fn tokens_in(marking: &[(String, u64)]) -> String {
    let place = |(place, tokens): &(String, u64)| {
        if *tokens == 1 { place.clone() } else { format!("{place} ({tokens})") }
    };
    match marking {
        [] => "no tokens".to_owned(),
        [(place, tokens)] => format!("{} in {place}", counted(tokens, "token")),
        _ => format!("tokens in {}", listed(marking.iter().map(place))),
    }
}
