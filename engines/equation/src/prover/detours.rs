//! Steering away from a solution that does not fire, as Sara does (Wimmel and Wolf).
//!
//! An *increment* asks for more firings of the transitions that can lend tokens to the places where the run
//! got stuck. A *jump* asks for fewer firings of a transition, and so for another minimal solution. Both are
//! guesses: they help to find a run, and prove nothing when they fail.

use std::collections::BTreeMap;

use index_vec::index_vec;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, TransitionId};
use petrace_toolbox::linear::{Literal, StateEquation};

use super::ordering::{Counts, Stuck};
use super::{Prover, Reach, Refined, Run};
use crate::traps_and_siphons::Closure;

const MOST_DETOURS: usize = 24;

impl Prover<'_> {
    /// Follows a chain of increments until it leads nowhere, then starts another with a jump.
    pub(super) fn take_detours(
        &mut self,
        goal: &Condition,
        literal: Literal,
        first: &(Counts, Stuck),
        deadline: u64,
        session: &mut Session,
    ) -> Result<Option<Run>, Stop> {
        let (mut guided, mut latest) = (literal, None);
        for detour in 0..MOST_DETOURS {
            let (counts, stuck) = latest.as_ref().unwrap_or(first);
            let wants_increment = detour == 0 || self.random.u8(..4) > if latest.is_some() { 0 } else { 1 };
            let (equation, random) = (&mut self.equation, &mut self.random);
            let increment =
                wants_increment.then(|| increment(equation, &self.lemmas.siphons, counts, stuck, random));
            let Some(guess) = increment.flatten().or_else(|| jump(equation, counts, stuck, random)) else {
                break;
            };
            guided = equation.solver.all(vec![guided, guess]);
            session.work(self.size / 4)?;
            match self.refine(goal, guided, deadline, session)? {
                Refined::Settled(Reach::By(run)) => return Ok(Some(run)),
                Refined::Settled(Reach::Never) => (guided, latest) = (literal, None),
                Refined::Settled(_) => break,
                Refined::Stuck(counts, stuck) => latest = Some((counts, stuck)),
            }
        }
        Ok(None)
    }
}

fn increment(
    equation: &mut StateEquation,
    siphons: &Closure,
    counts: &Counts,
    Stuck { marking, remaining }: &Stuck,
    random: &mut fastrand::Rng,
) -> Option<Literal> {
    let waits = |transition: TransitionId| remaining[transition] > 0;
    let largest = siphons.largest(index_vec![true; marking.len()], marking, waits);
    let is_lacking = |place| siphons.vouchers_for(place, marking[place]).any(|each| waits(each.0));
    let lacking: Vec<_> = largest.indices().filter(|&place| largest[place] && is_lacking(place)).collect();
    // The place added last is upstream of the others: tokens there get the rest going.
    let upstream = *siphons.grow(random.choice(lacking)?, &largest, marking, waits).last()?;
    let places = siphons.grow(upstream, &largest, marking, waits);

    let mut lenders = BTreeMap::<TransitionId, i64>::new();
    let mut shortfall = u64::MAX;
    for &place in &places {
        for &lender in
            siphons.threats_to(place).iter().filter(|&&each| !waits(each) && !equation.is_dead(each))
        {
            let effect = equation.net.transitions[lender].connection(place)?.effect();
            let lent = lenders.entry(lender).or_default();
            *lent = lent.checked_add(effect.try_into().ok()?)?;
        }
        let needs = siphons.vouchers_for(place, marking[place]).filter(|each| waits(each.0));
        shortfall = needs.map(|each| each.1 - marking[place]).fold(shortfall, u64::min);
    }
    let mut lent = lenders.iter().map(|(&lender, &tokens)| i128::from(tokens) * i128::from(counts[lender]));
    let least = lent.try_fold(i128::from(shortfall), i128::checked_add)?;
    let terms = lenders.into_iter().map(|(lender, tokens)| (equation.firings[lender], tokens)).collect();
    Some(equation.solver.sum_at_least(terms, least).into())
}

fn jump(
    equation: &mut StateEquation,
    counts: &Counts,
    stuck: &Stuck,
    random: &mut fastrand::Rng,
) -> Option<Literal> {
    let pool = if random.bool() { &stuck.remaining } else { counts };
    let transition = random.choice(pool.indices().filter(|&each| pool[each] > 0).collect::<Vec<_>>())?;
    let most = counts[transition] - stuck.remaining[transition].max(1);
    Some(equation.solver.at_most(equation.firings[transition], most.into()).into())
}
