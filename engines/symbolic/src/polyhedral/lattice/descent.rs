//! The proof, by descent, that every point of the polytope is reachable or excluded.
//!
//! The *rank* of a point weighs what it has in excess of the initial marking. A [`Descent`] is a short run that
//! leads to each point of a region from one of lower rank. If every point but the initial one has such a
//! predecessor that is not excluded, then by induction on the rank all are reachable. The solver proposes a point
//! that no descent covers yet, and a search backwards from it gives another descent, as one completes a Gröbner
//! basis. The proof is done when the solver shows, exactly, that no point is left.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::HashSet;
use petrace_toolbox::linear::Literal;

use super::exclusion;
use super::points::Points;
use super::polytope::{Move, Polytope};
use super::region::{Point, Region};

const MOST_ROUNDS: usize = 2_000;
const MOST_EXCLUSIONS: usize = 48;
const LARGEST_SEARCH: usize = 1 << 13;
/// What a step adds to the weight of its outputs. Excess in a marked place weighs 1.
const STEP_WEIGHT: i64 = 4;
const HEAVIEST: i64 = 1 << 24;

struct Descent {
    /// Where the run may end.
    region: Region,
    effect: Vec<i64>,
}

/// Gives the regions that are unreachable. `points` is left with exactly the reachable markings.
pub fn prove(polytope: &Polytope, points: &mut Points, session: &mut Session) -> Result<Vec<Region>, Stop> {
    let ranking = Ranking::new(polytope);
    let start = Region(polytope.initial.iter().map(|&tokens| (tokens, tokens)).collect());
    let mut descents: Vec<Descent> = Vec::new();
    let elsewhere = points.literal(&start, false);
    let mut uncovered = elsewhere;
    for _ in 0..MOST_ROUNDS {
        let Some(point) = points.find(uncovered, session)? else {
            let (excluded, counters) = (points.excluded().len(), polytope.initial.len() - polytope.places);
            let summary = format!(
                "a polytope: {} descents, {excluded} exclusions, {counters} counters",
                descents.len()
            );
            tracing::debug!("{summary}");
            session.progress(summary);
            return Ok(points.excluded().to_vec());
        };
        let operands = if let Some(descent) = ranking.descend_from(&point, points.excluded(), session)? {
            let operands = vec![uncovered, descent.fails(points)];
            descents.push(descent);
            operands
        } else if points.excluded().len() < MOST_EXCLUSIONS
            && let Some(region) = exclusion::around(polytope, &point, session)?
        {
            points.exclude(region);
            descents.iter().map(|descent| descent.fails(points)).chain([elsewhere]).collect()
        } else {
            break;
        };
        uncovered = points.solver.all(operands);
    }
    Err(Stop::declined("the invariants do not seem to describe the reachable markings"))
}

impl Descent {
    /// That the run cannot end in the point, or would start from an excluded one.
    fn fails(&self, points: &mut Points) -> Literal {
        let spoilt =
            points.excluded().iter().filter_map(|region| region.after(&self.effect)?.meet(&self.region));
        let mut cases = spoilt.collect_vec().iter().map(|region| points.literal(region, true)).collect_vec();
        cases.push(points.literal(&self.region, false));
        points.solver.any(cases)
    }
}

struct Ranking<'a> {
    polytope: &'a Polytope,
    /// All positive.
    weights: Vec<i64>,
}

impl<'a> Ranking<'a> {
    /// An empty place outweighs the inputs of some transition that fills it, so that most descents are one step.
    fn new(polytope: &'a Polytope) -> Self {
        let mut weights =
            polytope.initial.iter().map(|&tokens| if tokens > 0 { 1 } else { HEAVIEST }).collect_vec();
        for Move { guard, effect } in polytope.moves.iter().cycle().take(polytope.moves.len() * weights.len())
        {
            let inputs = guard.0.iter().zip(&weights).map(|(need, weight)| need.0 * weight);
            let cost = inputs.fold(STEP_WEIGHT, i64::saturating_add);
            for (weight, _) in weights.iter_mut().zip(effect).filter(|each| *each.1 > 0) {
                *weight = cost.min(*weight);
            }
        }
        Self { polytope, weights }
    }

    fn rank(&self, point: &Point) -> i128 {
        let excess =
            point.iter().zip(&self.polytope.initial).map(|(tokens, initial)| (tokens - initial).max(0));
        excess.zip(&self.weights).map(|(excess, &weight)| i128::from(excess) * i128::from(weight)).sum()
    }

    /// Searches backwards, breadth first, for a point of lower rank.
    fn descend_from(
        &self,
        end: &Point,
        excluded: &[Region],
        session: &mut Session,
    ) -> Result<Option<Descent>, Stop> {
        let (rank, mut seen) = (self.rank(end), HashSet::from_iter([end.clone()]));
        // Each point with the least that the run from it needs to leave behind at the end.
        let mut found = vec![(end.clone(), vec![0; end.len()])];
        let mut next = 0;
        while let Some((later, least)) = found.get(next).filter(|_| found.len() < LARGEST_SEARCH).cloned() {
            next += 1;
            session.work(self.polytope.moves.len() as u64)?;
            for Move { guard, effect } in &self.polytope.moves {
                let earlier = || later.iter().zip(effect).map(|(value, change)| value - change);
                if earlier().zip(&guard.0).any(|(value, need)| value < need.0) {
                    continue;
                }
                let earlier: Point = earlier().collect();
                if excluded.iter().any(|region| region.contains(&earlier)) || !seen.insert(earlier.clone()) {
                    continue;
                }
                let least =
                    (0..end.len()).map(|at| least[at].max(guard.0[at].0 + end[at] - earlier[at])).collect();
                if self.rank(&earlier) < rank {
                    return Ok(Some(self.generalise(&earlier, end, least)));
                }
                found.push((earlier, least));
            }
        }
        Ok(None)
    }

    /// Where the same run can end and gains at least as much rank as from `start` to `end`. The excess is convex,
    /// so a coordinate that the run raises gains no less where it is higher, and one that the run lowers loses no
    /// more where it is lower. Beyond the initial marking's tokens and the run's effect, neither changes.
    fn generalise(&self, start: &Point, end: &Point, least: Vec<i64>) -> Descent {
        let effect = end.iter().zip(start).map(|(end, start)| end - start).collect_vec();
        let mut region = Region::everything(end.len());
        for (at, range) in region.0.iter_mut().enumerate() {
            let initial = self.polytope.initial[at];
            range.0 = least[at];
            if effect[at] > 0 && end[at] > initial {
                range.0 = range.0.max(end[at].min(initial + effect[at]));
            } else if effect[at] < 0 && end[at] < initial {
                range.1 = end[at].max(initial + effect[at]);
            }
        }
        Descent { region, effect }
    }
}
