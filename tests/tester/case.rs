//! All that decides a race: a net, its questions, and a setup.

use std::sync::Arc;

use itertools::Itertools;
use petrace_contract::Fact;
use petrace_kit::random::Rng;
use petrace_model::{Label, Names, Net, NetFeature, Query};

use super::metamorphosis::Metamorphosis;
use super::nets::{self, Kind};
use super::oracle::Oracle;
use super::rearrangement::Rearrangement;
use super::setup::{Setup, engine_named};
use super::{Verdicts, questions};

/// Of questions, until some suit the soloist.
const MOST_DRAWS: usize = 20;

#[derive(Clone)]
pub struct Case {
    pub kind: &'static str,
    pub net: Arc<Net>,
    /// What every node's name starts with.
    pub prefix: &'static str,
    /// Counts only, or none.
    pub queries: Vec<Query>,
    pub setup: Setup,
    /// Makes a second case, which must have the same verdicts.
    pub metamorphosis: Option<Metamorphosis>,
}

impl Case {
    pub fn draw(rng: &mut Rng) -> Self {
        let &Kind { name: kind, specialists, generate, .. } = nets::draw(rng);
        let net = generate(rng);
        // Questions favour the first nodes, so any node must be able to come first.
        let net = Arc::new(Rearrangement::shuffle(&net, rng).net(&net));
        let soloist = rng.choice(specialists).filter(|_| rng.u8(..3) > 0).map(|name| engine_named(name));
        let suits = |query: &Query| soloist.is_none_or(|engine| engine.questions.contains(&query.kind()));
        let drawn = std::iter::repeat_with(|| questions::draw(rng, &net));
        let queries = drawn.take(MOST_DRAWS).find_or_last(|queries| queries.iter().any(suits)).unwrap();
        let setup = Setup::draw(rng, &queries, soloist, is_honest(&net), kind == nets::LARGE);
        let metamorphosis = (kind == nets::LARGE || rng.u8(..50) == 0).then(|| Metamorphosis::draw(rng));
        Self { kind, net, prefix: "", queries, setup, metamorphosis }
    }

    /// Whether the race is told the truth, so that it is to blame for a wrong verdict.
    pub fn is_fair(&self) -> bool {
        !self.setup.trusts_declared_safety || is_honest(&self.net)
    }

    /// Nets with data and reference nets have no writer, so they race in this process only.
    pub fn can_be_written(&self) -> bool {
        !self.net.has(NetFeature::Data) && !self.net.has(NetFeature::References)
    }

    /// The case after its metamorphosis, with the verdicts that follow from these.
    pub fn twin(&self, verdicts: &Verdicts) -> Option<(Self, Verdicts)> {
        Some(self.metamorphosis?.apply(self, verdicts))
    }

    pub fn rearranged(&self, order: &Rearrangement) -> Self {
        let net = order.net(&self.net);
        let queries = self.queries.iter().map(|query| order.query(query, &self.net, &net)).collect();
        Self { net: net.into(), queries, ..self.clone() }
    }

    pub fn names(&self) -> Names {
        let label =
            |letter, index| Label { id: format!("{}{letter}{index}", self.prefix), ..Label::default() };
        Names {
            places: (0..self.net.place_count()).map(|index| label('p', index)).collect(),
            transitions: (0..self.net.transition_count()).map(|index| label('t', index)).collect(),
        }
    }
}

pub fn is_declared_safe(net: &Net) -> bool {
    net.as_pt().and_then(|net| net.units.as_ref()).is_some_and(|units| units.declared_safe)
}

fn is_honest(net: &Arc<Net>) -> bool {
    !is_declared_safe(net) || {
        let oracle = Oracle::of(net);
        oracle.graph.is_some() && oracle.check(net, &Fact::UnitSafe).is_ok()
    }
}
