//! One engine on many random nets.

use std::sync::Arc;

use petrace_contract::{Engine, Fact, OptionValue, Settings, Task};
use petrace_kit::Reference;
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_model::{Condition, Net, NetFeature, PtNet, Query, QueryKind, Question, QuestionId, Verdict};

use super::{AMPLE_WORK, Tally, audit};

/// The engine of that name.
pub fn engine(family: Vec<Engine>, name: &str) -> Engine {
    family.into_iter().find(|engine| engine.name == name).expect("an engine of that name")
}

pub fn task(net: Net, queries: impl IntoIterator<Item = Query>) -> Task {
    let question = |(index, query)| Question { id: QuestionId::new(index), query };
    Task {
        net: Arc::new(net),
        questions: queries.into_iter().enumerate().map(question).collect(),
        facts: Vec::new(),
    }
}

#[derive(Clone)]
pub struct Campaign {
    pub engine: Engine,
    pub settings: Settings,
    pub kinds: Vec<QueryKind>,
    pub features: Vec<NetFeature>,
    pub nets: u64,
    pub most_states: usize,
    /// Whether a question left open is a failure.
    pub complete: bool,
}

impl Campaign {
    /// Every question and feature that the engine declares.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            settings: Settings { work_limit: Some(200_000), ..Settings::default() },
            kinds: engine.questions.to_vec(),
            features: engine.accepts.to_vec(),
            nets: 300,
            most_states: 300,
            complete: false,
        }
    }

    /// Requires an answer to every question, and allows the work for it.
    pub fn complete(mut self) -> Self {
        self.settings.work_limit = Some(AMPLE_WORK);
        Self { complete: true, ..self }
    }

    pub fn option(mut self, name: &str, value: impl Into<OptionValue>) -> Self {
        self.settings.options = self.settings.options.with(name, value);
        self
    }

    pub fn kinds(self, kinds: &[QueryKind]) -> Self {
        Self { kinds: kinds.to_vec(), ..self }
    }

    pub fn nets(self, nets: u64) -> Self {
        Self { nets, ..self }
    }

    pub fn run(&self) -> Tally {
        self.run_on(|rng| random::bounded_net(rng, &self.features, self.most_states))
    }

    /// Like [`Self::run`], with a generator of one's own.
    pub fn run_on(&self, mut draw_net: impl FnMut(&mut Rng) -> (PtNet, Reference)) -> Tally {
        let mut total = Tally::default();
        for seed in seeds(self.nets) {
            let rng = &mut Rng::with_seed(seed);
            let (net, graph) = draw_net(rng);
            let queries = self.draw_queries(rng, &net);
            let facts = if rng.u8(..3) == 0 { some_facts(rng, &net, &graph) } else { Vec::new() };
            let task = Task { facts, ..task(Net::Pt(net), queries) };
            let settings = Settings { seed, wants_traces: rng.bool(), ..self.settings.clone() };

            let context = || format!("{} with seed {seed}\n{task:?}", self.engine.name);
            let solo = self.engine.run_solo(&task, settings);
            let tally = audit(&task, &solo.findings, Some(&graph), &|query| Some(graph.verdict(query)))
                .unwrap_or_else(|failure| panic!("{failure}\n{}", context()));
            assert!(
                !self.complete || tally.decided == tally.asked,
                "left open: {:?}\n{}",
                solo.ending,
                context()
            );
            total += tally;
        }
        total
    }

    /// Often a single question, or a single kind, since reductions and stubborn sets do most for those.
    fn draw_queries(&self, rng: &mut Rng, net: &PtNet) -> Vec<Query> {
        let count = [1, 1, 2, 6][rng.usize(..4)];
        let kinds =
            if rng.bool() { &self.kinds[..] } else { &self.kinds[rng.usize(..self.kinds.len())..][..1] };
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let queries = std::iter::repeat_with(|| {
            let kind = kinds[draw.rng.usize(..kinds.len())];
            draw.query(kind)
        });
        queries.filter(|query| self.kinds.contains(&query.kind())).take(count).collect()
    }
}

/// True facts, as other engines might have shared them.
fn some_facts(rng: &mut Rng, net: &PtNet, graph: &Reference) -> Vec<Fact> {
    let bound = |place| graph.markings.iter().map(|marking| marking[place]).max().unwrap_or(0);
    let never = |condition| graph.verdict(&Query::Reachable(condition)) == Verdict::Truth(false);
    let dead = net.transitions.indices().filter(|&transition| never(Condition::fireable([transition])));
    let mut facts = vec![
        Fact::PlaceBounds(net.places.indices().map(|place| (place, bound(place) + rng.u64(0..=1))).collect()),
        Fact::DeadTransitions(dead.collect()),
        Fact::Safe(net.places.indices().all(|place| bound(place) <= 1)),
    ];
    facts.extend(never(Condition::Deadlock).then_some(Fact::DeadlockFree));
    facts.retain(|_| rng.bool());
    facts
}
