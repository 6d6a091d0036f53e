//! Transitions, with their input arcs ordered as a join.

use std::cmp::Reverse;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{ColouredTransition, Domain, PlaceId, Sort, Term, Tokens, Value, VariableId};

use super::arc::{Inscription, MOST_COLOURS};
use super::iteration::Source;
use super::key::KeyLayout;
use super::{Code, Compiled, Compiler, Pattern};
use crate::data::Failure;

pub struct Rule {
    /// The scans come first.
    pub steps: Vec<Step>,
    pub flows: Vec<Flow>,
    pub guard: Code,
    pub inhibitor: Option<Code>,
    pub priority: Option<Code>,
    pub key: KeyLayout,
    /// The places that decide which bindings are sound, and which err.
    pub reads: Vec<PlaceId>,
    /// Those of them that must not be empty.
    pub needs: Vec<PlaceId>,
}

pub struct Flow {
    pub place: PlaceId,
    pub take: Inscription,
    pub put: Inscription,
}

pub enum Step {
    /// Matches the pattern with each token. If it binds nothing, one match is enough.
    Scan { place: PlaceId, pattern: Pattern, binds: Vec<VariableId> },
    /// Gives the variable each value of a domain, or sees that it has one of them.
    Pick(VariableId, Source),
}

impl Compiler<'_> {
    pub(super) fn rule(
        &mut self,
        transition: &ColouredTransition,
        capacities: &IndexVec<PlaceId, Option<Tokens>>,
    ) -> Compiled<Rule> {
        let (clauses, mut flows, mut reads) = (&transition.clauses, Vec::new(), Vec::new());
        for flow in transition.flows() {
            let (take, put) =
                (self.inscription(&flow.take, 1, true)?, self.inscription(&flow.put, 1, false)?);
            flows.push(Flow { place: flow.place, take, put });
            reads.extend((flow.takes() || capacities[flow.place].is_some()).then_some(flow.place));
        }
        reads.extend(clauses.inhibitor.iter().chain(&clauses.priority).flat_map(Term::places_read));
        let needed = transition.flows().iter().filter(|flow| flow.take.patterns().next().is_some());
        Ok(Rule {
            steps: self.plan(transition)?,
            flows,
            guard: self.term(&transition.guard)?,
            inhibitor: clauses.inhibitor.as_ref().map(|term| self.term(term)).transpose()?,
            priority: clauses.priority.as_ref().map(|term| self.term(term)).transpose()?,
            key: KeyLayout::new(self.net, &transition.variables),
            reads: reads.into_iter().sorted().dedup().collect(),
            needs: needed.map(|flow| flow.place).collect(),
        })
    }

    /// Next come the patterns that only test; and then the one with the most known components, or of those the one
    /// that binds the most, after which others only test.
    fn plan(&mut self, transition: &ColouredTransition) -> Compiled<Vec<Step>> {
        let mut patterns = Vec::new();
        for flow in transition.flows() {
            for term in flow.take.patterns() {
                patterns
                    .push((flow.place, self.pattern(term, &self.net.places[flow.place].sort, transition)?));
            }
        }
        let (mut is_bound, mut steps) = (index_vec![false; transition.variables.len()], Vec::new());
        loop {
            let unbound = |pattern: &Pattern| {
                pattern.variables().into_iter().filter(|&each| !is_bound[each]).unique().collect_vec()
            };
            let promise = |(_, pattern): &(PlaceId, Pattern)| {
                let is_known = |each: &&Pattern| !matches!(each, Pattern::Any) && unbound(each).is_empty();
                let binds = unbound(pattern).len();
                Reverse((pattern.components().iter().filter(is_known).count(), binds))
            };
            let tests =
                patterns.extract_if(.., |each| unbound(&each.1).is_empty()).sorted_by_cached_key(promise);
            steps.extend(tests.map(|(place, pattern)| Step::Scan { place, pattern, binds: Vec::new() }));
            let Some(next) = patterns.iter().map(promise).position_min() else { break };
            let (place, pattern) = patterns.remove(next);
            let binds = unbound(&pattern);
            binds.iter().for_each(|&variable| is_bound[variable] = true);
            steps.push(Step::Scan { place, pattern, binds });
        }
        let picks = &transition.clauses.picks;
        picks.iter().for_each(|pick| is_bound[pick.variable] = true);
        for (id, variable) in transition.variables.iter_enumerated().filter(|each| !is_bound[each.0]) {
            steps.push(Step::Pick(id, self.every_colour(&variable.sort)?));
        }
        for pick in picks {
            steps.push(Step::Pick(pick.variable, self.source(&pick.domain)?));
        }
        Ok(steps)
    }

    fn every_colour(&mut self, sort: &Sort) -> Compiled<Source> {
        match sort {
            Sort::Class(class) => self.source(&Domain::Class(*class)),
            _ if self.net.sort_size(sort) > MOST_COLOURS => Err(Failure::OutOfMemory),
            _ => {
                let colours = self.heap.import(&Value::Tuple(self.net.colours(sort).collect()))?;
                Ok(Source::Elements(Code::Constant(colours)))
            }
        }
    }
}
