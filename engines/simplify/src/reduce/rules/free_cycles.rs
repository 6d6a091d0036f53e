//! Fuses hidden places among which single tokens can move freely, in every direction.
//!
//! Markings that differ only in how the tokens are spread over those places reach each other unseen, so they
//! are equivalent, in CTL as in LTL without `next`. The moves become loops on the fused place, which keeps
//! deadlocks and lingering.
//!
//! In a lifted run the tokens wait in one of the places, the root: each firing fetches what it needs from
//! there, and sends back what it leaves.

use std::collections::{BTreeMap, VecDeque};

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{Recipe, RecipeId, Session, Stop};
use petrace_model::{Connection, PlaceId, Tokens, TransitionId};
use petrace_toolbox::automaton::strongly_connected_components;

use super::Class::*;
use super::{Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::arcs::{only_puts, only_takes, plain_arc};

pub const RULE: Rule = Rule {
    name: "free cycles",
    preserves: &[
        Reachability,
        Bound,
        Deadlock,
        OneSafe,
        StableMarking,
        QuasiLive,
        Live,
        Reversible,
        Bounded,
        Ltl,
        Ctl,
    ],
    lifting: Lifting::ByRecipes,
    effort: Effort::Low,
    scope: Scope::Net(apply),
};

/// For each place, its neighbours by a free move, each with the recipe of that move.
type Moves = IndexVec<PlaceId, Vec<(PlaceId, RecipeId)>>;

/// How a place is tied to the root of its cycle.
#[derive(Clone, Copy)]
struct Tie {
    root: PlaceId,
    /// Moves a token from the root to here.
    fetch: RecipeId,
    /// Moves a token from here to the root.
    send_back: RecipeId,
}

fn apply(net: &mut WorkingNet, _: &mut Session) -> Result<usize, Stop> {
    let (mut forwards, mut backwards): (Moves, Moves) =
        (net.for_places(Vec::new()), net.for_places(Vec::new()));
    for transition in net.transition_ids() {
        if let Some((from, to)) = free_move(net, transition) {
            forwards[from].push((to, net.recipe(transition)));
            backwards[to].push((from, net.recipe(transition)));
        }
    }
    let successors = |place: usize| forwards.raw[place].iter().map(|next| next.0.index());
    let components = strongly_connected_components(forwards.len(), 0..forwards.len(), successors);
    for moves in [&mut forwards, &mut backwards] {
        for (place, moves) in moves.iter_mut_enumerated() {
            moves.retain(|next| components[next.0.index()] == components[place.index()]);
        }
    }

    let mut ties = net.for_places(None);
    for root in forwards.indices() {
        if ties[root].is_none() && !forwards[root].is_empty() {
            let fetch = routes(net, root, &forwards, |so_far, step| [so_far, step]);
            let send_back = routes(net, root, &backwards, |so_far, step| [step, so_far]);
            for ((place, fetch), send_back) in fetch.into_iter().zip(send_back.into_values()) {
                ties[place] = Some(Tie { root, fetch, send_back });
            }
        }
    }
    ties.iter_mut_enumerated().for_each(|(place, tie)| _ = tie.take_if(|tie| tie.root == place));
    Ok(fuse(net, &ties).unwrap_or(0))
}

fn free_move(net: &WorkingNet, transition: TransitionId) -> Option<(PlaceId, PlaceId)> {
    let (one, other) = net.arcs(transition).collect_tuple()?;
    let (from, to) = if one.take > 0 { (one, other) } else { (other, one) };
    let is_single = only_takes(from) == Some(1) && only_puts(to) == Some(1);
    (is_single && net.is_hidden(from.place) && net.is_hidden(to.place)).then_some((from.place, to.place))
}

/// A shortest route between the root and each place of its cycle. `extend` puts its parts in order.
fn routes(
    net: &mut WorkingNet,
    root: PlaceId,
    moves: &Moves,
    extend: fn(RecipeId, RecipeId) -> [RecipeId; 2],
) -> BTreeMap<PlaceId, RecipeId> {
    let stay = net.recipes.push(Recipe::Parts(Vec::new()));
    let mut routes = BTreeMap::from([(root, stay)]);
    let mut pending = VecDeque::from([(root, stay)]);
    while let Some((place, so_far)) = pending.pop_front() {
        for &(next, step) in &moves[place] {
            routes.entry(next).or_insert_with(|| {
                let route =
                    net.recipes.push(Recipe::Parts(extend(so_far, step).map(|part| (part, 1)).into()));
                pending.push_back((next, route));
                route
            });
        }
    }
    routes
}

/// Fuses each tied place with its root, and returns their number; or changes nothing, on overflow.
fn fuse(net: &mut WorkingNet, ties: &IndexVec<PlaceId, Option<Tie>>) -> Option<usize> {
    let tied: Vec<(PlaceId, Tie)> =
        ties.iter_enumerated().filter_map(|(place, tie)| Some((place, (*tie)?))).collect();
    let touched = tied.iter().flat_map(|tied| net.links(tied.0)).map(|link| link.0);
    let touched = touched.sorted_unstable().dedup().collect_vec();
    let redirected = touched.iter().map(|&each| redirect(net, each, ties)).collect::<Option<_>>()?;
    net.place_ids().map(|place| net.initial(place)).try_fold(0, Tokens::checked_add)?;

    net.replace_transitions(touched, redirected);
    for &(place, tie) in &tied {
        net.prefix.push((tie.send_back, net.initial(place)));
        net.frame.places[tie.root].initial += net.initial(place);
        net.remove_place(place);
    }
    Some(tied.len())
}

fn redirect(
    net: &WorkingNet,
    transition: TransitionId,
    ties: &IndexVec<PlaceId, Option<Tie>>,
) -> Option<(Vec<Connection>, Recipe)> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    let mut arcs = BTreeMap::<PlaceId, Connection>::new();
    for arc in net.arcs(transition) {
        let tie = ties[arc.place];
        if let Some(tie) = tie {
            before.push((tie.fetch, arc.need()));
            after.push((tie.send_back, arc.after(arc.need())?));
        }
        let place = tie.map_or(arc.place, |tie| tie.root);
        let fused = match arcs.get(&place) {
            Some(other) => plain_arc(
                place,
                i128::from(arc.need()) + i128::from(other.need()),
                arc.effect() + other.effect(),
            )?,
            None => Connection { place, ..*arc },
        };
        arcs.insert(place, fused);
    }
    Some((
        arcs.into_values().collect(),
        Recipe::Parts([before, vec![(net.recipe(transition), 1)], after].concat()),
    ))
}
