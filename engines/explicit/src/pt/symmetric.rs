//! Search modulo the symmetries of a P/T net, as in Schmidt's LoLA.
//!
//! After each firing the marking is lowered by symmetries for as long as one lowers it. That need not end at
//! the same marking for a whole orbit, which costs states but no answers: the result is reachable, and the
//! questions cannot tell it from the original. Orbits have no known size, so nothing is counted.

use index_vec::IndexVec;
use petrace_contract::{Engine, Session, Stop, Task, Technique};
use petrace_model::{Condition, Firing, Marking, NetFeature, Query, QueryKind, Sum, Tokens, TransitionId};
use petrace_toolbox::firing::{CompiledNet, Game};
use petrace_toolbox::symmetries::{Permutation, generators};

use super::PtSemantics;
use crate::search::{self, Search};
use crate::store::{DEPTH, STORE};
use crate::{ConditionId, CounterId, Procedure, Semantics, Word};

const WORK_ON_GENERATORS: u64 = 1 << 24;
/// Powers of the generators, such as all rotations of a ring, are tried too while they move no more places.
const MOST_MOVES_IN_POWERS: usize = 1 << 20;

pub const ENGINE: Engine = Engine {
    name: "symmetric-search",
    summary: "stores one of each set of markings that the net's symmetries make alike",
    questions: &[QueryKind::Reachability, QueryKind::Deadlock, QueryKind::Bound, QueryKind::OneSafe],
    accepts: NetFeature::EVERY_ARC,
    options: &[STORE, DEPTH],
    techniques: &[Technique::Explicit, Technique::Symmetries],
    run,
    ..search::ENGINE
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let observed = |query: &Query| match query {
        Query::Bound(sum) => Some(Condition::AtMost(sum.clone(), 0)),
        _ => query.goal().map(|goal| goal.0),
    };
    let conditions: Vec<Condition> =
        task.questions.iter().filter_map(|question| observed(&question.query)).collect();
    let generators = generators(net, &conditions, WORK_ON_GENERATORS, session)?;
    if generators.is_empty() {
        return Err(Stop::declined("no symmetry of the net keeps the questions"));
    }
    let most_powers = |generator: &Permutation| {
        1 + MOST_MOVES_IN_POWERS / generators.len() / generator.moved_places().len().max(1)
    };
    let symmetries =
        generators.iter().flat_map(|generator| generator.powers().take(most_powers(generator))).collect();

    let compiled = CompiledNet::new(net);
    let plain = PtSemantics::new(&compiled, session.knowledge());
    let semantics = Symmetric {
        plain,
        symmetries,
        successor: Marking::new(),
        stands_for: net.transitions.indices().collect(),
    };
    Search::run(semantics, task, session)
}

struct Symmetric<'net> {
    plain: PtSemantics<'net>,
    symmetries: Vec<Permutation>,
    successor: Marking,
    /// What each transition is on the real run that the firings since the last restart stand for.
    stands_for: IndexVec<TransitionId, TransitionId>,
}

impl Symmetric<'_> {
    /// Leaves the lowered successor in `self.successor`. With `follow`, the real run keeps step.
    fn lower_successor(&mut self, transition: TransitionId, follow: bool) -> Result<(), Stop> {
        let game = &self.plain.game;
        self.successor.clone_from(game.marking());
        for effect in &game.net().effects[transition] {
            self.successor[effect.place] = effect.after(self.successor[effect.place])?;
        }
        let mut lowered = true;
        while std::mem::take(&mut lowered) {
            for symmetry in &self.symmetries {
                if symmetry.lowers(&self.successor) {
                    symmetry.pull_marking(&mut self.successor);
                    if follow {
                        symmetry.pull_transitions(&mut self.stands_for);
                    }
                    lowered = true;
                }
            }
        }
        Ok(())
    }

    fn encode_lowered(&mut self, code: &mut Vec<Word>) -> Result<(), Stop> {
        let start = code.len();
        self.plain.encode(code)?;
        for (place, (now, next)) in self.plain.game.marking().iter().zip(&self.successor).enumerate() {
            if now != next {
                self.plain.packing.flip(code, start, place.into(), now ^ next);
            }
        }
        Ok(())
    }
}

impl Semantics for Symmetric<'_> {
    type Label = TransitionId;

    fn firing(&self, label: &TransitionId) -> Firing {
        self.stands_for[*label].into()
    }

    fn restart(&mut self) {
        self.stands_for = self.stands_for.indices().collect();
        self.plain.restart();
    }

    fn fire(&mut self, &transition: &TransitionId) -> Result<(), Stop> {
        self.lower_successor(transition, true)?;
        let mut code = Vec::new();
        self.encode_lowered(&mut code)?;
        self.plain.decode(&code);
        Ok(())
    }

    fn encode_successor(&mut self, &transition: &TransitionId, code: &mut Vec<Word>) -> Result<(), Stop> {
        self.lower_successor(transition, false)?;
        self.encode_lowered(code)
    }

    fn keeps_nodes_apart(&self) -> bool {
        false
    }

    delegate::delegate! {
        to self.plain {
            fn transition(&self, label: &TransitionId) -> TransitionId;
            fn enabled(&mut self, labels: &mut Vec<TransitionId>) -> Result<(), Stop>;
            fn random_enabled(&mut self, random: &mut fastrand::Rng) -> Result<Option<TransitionId>, Stop>;
            fn is_enabled(&mut self, label: &TransitionId) -> Result<bool, Stop>;
            fn enabled_label(&mut self, transition: TransitionId, random: &mut fastrand::Rng) -> Result<Option<TransitionId>, Stop>;
            fn fire_tentatively(&mut self, label: &TransitionId, most: u64, undo: &mut crate::Undo) -> Result<u64, Stop>;
            fn take_back(&mut self, undo: &crate::Undo);
            fn tokens(&self, place: petrace_model::PlaceId) -> Tokens;
            fn watch(&mut self, condition: &Condition) -> ConditionId;
            fn watch_sum(&mut self, sum: &Sum) -> CounterId;
            fn unwatch_all(&mut self);
            fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop>;
            fn value(&mut self, sum: CounterId) -> i128;
            fn distance(&mut self, condition: ConditionId) -> Result<u64, Stop>;
            fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop>;
            fn most_tokens_seen(&self) -> Tokens;
            fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop>;
            fn decode(&mut self, code: &[Word]);
            fn bytes(&self) -> usize;
            fn split(&mut self, code: &[Word], parts: &mut Vec<crate::Part>);
            fn join(&mut self, parts: &[crate::Part], code: &mut Vec<Word>);
            fn game(&self) -> Option<&Game<'_>>;
        }
    }
}
