//! The token flow graph (Amat and Dal Zilio): what each place of the reduced net stands for, as a tree.
//!
//! A *pool* divides its tokens in every way among its original places and its *twins*. A twin is a pair of pools
//! that both hold the tokens that it is given, the second with a surplus.

use index_vec::{IndexVec, index_vec};
use num_bigint::BigUint;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, PlaceId, Tokens};

use super::series::{Series, sum};
use crate::polyhedral::reduction::Equation;

index_vec::define_index_type! {
    pub struct PoolId = u32;
}

#[derive(Clone, Copy)]
pub struct Twin {
    pub first: PoolId,
    pub second: PoolId,
    pub surplus: Tokens,
}

#[derive(Default)]
pub struct Pool {
    /// `None` takes the tokens that have drained away.
    pub places: Vec<Option<PlaceId>>,
    pub twins: Vec<Twin>,
    /// The most tokens that it holds.
    pub limit: Tokens,
    parent: Option<PoolId>,
    /// The ways in which it holds tokens.
    ways: Option<Series>,
}

impl Pool {
    /// Its place, if it has nothing else.
    pub fn only_place(&self) -> Option<PlaceId> {
        self.places.first().copied().flatten().filter(|_| self.places.len() + self.twins.len() == 1)
    }
}

/// For each of some pools, how many tokens its own places must hold between them, each a given number.
pub type Demands = [(PoolId, Tokens)];

pub struct FlowGraph {
    pub pools: IndexVec<PoolId, Pool>,
    /// The root of each place that remains or was isolated.
    pub roots: IndexVec<PlaceId, PoolId>,
    /// Where each original place lies. An implicit one lies nowhere.
    pub homes: IndexVec<PlaceId, Option<PoolId>>,
}

impl FlowGraph {
    pub fn new(places: usize, equations: &[Equation]) -> Self {
        let single = |place| Pool { places: vec![Some(PlaceId::new(place))], ..Pool::default() };
        let mut pools: IndexVec<PoolId, Pool> = (0..places).map(single).collect();
        let mut roots: IndexVec<PlaceId, PoolId> = pools.indices().collect();
        for equation in equations {
            match *equation {
                Equation::Agglomerated { kept, gone } => {
                    let size = |pool: &Pool| pool.places.len() + pool.twins.len();
                    if size(&pools[roots[kept]]) < size(&pools[roots[gone]]) {
                        roots.swap(kept, gone);
                    }
                    let smaller = std::mem::take(&mut pools[roots[gone]]);
                    pools[roots[kept]].places.extend(smaller.places);
                    pools[roots[kept]].twins.extend(smaller.twins);
                }
                Equation::Duplicate { kept, gone, surplus } => {
                    let twin = Twin { first: roots[kept], second: roots[gone], surplus };
                    roots[kept] = pools.push(Pool { twins: vec![twin], ..Pool::default() });
                }
                Equation::Isolated { gone, drains, .. } => {
                    pools[roots[gone]].places.extend(drains.then_some(None))
                }
                Equation::Implicit { gone, .. } => pools[roots[gone]].places.clear(),
            }
        }
        let mut homes = index_vec![None; places];
        for id in pools.indices() {
            pools[id].places.iter().flatten().for_each(|&place| homes[place] = Some(id));
            for Twin { first, second, .. } in pools[id].twins.clone() {
                (pools[first].parent, pools[second].parent) = (Some(id), Some(id));
            }
        }
        Self { pools, roots, homes }
    }

    /// Counts the ways of the pool and of all below it, for up to so many tokens.
    pub fn prepare(&mut self, pool: PoolId, limit: Tokens, session: &mut Session) -> Result<(), Stop> {
        self.pools[pool].limit = limit;
        for Twin { first, second, surplus } in self.pools[pool].twins.clone() {
            self.prepare(first, limit, session)?;
            self.prepare(second, sum(limit, surplus)?, session)?;
        }
        self.pools[pool].ways = Some(self.combine(pool, &HashMap::default(), session)?);
        Ok(())
    }

    /// The pool and those above it.
    pub fn ancestry(&self, pool: PoolId) -> impl Iterator<Item = PoolId> {
        std::iter::successors(Some(pool), |&pool| self.pools[pool].parent)
    }

    pub fn ways_at(&self, pool: PoolId, tokens: Tokens) -> BigUint {
        self.pools[pool].ways.as_ref().map_or(BigUint::ZERO, |ways| ways.at(tokens))
    }

    /// The ways of a root that meet demands on its tree.
    pub fn ways_meeting(
        &self,
        root: PoolId,
        demands: &Demands,
        session: &mut Session,
    ) -> Result<Series, Stop> {
        let mut affected = HashMap::default();
        for &(pool, tokens) in demands {
            let above =
                self.ancestry(pool).take_while(|each| !affected.contains_key(each)).collect::<Vec<_>>();
            affected.extend(above.into_iter().map(|each| (each, 0)));
            affected.insert(pool, sum(affected[&pool], tokens)?);
        }
        self.series(root, &affected, session)
    }

    fn series(
        &self,
        pool: PoolId,
        affected: &HashMap<PoolId, Tokens>,
        session: &mut Session,
    ) -> Result<Series, Stop> {
        match (affected.get(&pool), &self.pools[pool].ways) {
            (None, Some(known)) => Ok(known.clone()),
            (Some(&demand), Some(known)) if self.pools[pool].twins.is_empty() => known.delayed(demand),
            (demand, _) => self.combine(pool, affected, session)?.delayed(demand.copied().unwrap_or(0)),
        }
    }

    fn combine(
        &self,
        pool: PoolId,
        affected: &HashMap<PoolId, Tokens>,
        session: &mut Session,
    ) -> Result<Series, Stop> {
        let Pool { places, twins, limit, .. } = &self.pools[pool];
        let mut parts = Vec::new();
        if !places.is_empty() {
            parts.push(Series::of_places(places.len() as u64, *limit)?);
        }
        for twin in twins {
            let second = self.series(twin.second, affected, session)?;
            parts.push(self.series(twin.first, affected, session)?.times(&second, twin.surplus)?);
        }
        session.work(parts.len() as u64)?;
        let first = parts.pop().ok_or_else(|| Stop::declined("a pool has no places"))?;
        parts.iter().try_fold(first, |whole, part| whole.convolved(part, session))
    }
}
