//! The edges: for each original transition, the weighted paths on which its guard holds.
//!
//! A guard changes the weights in the layers that it tests. One pass from the top serves all transitions, and
//! those with the same tests still to come share their numbers.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use num_bigint::BigUint;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, PlaceId, Tokens, Window};

use super::flow_graph::PoolId;
use super::{Guard, Weighted, add_product, check_room};

/// Of a pool's places only the total demand matters, so a test names the pool. It is sorted by slot.
type Test = Vec<(Slot, PoolId, Window)>;
/// The position of a root among the places of its layer.
type Slot = usize;

index_vec::define_index_type! {
    /// The tests of a guard from some layer down.
    struct Tail = u32;
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Cell {
    level: usize,
    test: Test,
    rest: Option<Tail>,
}

/// The values that pass a test, with their weights.
type Passing = HashMap<u32, BigUint>;

pub fn count(census: &Weighted, session: &mut Session) -> Result<BigUint, Stop> {
    let (cells, heads) = chain_tests(census, session)?;
    let mut starting = vec![Vec::new(); census.layers.len()];
    let mut always_enabled = 0;
    for (head, transitions) in heads {
        match head {
            Some(head) => starting[cells[head].level].push((head, transitions)),
            None => always_enabled = transitions,
        }
    }

    // For each node, the ways to come to it: plainly, with a guard passed, and with a part of one passed.
    let (mut plain, mut passed) = (vec![BigUint::from(1u8)], vec![BigUint::from(always_enabled)]);
    let mut pending: HashMap<(Tail, u32), BigUint> = HashMap::default();
    for (level, layer) in census.layers.iter().enumerate() {
        passed = census.descend(level, &passed, session)?;
        let mut below: HashMap<(Tail, u32), BigUint> = HashMap::default();
        let mut add = |tail: Option<Tail>, child: u32, ways: &BigUint, weight: &BigUint| {
            let sum =
                tail.map_or(&mut passed[child as usize], |tail| below.entry((tail, child)).or_default());
            add_product(sum, ways, weight);
            below.len()
        };

        let mut tested: HashMap<&Test, Passing> = HashMap::default();
        let due = pending.keys().map(|key| key.0).chain(starting[level].iter().map(|each| each.0));
        for cell in due.map(|tail| &cells[tail]).filter(|cell| cell.level == level) {
            if !tested.contains_key(&cell.test) {
                tested.insert(&cell.test, passing(census, level, &cell.test, session)?);
            }
        }
        let mut beginnings = vec![HashMap::<Option<Tail>, BigUint>::default(); layer.values.len()];
        for &(head, transitions) in &starting[level] {
            for (&value, weight) in &tested[&cells[head].test] {
                *beginnings[value as usize].entry(cells[head].rest).or_default() += weight * transitions;
            }
        }

        for (edges, ways) in layer.nodes.iter().zip(&plain) {
            for &(value, child) in edges {
                session.work(1 + beginnings[value as usize].len() as u64)?;
                for (&rest, weight) in &beginnings[value as usize] {
                    check_room(add(rest, child, ways, weight) + pending.len(), ways, session)?;
                }
            }
        }
        for (&(tail, node), ways) in &pending {
            let (cell, edges) = (&cells[tail], &layer.nodes[node as usize]);
            let passing = (cell.level == level).then(|| &tested[&cell.test]);
            session.work(edges.len() as u64)?;
            for &(value, child) in edges {
                let (rest, weight) = match passing {
                    Some(passing) => (cell.rest, passing.get(&value)),
                    None => (Some(tail), census.weights[level].get(value as usize)),
                };
                if let Some(weight) = weight {
                    check_room(add(rest, child, ways, weight) + pending.len(), ways, session)?;
                }
            }
        }
        (plain, pending) = (census.descend(level, &plain, session)?, below);
    }
    Ok(passed.into_iter().sum())
}

type Heads = HashMap<Option<Tail>, u64>;

/// Each guard as a list of tests, with equal tails shared, and how many transitions begin with each.
fn chain_tests(census: &Weighted, session: &mut Session) -> Result<(IndexVec<Tail, Cell>, Heads), Stop> {
    let graph = &census.graph;
    let mut seats: IndexVec<PoolId, (usize, Slot)> = index_vec![(0, 0); graph.pools.len()];
    for (level, layer) in census.layers.iter().enumerate() {
        layer.places.iter().enumerate().for_each(|(slot, &place)| seats[graph.roots[place]] = (level, slot));
    }
    let seated = |&(place, window): &(PlaceId, Window)| {
        let pool = graph.homes[place]?;
        Some((seats[graph.ancestry(pool).last()?], pool, window))
    };
    let tests = |guard: &Guard| {
        let items = guard.iter().filter_map(seated).sorted_by_key(|item| (item.0, item.1, item.2.least));
        items.collect_vec()
    };

    let (mut cells, mut known, mut heads) = (IndexVec::new(), HashMap::default(), Heads::default());
    for guard in &census.guards {
        session.work(1 + guard.len() as u64)?;
        let mut rest = None;
        for items in tests(guard).chunk_by(|one, other| one.0.0 == other.0.0).rev() {
            let test = items.iter().map(|&((_, slot), pool, window)| (slot, pool, window)).collect();
            let cell = Cell { level: items[0].0.0, test, rest };
            rest = Some(*known.entry(cell).or_insert_with_key(|cell| cells.push(cell.clone())));
        }
        *heads.entry(rest).or_default() += 1;
    }
    Ok((cells, heads))
}

fn passing(census: &Weighted, level: usize, test: &Test, session: &mut Session) -> Result<Passing, Stop> {
    let (graph, layer) = (&census.graph, &census.layers[level]);
    let tokens = |value: u32, slot: Slot| -> Tokens { layer.values[value as usize][slot] };
    // A place with an upper limit in its window is rigid, and so it is a root.
    let can_pass = |&value: &u32| {
        test.iter().all(|&(slot, pool, window)| {
            pool != graph.roots[layer.places[slot]] || window.contains(tokens(value, slot))
        })
    };
    session.work((layer.values.len() * test.len()) as u64 / 4)?;
    let values = (0..layer.values.len() as u32).filter(can_pass);
    let mut passing: Passing =
        values.map(|value| (value, census.weights[level][value as usize].clone())).collect();
    for items in test.chunk_by(|one, other| one.0 == other.0) {
        let (slot, root) = (items[0].0, graph.roots[layer.places[items[0].0]]);
        if graph.pools[root].only_place().is_none() {
            let demands = items.iter().map(|&(_, pool, window)| (pool, window.least)).collect_vec();
            let ways = graph.ways_meeting(root, &demands, session)?;
            session.work(passing.len() as u64)?;
            passing.retain(|&value, weight| {
                *weight = &*weight / graph.ways_at(root, tokens(value, slot)) * ways.at(tokens(value, slot));
                *weight != BigUint::ZERO
            });
        }
    }
    Ok(passing)
}
