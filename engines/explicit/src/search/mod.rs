//! Exhaustive search, in any order, for all the open questions together or for one at a time.

mod backlog;
mod census;
mod frontier;
mod lookout;
mod parents;
mod proviso;
mod pruning;
mod report;
mod round;
mod supertrace;

use petrace_contract::{Engine, Hint, OptionKind, OptionSpec, Role, Session, Stop, Task, Technique};
use petrace_model::{HashMap, NetFeature, QueryKind, QuestionId};

use crate::agenda::{Agenda, Kind, TargetId};
use crate::store::{DEPTH, Hashing};
use crate::tours::Tours;
use crate::{Procedure, Semantics, StateSpace, dispatch};
use frontier::Order;
use pruning::Pruning;
use round::Round;
use supertrace::{Supertrace, TABLE};

const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "which state to expand next",
    kind: OptionKind::Choice(&["depth-first", "breadth-first", "best-first"]),
};
const STUBBORN: OptionSpec = OptionSpec {
    name: "stubborn",
    summary: "prune with stubborn sets, where the questions allow and it pays",
    kind: OptionKind::Flag { default: true },
};
pub const SYMMETRY: OptionSpec = OptionSpec {
    name: "symmetry",
    summary: "store one marking of each orbit, where the net and the questions have a symmetry",
    kind: OptionKind::Flag { default: true },
};
const GOALS: OptionSpec = OptionSpec {
    name: "goals",
    summary: "one search for all the questions, or ever longer searches for each on its own",
    kind: OptionKind::Choice(&["together", "in-turn"]),
};
const STORE: OptionSpec = OptionSpec {
    kind: OptionKind::Choice(&["auto", "packed", "tree", "delta", "delta-tree", "bit-state", "compaction"]),
    ..crate::store::STORE
};

/// The work of each search in the first pass over the goals, and its growth from pass to pass.
const FIRST_BUDGET: u64 = 1 << 13;
const BUDGET_GROWTH: u64 = 4;

pub const ENGINE: Engine = Engine {
    name: "search",
    family: "explicit",
    summary: "stores the reachable markings one by one",
    role: Role::Solver,
    questions: &[
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::OneSafe,
        QueryKind::StableMarking,
        QueryKind::QuasiLive,
        QueryKind::Live,
        QueryKind::Reversible,
        QueryKind::Bounded,
        QueryKind::Count,
    ],
    accepts: &NetFeature::ALL,
    requires: &[],
    options: &[ORDER, STUBBORN, SYMMETRY, GOALS, STORE, DEPTH, TABLE],
    cores: 1,
    techniques: &[Technique::Explicit, Technique::StateCompression],
    run: dispatch::<Search>,
};

/// What lasts from one round of search to the next.
pub struct Search {
    agenda: Agenda,
    tours: Tours,
    pruning: Option<Pruning>,
    order: Order,
    has_orbits: bool,
    random: fastrand::Rng,
}

impl Procedure for Search {
    fn run<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let has_orbits =
            session.settings.options.flag(&SYMMETRY) && semantics.exploit_symmetry(&task.questions);
        if has_orbits {
            session.note_technique(Technique::Symmetries);
        }
        let options = &session.settings.options;
        let order = match options.choice(&ORDER) {
            // Where every state has to be seen, the order that takes the least memory is the best.
            _ if task.questions.iter().any(|question| question.query.kind() == QueryKind::Count) => {
                Order::Breadth
            }
            "breadth-first" => Order::Breadth,
            "best-first" => Order::Promise,
            _ => Order::Depth,
        };
        let store = options.choice(&STORE);
        if let Some(hashing) = Hashing::named(store) {
            return Supertrace::chosen(hashing, order).run(semantics, task, session);
        }
        let mut search = Self {
            agenda: Agenda::new(&mut semantics, task)?,
            tours: Tours::new(task, session),
            pruning: options.flag(&STUBBORN).then(|| Pruning::new(&semantics, session)).flatten(),
            order,
            has_orbits,
            random: fastrand::Rng::with_seed(session.settings.seed),
        };
        let together = options.choice(&GOALS) == "together";
        search.tours.answer_complete(&search.agenda, session);
        let (semantics, ending) = if together || round::needs_every_state(task, session) {
            search.round(semantics, task, session, u64::MAX)?
        } else {
            search.in_turn(semantics, task, session)?
        };
        match ending {
            Err(stop @ Stop::OutOfMemory) if store == "auto" => {
                Supertrace::last_resort(stop).run(semantics, task, session)
            }
            _ => ending,
        }
    }
}

impl Search {
    /// One search from the initial state for the targets pursued, which ends early after `budget` work.
    fn round<S: Semantics>(
        &mut self,
        semantics: S,
        task: &Task,
        session: &mut Session,
        budget: u64,
    ) -> Result<(S, Result<(), Stop>), Stop> {
        let mut space = StateSpace::new(semantics, session)?;
        let ending = Round::new(self, &mut space, task, session).explore(session, budget);
        Ok((space.into_semantics(), ending))
    }

    /// Stubborn sets and distances do most for a single goal. A short joint search clears the easy ones first.
    fn in_turn<S: Semantics>(
        &mut self,
        mut semantics: S,
        task: &Task,
        session: &mut Session,
    ) -> Result<(S, Result<(), Stop>), Stop> {
        let mut budget = FIRST_BUDGET;
        let mut turns = vec![self.agenda.pursued.clone()];
        let mut untouched = HashMap::<QuestionId, Vec<usize>>::default();
        let mut outcome = Ok(());
        while !turns.is_empty() {
            for targets in turns {
                self.agenda.tidy(&mut semantics, session);
                self.agenda.pursue(&mut semantics, targets);
                let ending;
                (semantics, ending) = self.round(semantics, task, session, budget)?;
                match ending {
                    Err(stop @ (Stop::OutOfMemory | Stop::Overflow)) => {
                        if let [target] = self.agenda.pursued[..] {
                            self.agenda.finish(target);
                            outcome = Err(stop);
                        }
                    }
                    other => other?,
                }
            }
            for hint in session.take_hints() {
                if let Hint::UntouchedGroups(question, mut groups) = hint {
                    groups.sort_unstable();
                    untouched.insert(question, groups);
                }
            }
            self.agenda.tidy(&mut semantics, session);
            turns = self.survivors(&untouched).into_iter().map(|target| vec![target]).collect();
            budget = if turns.len() == 1 { u64::MAX } else { budget.saturating_mul(BUDGET_GROWTH) };
        }
        Ok((semantics, outcome))
    }

    /// The targets that are not done. Groups that another engine has touched wait until no other is left.
    fn survivors(&self, untouched: &HashMap<QuestionId, Vec<usize>>) -> Vec<TargetId> {
        let remaining = self.agenda.targets.iter_enumerated().filter(|(_, target)| !target.done);
        let (hard, easy): (Vec<_>, Vec<_>) =
            remaining.partition(|(_, target)| match (&target.kind, untouched.get(&target.question)) {
                (Kind::Group { position, .. }, Some(groups)) => groups.binary_search(position).is_ok(),
                _ => true,
            });
        if hard.is_empty() { easy } else { hard }.into_iter().map(|(id, _)| id).collect()
    }
}
