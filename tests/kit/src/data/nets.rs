//! Small nets with data. Most look like a few processes that go round a cycle of places and share the others.

use fastrand::Rng;
use index_vec::IndexVec;
use petrace_model::{
    Capacity, Clauses, ColouredNet, ColouredPlace, ColouredTransition, Data, Multiset, Pick, PlaceId,
    Position, Proposition, Sort, Term, Variable, VariableId,
};

use super::sorts::{Sorts, colours};
use super::terms::Terms;
use super::{DataReference, Liberties, one_of};

/// The reference goes through every binding of a transition.
const MOST_BINDINGS: usize = 120;

/// A net with at most `most_states` markings, and its graph. Few of them are trivial.
pub fn bounded_net(rng: &mut Rng, most_states: usize) -> (ColouredNet, DataReference) {
    let liberties = Liberties::draw(rng);
    bounded_net_with(rng, liberties, most_states)
}

pub fn bounded_net_with(
    rng: &mut Rng,
    liberties: Liberties,
    most_states: usize,
) -> (ColouredNet, DataReference) {
    loop {
        let net = net(rng, liberties);
        match DataReference::explore(&net, most_states) {
            Some(reference) if reference.graph.markings.len() > 7 || rng.u8(..32) == 0 => {
                return (net, reference);
            }
            _ => {}
        }
    }
}

/// A net with two propositions. It may be unbounded.
pub fn net(rng: &mut Rng, liberties: Liberties) -> ColouredNet {
    let mut net = ColouredNet::default();
    let sorts = Sorts::declare(rng, &mut net);
    let (ring, mut payloads) = (Sort::Class(sorts.ring), vec![Sort::Class(sorts.number), Sort::BOOLEAN]);
    payloads.extend(
        liberties.composites.then(|| vec![one_of(rng, &sorts.composites()); 3]).into_iter().flatten(),
    );
    for _ in 0..if liberties.errors { rng.u8(..=3) } else { 0 } {
        let (result, parameter) = (one_of(rng, &payloads), one_of(rng, &[&ring, &payloads[0]]).clone());
        let function = Terms::new(rng, &net, sorts, liberties).function(result, parameter);
        data(&mut net).functions.push(function);
    }

    let (cycle, shared) = (rng.usize(2..=5), rng.usize(1..=3));
    for position in 0..cycle + shared {
        let payload = one_of(rng, &payloads);
        let sort = match rng.u8(..if position < cycle { 2 } else { 5 }) {
            0 => ring.clone(),
            1 => Sort::Product(vec![ring.clone(), payload]),
            2 => Sort::DOT,
            _ => payload,
        };
        let mut terms = Terms::new(rng, &net, sorts, liberties);
        let tokens: Vec<_> = match position {
            0 => colours(&net, &ring)
                .into_iter()
                .map(|process| {
                    terms.scope = vec![(Term::Constant(process), ring.clone())];
                    Multiset::One(terms.of(&sort, 0))
                })
                .collect(),
            _ if position < cycle => Vec::new(),
            _ => (0..terms.rng.u8(..=2)).map(|_| Multiset::One(terms.constant(&sort))).collect(),
        };
        let initial = Multiset::sum(tokens);
        let peak = net.closed_bag(&initial).expect("constants").iter().map(|each| each.1).max();
        let place = net.places.push(ColouredPlace { sort, initial });
        if liberties.capacities && rng.u8(..3) > 0 {
            let most = peak.unwrap_or(0).max(one_of(rng, &[1, 1, 2]));
            data(&mut net).capacities.insert(place, Capacity { most, position: Position(0) });
        }
    }

    for step in 0..cycle + rng.usize(..=2) {
        let (from, to) = if step < cycle {
            (step, (step + 1) % cycle)
        } else {
            (rng.usize(..cycle + shared), rng.usize(..cycle + shared))
        };
        let draft = Draft::new(Terms::new(rng, &net, sorts, liberties));
        let transition = draft.transition([from, to].map(PlaceId::new), cycle);
        net.transitions.push(transition);
    }
    for name in ["p", "q"] {
        let term = Terms { reads_places: true, ..Terms::new(rng, &net, sorts, liberties) }.marking_test();
        data(&mut net).propositions.push(Proposition { name: name.into(), term });
    }
    net
}

fn data(net: &mut ColouredNet) -> &mut Data {
    net.data.get_or_insert_default()
}

impl Terms<'_> {
    fn marking_test(&mut self) -> Term {
        loop {
            let depth = self.rng.usize(..=2);
            let term = self.truth(depth);
            if !term.places_read().is_empty() {
                return term;
            }
        }
    }
}

struct Draft<'a> {
    terms: Terms<'a>,
    variables: IndexVec<VariableId, Variable>,
    inputs: Vec<(PlaceId, Multiset)>,
    outputs: Vec<(PlaceId, Multiset)>,
}

impl<'a> Draft<'a> {
    fn new(terms: Terms<'a>) -> Self {
        Self { terms, variables: IndexVec::new(), inputs: Vec::new(), outputs: Vec::new() }
    }

    fn once_in(&mut self, times: u8) -> bool {
        self.terms.rng.u8(..times) == 0
    }

    fn sort(&self, place: PlaceId) -> &'a Sort {
        &self.terms.net.places[place].sort
    }

    /// It moves a token along, and may use the places after the first `cycle`.
    fn transition(mut self, [from, to]: [PlaceId; 2], cycle: usize) -> ColouredTransition {
        let (liberties, places) = (self.terms.liberties, self.terms.net.places.len());
        let token = self.pattern(self.sort(from));
        self.inputs.push((from, Multiset::One(token)));
        let mut targets = vec![to];
        for _ in 0..one_of(self.terms.rng, if liberties.entangled { &[0, 1, 1, 2] } else { &[0, 0, 0, 1] }) {
            let first = if self.once_in(6) { 0 } else { cycle };
            let place = PlaceId::new(self.terms.rng.usize(first..places));
            let use_of_it = self.terms.rng.u8(..8);
            if use_of_it > 0 {
                let taken = if self.once_in(6) {
                    self.tokens(place)
                } else {
                    Multiset::One(self.pattern(self.sort(place)))
                };
                self.outputs.extend((use_of_it > 5).then(|| (place, taken.clone())));
                self.inputs.push((place, taken));
            }
            targets.extend(matches!(use_of_it, 0 | 3..=5).then_some(place));
        }

        let mut clauses = Clauses::default();
        if liberties.picks && self.once_in(3) {
            let (domain, sort) = self.terms.domain();
            clauses.picks.extend(self.variable(&sort).map(|variable| Pick { variable, domain }));
        }
        for place in targets {
            let put = if place == to { Multiset::One(self.output(place)) } else { self.tokens(place) };
            self.outputs.push((place, put));
        }
        let guard = if self.once_in(4) { self.terms.truth(1) } else { Term::TRUE };
        self.terms.reads_places = true;
        clauses.inhibitor = (liberties.inhibitors && self.once_in(3)).then(|| self.terms.marking_test());
        clauses.priority = (liberties.priorities && self.once_in(2)).then(|| self.terms.integer(1));
        let mut transition = ColouredTransition::new(self.variables, guard, self.inputs, self.outputs);
        transition.clauses = clauses;
        transition
    }

    /// A process mostly keeps its number.
    fn output(&mut self, place: PlaceId) -> Term {
        let ring = Sort::Class(self.terms.sorts.ring);
        let components = match self.sort(place) {
            Sort::Product(components) => &components[..],
            other => std::slice::from_ref(other),
        };
        let mut terms = Vec::new();
        for sort in components {
            let kept = if *sort == ring && !self.once_in(8) { self.terms.named(sort) } else { None };
            terms.push(kept.unwrap_or_else(|| self.terms.of(sort, 2)));
        }
        if terms.len() == 1 { terms.remove(0) } else { Term::Tuple(terms) }
    }

    /// It binds nothing.
    fn tokens(&mut self, place: PlaceId) -> Multiset {
        let token = Multiset::One(self.terms.of(self.sort(place), 1));
        match self.terms.rng.u8(..10) {
            0..3 => Multiset::If(self.terms.truth(1).into(), token.into()),
            3 => token.times(2),
            _ => token,
        }
    }

    fn pattern(&mut self, sort: &Sort) -> Term {
        let Sorts { ring, number, narrow, .. } = self.terms.sorts;
        if let Sort::Product(components) = sort {
            return Term::Tuple(components.iter().map(|each| self.pattern(each)).collect());
        }
        let known = if self.once_in(3) { None } else { self.terms.named(sort) };
        let new = |draft: &mut Self, sort: &Sort| draft.variable(sort).map(Term::Variable);
        let term = known.or_else(|| match self.terms.rng.u8(..16) {
            _ if *sort == Sort::DOT => None,
            0 => None,
            1 if *sort == Sort::Class(ring) => {
                new(self, sort).map(|inner| Term::Successor(ring, inner.into()))
            }
            2 if *sort == Sort::Class(number) => new(self, &Sort::Class(narrow)),
            _ => new(self, sort),
        });
        term.unwrap_or_else(|| self.terms.of(sort, 1))
    }

    /// A new one, unless there would be too many bindings.
    fn variable(&mut self, sort: &Sort) -> Option<VariableId> {
        let sorts = self.variables.iter().map(|each| &each.sort).chain([sort]);
        (sorts.map(|each| colours(self.terms.net, each).len()).product::<usize>() <= MOST_BINDINGS).then(
            || {
                let id = self
                    .variables
                    .push(Variable { name: format!("x{}", self.variables.len()), sort: sort.clone() });
                self.terms.scope.push((Term::Variable(id), sort.clone()));
                id
            },
        )
    }
}
