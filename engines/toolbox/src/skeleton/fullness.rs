//! Fullness (Wallner and Wolf): when a transition of the skeleton being enabled means that a coloured one is.
//!
//! A group of coloured transitions is *full* for a variant if, whatever the colours of the tokens that the
//! variant takes, they enable some member. Constant places are known to hold their initial colours.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{
    Bag, ColouredMarking, ColouredNet, Condition, HashMap, HashSet, Multiset, PlaceId, Term, TokenGame,
    Tokens, TransitionId, Value, VariableId,
};

use super::Skeleton;

/// The most colourings to try for one variant, and the most colours to list for a constant place.
const MOST_COLOURINGS: u128 = 1 << 14;
/// The most colourings to try in all.
const BUDGET: u64 = 1 << 18;

pub struct Fullness<'a> {
    net: &'a ColouredNet,
    pub skeleton: &'a Skeleton,
    /// Empty but for the constant places whose colours are known.
    known: ColouredMarking,
    full_variants: HashMap<Vec<TransitionId>, Vec<TransitionId>>,
    tried: u64,
}

impl<'a> Fullness<'a> {
    pub fn new(net: &'a ColouredNet, skeleton: &'a Skeleton) -> Self {
        let known = net.places.iter().zip(net.constant_places()).map(|(place, is_constant)| {
            let is_known = is_constant && net.most_colours(&place.initial) <= MOST_COLOURINGS;
            is_known.then(|| net.closed_bag(&place.initial).ok()).flatten().unwrap_or_default()
        });
        Self { net, skeleton, known: known.collect(), full_variants: HashMap::default(), tried: 0 }
    }

    /// Whether each firing of the skeleton is one of the coloured net too, so that the two are bisimilar.
    pub fn is_total(&mut self, session: &mut Session) -> Result<bool, Stop> {
        for transition in self.net.transition_ids() {
            let variants = self.skeleton.variants(&[transition]);
            if variants.len() > 1 || self.full_variants(&[transition], session)? != variants {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Holds in the skeleton wherever the coloured net is in a deadlock. It is [`Condition::Deadlock`] itself
    /// if the skeleton preserves deadlocks.
    pub(super) fn possible_deadlock(&mut self, session: &mut Session) -> Result<Condition, Stop> {
        let full = self.full_variants(&self.net.transition_ids().collect_vec(), session)?;
        let transitions = &self.skeleton.net.transitions;
        let needs_no_more = |one: TransitionId, other: TransitionId| {
            self.needs(one)
                .all(|(place, need)| transitions[other].connection(place).is_some_and(|arc| arc.take >= need))
        };
        let preserved =
            transitions.indices().all(|variant| full.iter().any(|&each| needs_no_more(each, variant)));
        Ok(if preserved { Condition::Deadlock } else { !Condition::fireable(full) })
    }

    /// The group's variants for which it is known to be full.
    pub(super) fn full_variants(
        &mut self,
        group: &[TransitionId],
        session: &mut Session,
    ) -> Result<Vec<TransitionId>, Stop> {
        if let Some(full) = self.full_variants.get(group) {
            return Ok(full.clone());
        }
        let mut full = Vec::new();
        for &transition in group {
            for variant in self.skeleton.variants(&[transition]) {
                if self.takes_anything(transition)
                    || self.every_colouring_enables(variant, transition, group, session)?
                {
                    full.push(variant);
                }
            }
        }
        self.full_variants.insert(group.to_vec(), full.clone());
        Ok(full)
    }

    fn needs(&self, variant: TransitionId) -> impl Iterator<Item = (PlaceId, Tokens)> + use<'a> {
        let arcs = self.skeleton.net.transitions[variant].connections().iter();
        arcs.filter(|arc| arc.take > 0).map(|arc| (arc.place, arc.take))
    }

    /// Whether it has no guard, and each of its input tokens has variables of its own.
    fn takes_anything(&self, transition: TransitionId) -> bool {
        let transition = &self.net.transitions[transition];
        let mut used = HashSet::default();
        transition.guard.conjuncts().is_empty()
            && transition.flows().iter().all(|flow| {
                let has_one_colour = self.net.sort_size(&self.net.places[flow.place].sort) == 1;
                flow.take.summands().into_iter().all(|summand| match summand {
                    (_, Multiset::One(_)) if has_one_colour => true,
                    (1, Multiset::One(pattern)) => matches_anything(pattern, &mut used),
                    _ => false,
                })
            })
    }

    /// False also if there are too many to try. The `likeliest` member of the group is tried first.
    fn every_colouring_enables(
        &mut self,
        variant: TransitionId,
        likeliest: TransitionId,
        group: &[TransitionId],
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let net = self.net;
        let needs = self.needs(variant).filter(|&(place, _)| self.known[place].total() == 0).collect_vec();
        let colourings = needs.iter().map(|&(place, need)| {
            net.sort_size(&net.places[place].sort).saturating_pow(need.try_into().unwrap_or(u32::MAX))
        });
        if colourings.fold(1, u128::saturating_mul) > MOST_COLOURINGS {
            return Ok(false);
        }
        let choices =
            needs.iter().map(|&(place, need)| bags(net.colours(&net.places[place].sort).collect(), need));
        let choices: Vec<Vec<Bag>> = choices.collect();
        let mut marking = self.known.clone();
        for choice in choices.iter().map(|bags| bags.iter()).multi_cartesian_product() {
            session.work(group.len() as u64)?;
            self.tried += 1;
            needs.iter().zip(choice).for_each(|(&(place, _), bag)| marking[place].clone_from(bag));
            let mut members = std::iter::once(&likeliest).chain(group);
            if self.tried > BUDGET || !members.any(|&member| net.is_enabled(&marking, member)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Every bag of this many tokens.
fn bags(colours: Vec<Value>, tokens: Tokens) -> Vec<Bag> {
    let (draws, each) = if colours.len() == 1 { (1, tokens) } else { (tokens as usize, 1) };
    let drawn = colours.into_iter().map(|colour| (colour, each)).combinations_with_replacement(draws);
    // Their total is a number of tokens, so it cannot overflow.
    drawn.filter_map(|tokens| Bag::new(tokens).ok()).collect()
}

fn matches_anything(pattern: &Term, used: &mut HashSet<VariableId>) -> bool {
    match pattern {
        Term::Variable(variable) => used.insert(*variable),
        Term::Tuple(patterns) => patterns.iter().all(|each| matches_anything(each, used)),
        Term::Successor(_, inner) | Term::Predecessor(_, inner) => matches_anything(inner, used),
        _ => false,
    }
}
