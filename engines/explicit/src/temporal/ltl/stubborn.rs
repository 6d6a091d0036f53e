//! Stubborn sets for LTL, by one of two methods. They are never mixed in one search.
//!
//! **Driven by the automaton** (after Jensen, Srba, Ulrik and Virenfeldt), for any formula. Where the automaton
//! can only take one loop, the set aims at its other edges, and its enabled members cannot spoil the loop's
//! guard. A run that takes another edge later fires a member first, which can be moved to the front: the run
//! takes the same edges as before. If the loop is accepting, a run may stay on it and fire no member, so the
//! set has a key to put before it. Under fairness this is done only outside the accepting components, where it
//! changes no more than a finite part of a run.
//!
//! **Classic** (after Valmari, and Peled), for formulas that cannot tell stuttering, without fairness. The set
//! depends on the marking alone, has a key, and its enabled members change no proposition. A marking is
//! expanded in full if it would lead to one that was reduced before, so that every cycle has a full one.

use fixedbitset::FixedBitSet;
use petrace_contract::{Session, Stop, Technique};
use petrace_model::{Condition, HashMap, TransitionId};
use petrace_toolbox::automaton::{AutomatonState, Edge, Guard, Strength, Valuation};

use super::product::{Pair, Product};
use crate::pt::StubbornSets;
use crate::stubborn::Payoff;
use crate::temporal::graph::{Choice, Cursor, Graph};
use crate::temporal::table::StateTable;
use crate::{ConditionId, Purpose, Semantics, StubbornSet};

/// What the classic method has decided for a marking. Greater numbers lead to its choices.
const UNDECIDED: u32 = 0;
const IN_FULL: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    ByAutomaton,
    Classic,
}

/// What all the searches on one graph share.
#[derive(Default)]
pub struct Workshop {
    sets: Option<StubbornSets>,
    /// Changes whenever the semantics forgets its conditions.
    pub edition: u64,
    members: Vec<TransitionId>,
    /// For a semantics that builds its own.
    own_set: StubbornSet,
}

/// What a set has to be like.
struct Pattern {
    aim: Option<ConditionId>,
    needs_key: bool,
    unspoilt: ConditionId,
    /// The transitions of a P/T net that could spoil it.
    harmful: Option<FixedBitSet>,
}

/// The stubborn sets of one search.
pub struct Reduction {
    method: Method,
    payoff: Payoff,
    /// For each loop of the automaton, by its state and position; for the classic method there is just one.
    patterns: HashMap<Option<(AutomatonState, usize)>, Pattern>,
    edition: u64,
    decisions: StateTable<u32>,
    /// For each reduced marking, how many choices it has, and then those.
    decided_choices: Vec<u32>,
    /// Of the edges at all the pairs entered.
    enabled: u64,
    kept: u64,
}

impl Reduction {
    pub fn new(method: Method) -> Self {
        let (payoff, patterns, edition, decisions, enabled, kept) = Default::default();
        let decided_choices = vec![0; IN_FULL as usize + 1];
        Self { method, payoff, patterns, edition, decisions, decided_choices, enabled, kept }
    }

    pub fn bytes(&self) -> usize {
        self.decisions.bytes() + size_of_val(&self.decided_choices[..])
    }

    /// The percentage of edges that it has not pruned.
    pub fn percent_kept(&self) -> u64 {
        (100 * self.kept).checked_div(self.enabled).unwrap_or(100)
    }

    /// Follows enough of the pair's edges, appends their choices and counts those; `None` if all are needed.
    pub fn choose<S: Semantics>(
        &mut self,
        (pair, valuation, cursor): (Pair, Valuation, &Cursor),
        choices: &mut Vec<Choice>,
        (product, workshop): (&Product, &mut Workshop),
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<u32>, Stop> {
        let (start, degree) = (choices.len(), graph.targets(pair.marking).len());
        let decision = self.decisions.get(pair.marking);
        let is_reduced = match self.method {
            _ if degree < 2 && self.method == Method::Classic => false,
            Method::ByAutomaton => match only_loop(pair, valuation, product) {
                Some(edge) if degree > 0 => self.try_a_set(
                    Some((pair.state, edge)),
                    cursor,
                    choices,
                    (product, workshop),
                    graph,
                    session,
                )?,
                _ => false,
            },
            Method::Classic if decision == UNDECIDED => {
                let is_smaller =
                    self.try_a_set(None, cursor, choices, (product, workshop), graph, session)?;
                let targets =
                    choices[start..].iter().map(|choice| graph.targets(pair.marking)[choice.index()]);
                let may_close_a_cycle =
                    |target| target == pair.marking || self.decisions.get(target) > IN_FULL;
                let is_safe = is_smaller
                    && (session.knowledge().terminates || !targets.into_iter().any(may_close_a_cycle));
                self.decide(pair, is_safe.then(|| &choices[start..]))?;
                is_safe
            }
            Method::Classic if decision == IN_FULL => false,
            Method::Classic => {
                let (&count, rest) = (
                    &self.decided_choices[decision as usize],
                    &self.decided_choices[decision as usize + 1..],
                );
                choices.extend(rest[..count as usize].iter().map(|&choice| Choice::from_raw(choice)));
                true
            }
        };
        let count = if is_reduced { choices.len() - start } else { degree };
        self.enabled += degree as u64;
        self.kept += count as u64;
        if !is_reduced {
            choices.truncate(start);
        }
        Ok(is_reduced.then_some(count as u32))
    }

    fn decide(&mut self, pair: Pair, choices: Option<&[Choice]>) -> Result<(), Stop> {
        let mut decision = IN_FULL;
        if let Some(choices) = choices {
            decision = self.decided_choices.len().try_into().map_err(|_| Stop::OutOfMemory)?;
            self.decided_choices.push(choices.len() as u32);
            self.decided_choices.extend(choices.iter().map(|choice| choice.raw()));
        }
        self.decisions.set(pair.marking, decision);
        Ok(())
    }

    /// Follows the edges of a stubborn set, if it is time for one and it leaves some edge out.
    fn try_a_set<S: Semantics>(
        &mut self,
        edge: Option<(AutomatonState, usize)>,
        cursor: &Cursor,
        choices: &mut Vec<Choice>,
        (product, workshop): (&Product, &mut Workshop),
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        // Remembered edges are cheaper to follow than any set is to build.
        if graph.is_complete() || self.payoff.rests() {
            return Ok(false);
        }
        let Workshop { sets, edition, members, own_set } = workshop;
        if std::mem::replace(&mut self.edition, *edition) != *edition {
            self.patterns.clear();
        }
        let &mut Pattern { aim, needs_key, unspoilt, ref mut harmful } =
            self.patterns.entry(edge).or_insert_with(|| watch(edge, product, graph.semantics()));
        let semantics = graph.visit(cursor.state);
        let (enabled, kept, work) = if let Some(game) = semantics.game() {
            let sets = sets
                .get_or_insert_with(|| StubbornSets::new(game, session.knowledge(), session.settings.seed));
            let harmful = harmful.get_or_insert_with(|| sets.spoilers(game, unspoilt, *edition));
            members.clear();
            members.extend(sets.harmless_members(game, aim, needs_key, harmful, *edition));
            (game.enabled().len(), members.len(), sets.take_work())
        } else {
            semantics.stubborn_set(Purpose::Runs { aim, needs_key, unspoilt }, own_set)?;
            (own_set.enabled, own_set.members.len(), own_set.work)
        };
        self.payoff.work += work;
        self.payoff.note(enabled as u64, kept as u64);
        session.work(work)?;
        if kept == enabled {
            return Ok(false);
        }
        session.note_technique(Technique::StubbornSets);
        if graph.game().is_some() {
            members.sort_unstable();
            graph.follow_only(cursor, members, choices, session)?;
        } else {
            choices.extend(own_set.members.iter().copied().map(Choice::new));
            graph.follow_choices(cursor, &choices[choices.len() - kept..], session)?;
        }
        Ok(true)
    }
}

/// The position of the only edge that the automaton can take, if that is a loop where sets may be used.
fn only_loop(pair: Pair, valuation: Valuation, product: &Product) -> Option<usize> {
    let state = &product.automaton.states[pair.state];
    let mut possible = state.edges.iter().enumerate().filter(|(_, edge)| edge.guard.holds(valuation));
    let (position, edge) = possible.next().filter(|_| possible.next().is_none())?;
    let keeps_fairness = product.fairness.is_empty() || state.strength == Strength::Rejecting;
    (edge.target == pair.state && keeps_fairness).then_some(position)
}

/// The pattern for a loop of the automaton, or else for the classic method.
fn watch<S: Semantics>(
    edge: Option<(AutomatonState, usize)>,
    product: &Product,
    semantics: &mut S,
) -> Pattern {
    let automaton = &product.automaton;
    let Some((state, position)) = edge else {
        // This tautology stands for "any proposition changes", so no constant may be left to fold it away.
        let folded = automaton
            .propositions
            .iter()
            .flat_map(|each| each.try_map_atoms(&mut |atom| Ok::<_, ()>(atom.clone())));
        let changing = folded.filter(|each| !matches!(each, Condition::Constant(_)));
        let either_way = changing.flat_map(|each| [each.clone(), !each]);
        let unspoilt = semantics.watch(&Condition::Or(either_way.collect()));
        return Pattern { aim: None, needs_key: true, unspoilt, harmful: None };
    };
    let edges = &automaton.states[state].edges;
    let mut watch_any = |is_meant: &dyn Fn(usize, &Edge) -> bool| {
        let meant = edges.iter().enumerate().filter(|&(at, edge)| is_meant(at, edge));
        let guard: Guard = meant.flat_map(|(_, edge)| edge.guard.cubes()).copied().collect();
        semantics.watch(&automaton.condition(&guard))
    };
    let aim = watch_any(&|at, _| at != position);
    // To be accepted early is as good as to stay on the loop.
    let unspoilt = watch_any(&|at, edge| at == position || product.is_final(edge));
    Pattern {
        aim: Some(aim),
        needs_key: edges[position].marks == automaton.all_marks,
        unspoilt,
        harmful: None,
    }
}
