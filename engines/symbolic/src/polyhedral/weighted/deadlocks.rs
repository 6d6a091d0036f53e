//! The dead markings: the weighted paths on which no original transition's guard holds.
//!
//! The original places are lined up, tree after tree. The ways to mark a stretch of them are sorted into *cases*
//! by the transitions that test the stretch and find nothing amiss. Neighbouring stretches are joined, and a case
//! is dropped as soon as a transition has passed all its tests.

use std::ops::Range;

use itertools::{EitherOrBoth, Itertools};
use num_bigint::BigUint;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, PlaceId, Tokens, Window};

use super::flow_graph::PoolId;
use super::series::Series;
use super::{Weighted, add_product, check_room};

/// Transitions, in order, that no test so far has ruled out.
type Hopefuls = Vec<u32>;
type Stretch = Range<u32>;
type Cases<Ways> = HashMap<Hopefuls, Ways>;

struct Line<'a> {
    census: &'a Weighted,
    /// By place, the transitions that test it, in order.
    tests: HashMap<PlaceId, Vec<(u32, Window)>>,
    /// By transition, the positions that it tests, in order.
    positions: Vec<Vec<u32>>,
    /// The position of the next place to be counted.
    next: u32,
}

pub fn count(census: &Weighted, session: &mut Session) -> Result<BigUint, Stop> {
    if census.guards.iter().any(Vec::is_empty) {
        return Ok(BigUint::ZERO);
    }
    let mut line = Line::new(census);
    let mut ways: Cases<HashMap<u32, BigUint>> = Cases::default();
    ways.entry(Hopefuls::new()).or_default().insert(0, BigUint::from(1u8));
    for (level, layer) in census.layers.iter().enumerate() {
        let above = 0..line.next;
        let by_value = line.cases_by_value(level, session)?;
        let mut below = Vec::<HashMap<u32, BigUint>>::new();
        let (mut numbers, mut entries) = (Cases::<usize>::default(), 0);
        for (hopefuls, nodes) in &ways {
            let mut outcomes: HashMap<u32, Vec<(usize, &BigUint)>> = HashMap::default();
            for (&node, count) in nodes {
                for &(value, child) in &layer.nodes[node as usize] {
                    let mut effort = 1;
                    let outcomes = outcomes.entry(value).or_insert_with(|| {
                        let joined = by_value[value as usize].iter().filter_map(|(own, weight)| {
                            effort += hopefuls.len() + own.len();
                            let joined = line.join((hopefuls, &above), (own, &(above.end..line.next)))?;
                            let number = *numbers.entry(joined).or_insert_with_key(|joined| {
                                entries += 1 + joined.len() / 16;
                                below.push(HashMap::default());
                                below.len() - 1
                            });
                            Some((number, weight))
                        });
                        joined.collect()
                    });
                    for &(number, weight) in &*outcomes {
                        let sum = below[number].entry(child).or_insert_with(|| {
                            entries += 1;
                            BigUint::ZERO
                        });
                        add_product(sum, count, weight);
                    }
                    session.work((effort + outcomes.len()) as u64)?;
                }
                check_room(2 * entries, count, session)?;
            }
        }
        ways = numbers.into_iter().map(|(case, number)| (case, std::mem::take(&mut below[number]))).collect();
    }
    Ok(ways.into_values().flat_map(HashMap::into_values).sum())
}

impl<'a> Line<'a> {
    fn new(census: &'a Weighted) -> Self {
        let mut tests = HashMap::<_, Vec<_>>::default();
        for (transition, guard) in (0..).zip(&census.guards) {
            guard
                .iter()
                .for_each(|&(place, window)| tests.entry(place).or_default().push((transition, window)));
        }
        let mut line = Self { census, tests, positions: vec![Vec::new(); census.guards.len()], next: 0 };
        for &place in census.layers.iter().flat_map(|layer| &layer.places) {
            line.line_up(census.graph.roots[place]);
        }
        Self { next: 0, ..line }
    }

    /// In the order in which [`Self::cases_of_pool`] visits the places.
    fn line_up(&mut self, pool: PoolId) {
        let pool = &self.census.graph.pools[pool];
        for place in &pool.places {
            for &(transition, _) in place.and_then(|place| self.tests.get(&place)).into_iter().flatten() {
                self.positions[transition as usize].push(self.next);
            }
            self.next += 1;
        }
        pool.twins.iter().flat_map(|twin| [twin.first, twin.second]).for_each(|pool| self.line_up(pool));
    }

    fn tests_of(&self, place: Option<PlaceId>) -> &[(u32, Window)] {
        place.and_then(|place| self.tests.get(&place)).map_or(&[], Vec::as_slice)
    }

    /// The case of the next place when it holds so many tokens; `None` if that alone enables a transition.
    fn case_at(&self, place: Option<PlaceId>, tokens: Tokens) -> Option<Hopefuls> {
        let passed = self.tests_of(place).iter().filter(|test| test.1.contains(tokens)).map(|test| test.0);
        passed.map(|each| (self.positions[each as usize].len() > 1).then_some(each)).collect()
    }

    /// The case of two stretches, the first just before the second; `None` if it enables a transition.
    fn join(&self, first: (&Hopefuls, &Stretch), second: (&Hopefuls, &Stretch)) -> Option<Hopefuls> {
        let avoids = |transition: u32, stretch: &Stretch| {
            let positions = &self.positions[transition as usize];
            positions
                .get(positions.partition_point(|&at| at < stretch.start))
                .is_none_or(|&at| at >= stretch.end)
        };
        let hopefuls = first.0.iter().merge_join_by(second.0, Ord::cmp).filter_map(|pair| match pair {
            EitherOrBoth::Both(&each, _) => Some(each),
            EitherOrBoth::Left(&each) => avoids(each, second.1).then_some(each),
            EitherOrBoth::Right(&each) => avoids(each, first.1).then_some(each),
        });
        let has_more_tests =
            |&each: &u32| !avoids(each, &(0..first.1.start)) || !avoids(each, &(second.1.end..u32::MAX));
        hopefuls.map(|each| Some(each).filter(has_more_tests)).collect()
    }

    fn cases_by_value(&mut self, level: usize, session: &mut Session) -> Result<Vec<Cases<BigUint>>, Stop> {
        let (graph, layer, start) = (&self.census.graph, &self.census.layers[level], self.next);
        let mut by_value =
            vec![Cases::from_iter([(Hopefuls::new(), BigUint::from(1u8))]); layer.values.len()];
        for (slot, &place) in layer.places.iter().enumerate() {
            let (root, middle) = (graph.roots[place], self.next);
            let single = graph.pools[root].only_place();
            let of_pool =
                if single.is_some() { Cases::default() } else { self.cases_of_pool(root, session)? };
            self.next += u32::from(single.is_some());
            for (cases, tokens) in by_value.iter_mut().zip(&layer.values) {
                let alone = single.and_then(|_| self.case_at(single, tokens[slot]));
                let own = of_pool.iter().map(|(case, ways)| (case, ways.at(tokens[slot])));
                let own = own.chain(alone.iter().map(|case| (case, BigUint::from(1u8))));
                let mut joined = Cases::<BigUint>::default();
                for (case, ways) in own.filter(|each| each.1 != BigUint::ZERO) {
                    for (earlier, count) in &*cases {
                        session.work((1 + earlier.len() + case.len()) as u64)?;
                        check_room(joined.len() * layer.values.len(), count, session)?;
                        if let Some(case) =
                            self.join((earlier, &(start..middle)), (case, &(middle..self.next)))
                        {
                            add_product(joined.entry(case).or_default(), count, &ways);
                        }
                    }
                }
                *cases = joined;
            }
        }
        Ok(by_value)
    }

    fn cases_of_pool(&mut self, pool: PoolId, session: &mut Session) -> Result<Cases<Series>, Stop> {
        let (pool, start) = (&self.census.graph.pools[pool], self.next);
        let mut whole = None;
        for part in 0..pool.places.len() + pool.twins.len() {
            let middle = self.next;
            let cases = if let Some(&place) = pool.places.get(part) {
                self.cases_of_place(place, pool.limit)?
            } else {
                let twin = pool.twins[part - pool.places.len()];
                let first = (self.cases_of_pool(twin.first, session)?, middle..self.next);
                let second = self.cases_of_pool(twin.second, session)?;
                self.pair(first, &second, session, |one, other, _| one.times(other, twin.surplus))?
            };
            whole = Some(match whole {
                Some(earlier) => self.pair((earlier, start..middle), &cases, session, Series::convolved)?,
                None => cases,
            });
        }
        Ok(whole.unwrap_or_default())
    }

    /// A place in a tree is not rigid, so its windows are open above.
    fn cases_of_place(&mut self, place: Option<PlaceId>, limit: Tokens) -> Result<Cases<Series>, Stop> {
        let thresholds = self.tests_of(place).iter().map(|test| test.1.least).chain([0]);
        let thresholds = thresholds.sorted_unstable().dedup().collect_vec();
        let mut cases = Cases::default();
        for (position, &least) in thresholds.iter().enumerate() {
            let most = thresholds.get(position + 1).map_or(Tokens::MAX, |next| next - 1);
            if let Some(case) = self.case_at(place, least) {
                cases.insert(case, Series::of_window(Window { least, most }, limit)?);
            }
        }
        self.next += 1;
        Ok(cases)
    }

    /// Joins the cases of a stretch with those of all the places counted since.
    fn pair(
        &self,
        (first, stretch): (Cases<Series>, Stretch),
        second: &Cases<Series>,
        session: &mut Session,
        combine: impl Fn(&Series, &Series, &mut Session) -> Result<Series, Stop>,
    ) -> Result<Cases<Series>, Stop> {
        let mut joined = Cases::<Series>::default();
        for (one, other) in first.iter().cartesian_product(second) {
            session.work((1 + one.0.len() + other.0.len()) as u64)?;
            check_room(joined.len() * 16, &BigUint::ZERO, session)?;
            let Some(case) = self.join((one.0, &stretch), (other.0, &(stretch.end..self.next))) else {
                continue;
            };
            let ways = combine(one.1, other.1, session)?;
            if !ways.is_zero() {
                let sum = joined.get(&case).map(|known| known.plus(&ways)).transpose()?;
                joined.insert(case, sum.unwrap_or(ways));
            }
        }
        Ok(joined)
    }
}
