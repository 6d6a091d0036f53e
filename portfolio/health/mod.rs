//! The health check: what everyone wants to know of a net, as questions for one race.
//!
//! A *finding* sums up several questions. Where the user allows something, the question that can fail leaves it
//! out, and a second one asks whether it occurs.

mod ends;
mod failures;
mod findings;
mod information;
mod soundness;
mod steward;

use std::ops::Range;

use ends::{Ends, Shape};
pub(crate) use findings::{BOUNDED, Findings, LIVE, NO_DEADLOCK, QUASI_LIVE, SOUND};
use itertools::Itertools;
use petrace_formats::{Allowance, Model, Properties};
use petrace_model::{
    Condition, Ctl, GlobalProperty, PlaceId, Quantifier, Query, Question, QuestionId, Sum, TransitionId,
};
pub(crate) use steward::Steward;

/// Beyond this many places, or transitions, they get no question each, unless an allowance needs them told apart.
const MOST_NODES_ASKED: usize = 10_000;
/// A question about every place keeps the reductions from removing any. On a larger net than this, the bounds
/// therefore wait until the failures are decided.
const MOST_BOUNDS_ASKED_AT_ONCE: usize = 200;

pub(crate) struct Checkup {
    /// Their ids follow one another.
    pub questions: Vec<Question>,
    ends: Ends,
    allowances: Vec<Allowance>,
    never_stuck: Tolerant,
    bounded: QuestionId,
    /// That each transition can fire, apart from those allowed not to.
    all_fire: QuestionId,
    /// Whether each transition can fire.
    fires: Series,
    live: QuestionId,
    reversible: QuestionId,
    /// The bound of each place.
    bounds: Series,
    workflow: Option<Soundness>,
}

/// Something that should hold.
#[derive(Clone, Copy)]
struct Tolerant {
    /// Apart from what is allowed.
    required: QuestionId,
    /// That what is allowed does not occur either.
    allowed: Option<QuestionId>,
}

#[derive(Clone, Copy)]
struct Soundness {
    can_finish: QuestionId,
    finishes_cleanly: Tolerant,
}

/// A question for each node of a kind, in their order; or for none, if they are too many.
#[derive(Clone)]
struct Series(Range<usize>);

impl Series {
    fn ids(&self) -> impl Iterator<Item = QuestionId> + use<> {
        self.0.clone().map(QuestionId::new)
    }

    fn by_node<Id: From<usize>>(&self) -> impl Iterator<Item = (Id, QuestionId)> + use<Id> {
        self.ids().enumerate().map(|(node, question)| (node.into(), question))
    }

    fn node_of<Id: From<usize>>(&self, question: QuestionId) -> Option<Id> {
        self.0.contains(&question.index()).then(|| (question.index() - self.0.start).into())
    }
}

struct Asker {
    first: usize,
    questions: Vec<Question>,
}

impl Asker {
    fn ask(&mut self, query: Query) -> QuestionId {
        let id = QuestionId::new(self.first + self.questions.len());
        self.questions.push(Question { id, query });
        id
    }

    /// `strictly` is the failure as it would be if nothing were allowed.
    fn never(&mut self, failure: Condition, strictly: Condition) -> Tolerant {
        let differs = strictly != failure;
        Tolerant {
            required: self.ask(Query::Invariant(!failure)),
            allowed: differs.then(|| self.ask(Query::Invariant(!strictly))),
        }
    }

    fn each(&mut self, nodes: usize, some_are_allowed: bool, query: impl Fn(usize) -> Query) -> Series {
        let start = self.first + self.questions.len();
        let count = if nodes <= MOST_NODES_ASKED || some_are_allowed { nodes } else { 0 };
        (0..count).for_each(|node| _ = self.ask(query(node)));
        Series(start..start + count)
    }
}

impl Checkup {
    /// May put a case into the net. `first` is the first id that no other question has.
    pub fn new(model: &mut Model, declared: &Properties, first: QuestionId) -> Self {
        let allowances = declared.allowances.clone();
        let places =
            |pick: fn(&Allowance) -> Option<PlaceId>| allowances.iter().filter_map(pick).collect_vec();
        let halts = places(|each| if let Allowance::Deadlock(place) = each { Some(*place) } else { None });
        let leftovers =
            places(|each| if let Allowance::Leftover(place) = each { Some(*place) } else { None });
        let ends = ends::prepare(model, &declared.finals);
        let marked = |places: &[PlaceId]| Condition::at_least(Sum::of(places.iter().copied()), 1);
        let proper = ends.proper.clone().unwrap_or(Condition::Constant(false));
        let tidy_enough = ends::apart_from(&proper, &leftovers);
        let may_stop = Condition::any([tidy_enough.clone(), marked(&halts)]);
        let stuck = |end: &Condition| Condition::all([Condition::Deadlock, !end.clone()]);

        let net = &model.net;
        let mut asker = Asker { first: first.index(), questions: Vec::new() };
        let never_stuck = asker.never(stuck(&may_stop), stuck(&proper));
        let bounded = asker.ask(Query::Bounded);
        let must_fire =
            model.names.transitions.indices().filter(|&each| !allowances.contains(&Allowance::Dead(each)));
        let all_fire = asker.ask(Query::QuasiLive(must_fire.map(|each| vec![each]).collect()));
        let workflow = if let Shape::Workflow { finished, .. } = &ends.shape {
            let over =
                Condition::any([tidy_enough.clone(), Condition::all([Condition::Deadlock, marked(&halts)])]);
            let can_finish = Ctl::Finally(Quantifier::Exists, Ctl::State(over).into());
            let untidy = |end: &Condition| Condition::all([finished.clone(), !end.clone()]);
            Some(Soundness {
                can_finish: asker.ask(Query::Ctl(Ctl::Globally(Quantifier::All, can_finish.into()))),
                finishes_cleanly: asker.never(untidy(&tidy_enough), untidy(&proper)),
            })
        } else {
            None
        };
        Self {
            never_stuck,
            bounded,
            all_fire,
            workflow,
            live: asker.ask(GlobalProperty::Live.of(net)),
            reversible: asker.ask(Query::Reversible),
            fires: asker.each(
                net.transition_count(),
                allowances.iter().any(|each| matches!(each, Allowance::Dead(_))),
                |each| Query::Reachable(Condition::fireable([each.into()])),
            ),
            bounds: asker.each(net.place_count(), allows_growth(&allowances), |each| {
                Query::Bound(Sum::of([each.into()]))
            }),
            questions: asker.questions,
            ends,
            allowances,
        }
    }

    pub fn proper_end(&self) -> Option<Condition> {
        self.ends.proper.clone()
    }

    /// The questions that wait for the [`Steward`] to wake them, in ascending order.
    pub fn dormant(&self) -> Vec<QuestionId> {
        let bounds = self.bounds.ids().filter(|_| self.bounds.0.len() > MOST_BOUNDS_ASKED_AT_ONCE);
        self.required_firings().chain(bounds).collect()
    }

    /// Only the name of a dead transition is in these, once [`Self::all_fire`] has failed.
    fn required_firings(&self) -> impl Iterator<Item = QuestionId> {
        self.fires.by_node().filter(|&(transition, _)| !self.may_be_dead(transition)).map(|each| each.1)
    }

    fn may_be_dead(&self, transition: TransitionId) -> bool {
        self.allowances.contains(&Allowance::Dead(transition))
    }

    fn may_grow(&self, place: PlaceId) -> bool {
        self.allowances.contains(&Allowance::Unbounded(place))
    }

    fn allows_growth(&self) -> bool {
        allows_growth(&self.allowances)
    }

    fn query(&self, question: QuestionId) -> &Query {
        &self.questions[question.index() - self.never_stuck.required.index()].query
    }
}

fn allows_growth(allowances: &[Allowance]) -> bool {
    allowances.iter().any(|each| matches!(each, Allowance::Unbounded(_)))
}
