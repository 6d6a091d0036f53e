//! Tours: several runs that together touch every group of a global property.

use crate::{Claim, HashMap, HashSet, PlaceId, Query, Rejection, Step, Sum, TokenGame, Trace, TransitionId};

pub(super) fn shows<G: TokenGame>(
    game: &G,
    query: &Query,
    runs: &[Trace],
) -> Result<Option<Claim>, Rejection> {
    let initial = game.initial_marking();
    for run in runs {
        run.replay(game, &mut initial.clone())?;
    }
    Ok(match query {
        Query::QuasiLive(groups) => {
            let mut fired = HashSet::default();
            runs.iter().for_each(|run| collect_fired(game, run, &mut fired));
            let all_fired = groups.iter().all(|group| group.iter().any(|member| fired.contains(member)));
            all_fired.then(|| Claim::truth(true))
        }
        Query::StableMarking(groups) => changes_every_group(game, groups, runs)?.then(|| Claim::truth(false)),
        _ => None,
    })
}

fn collect_fired(game: &impl TokenGame, run: &Trace, fired: &mut HashSet<TransitionId>) {
    for step in &run.steps {
        match step {
            Step::Fire(firing) => fired.extend(game.fired(firing)),
            Step::Repeat(_, 0) => {}
            Step::Repeat(block, _) => collect_fired(game, block, fired),
        }
    }
}

fn changes_every_group<G: TokenGame>(
    game: &G,
    groups: &[Vec<PlaceId>],
    runs: &[Trace],
) -> Result<bool, Rejection> {
    let sums: Vec<Sum> = groups.iter().map(|group| Sum::of(group.iter().copied())).collect();
    let initial = game.initial_marking();
    let at_first: Vec<i128> = sums.iter().map(|sum| game.value(&initial, sum)).collect();
    let mut groups_of = HashMap::<PlaceId, Vec<usize>>::default();
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&place| groups_of.entry(place).or_default().push(index));
    }

    let mut changed = vec![false; groups.len()];
    for run in runs {
        let mut marking = initial.clone();
        run.follow(&mut |firing| {
            game.fire(&mut marking, firing)?;
            let suspects: Vec<usize> = if game.transfers_tell_all() {
                let transfers = game.transfers(firing)?;
                transfers.iter().filter_map(|each| groups_of.get(&each.place)).flatten().copied().collect()
            } else {
                (0..groups.len()).collect()
            };
            for group in suspects {
                changed[group] = changed[group] || game.value(&marking, &sums[group]) != at_first[group];
            }
            Ok(())
        })?;
    }
    Ok(changed.into_iter().all(|changed| changed))
}
