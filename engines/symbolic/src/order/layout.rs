//! One grouping of the places into variables: the ways to order those, and the metric that ranks the orders.

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::PlaceId;

use super::chaining::chain;
use super::cuthill_mckee::cuthill_mckee;
use super::force::force;
use super::grouping::Grouping;
use super::hypergraph::{Hypergraph, Sequence, Tie, Variable, positions};
use super::invariants::shortest_supports;
use super::multilevel::arrange;
use super::noack::{Flow, noack};
use super::sifting::sift;
use super::sloan::sloan;
use super::{Digits, Order, Structure, declared};
use crate::diagram::Effect;

/// The weight of a transition's tie, and of one bit that an invariant carries.
const UNIT: i64 = 16;
const MOST_ELIMINATION_STEPS: u64 = 1 << 22;
/// Neighbourhoods are not listed if that takes more steps than this.
const MOST_NEIGHBOURS: usize = 1 << 22;
/// A transition with more variables than this costs much to follow, and says little about their order.
const WIDEST_FLOW: usize = 64;
/// A hub has this many times the ties of a usual variable.
const HUB: usize = 4;

/// A way to come by a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    /// Multilevel arrangement of the transitions.
    Transitions,
    /// The same, with the invariants.
    Invariants,
    /// Multilevel arrangement of the neighbourhoods, with the invariants.
    Neighbourhoods,
    /// As for the invariants, with the variables that have far more ties than most moved to one end.
    HubsApart,
    Sloan,
    Force,
    Noack,
    CuthillMcKee,
    Chaining,
    Units,
    /// By the first component of each colour, or by the last.
    Colours {
        last: bool,
    },
    File,
}

pub struct Layout<'a> {
    structure: &'a Structure<'a>,
    variables: Grouping,
    owners: IndexVec<PlaceId, Option<Variable>>,
    /// A tie for each set of variables that a transition touches.
    transitions: Hypergraph,
}

impl<'a> Layout<'a> {
    pub fn new(structure: &'a Structure, variables: Grouping) -> Self {
        let mut owners = index_vec![None; structure.net.places.len()];
        for (variable, places) in variables.iter_enumerated() {
            places.iter().for_each(|&place| owners[place] = Some(variable));
        }
        let ties = structure
            .rules
            .changing()
            .map(|effects| Tie::new(effects.iter().filter_map(|effect| owners[effect.change.place]), UNIT));
        let transitions = Hypergraph::new(index_vec![1; variables.len()], ties.sorted_unstable().dedup());
        Self { structure, variables, owners, transitions }
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub fn sequence(
        &self,
        heuristic: Heuristic,
        rng: &mut Rng,
        session: &mut Session,
    ) -> Result<Sequence, Stop> {
        let (net, transitions) = (self.structure.net, &self.transitions);
        let invariants =
            self.structure.invariants.iter().map(|each| self.tie(each.weights.iter().map(|term| term.0)));
        session.work(transitions.size() / 4)?;
        match heuristic {
            Heuristic::Transitions => arrange(transitions, rng, session),
            Heuristic::Invariants => arrange(&self.blend(transitions.ties.clone(), invariants), rng, session),
            Heuristic::Neighbourhoods => {
                let steps = transitions.ties.iter().map(|tie| tie.members.len().pow(2)).sum::<usize>();
                if steps > MOST_NEIGHBOURS {
                    return self.sequence(Heuristic::Invariants, rng, session);
                }
                session.work(steps as u64 / 8)?;
                arrange(&self.blend(transitions.neighbourhoods(UNIT).collect(), invariants), rng, session)
            }
            Heuristic::HubsApart => {
                let degrees = transitions.incident.iter().map(Vec::len).sorted_unstable().collect_vec();
                let usual = degrees.get(degrees.len() / 2).copied().unwrap_or(0);
                let mut sequence = self.sequence(Heuristic::Invariants, rng, session)?;
                sequence.sort_by_key(|&variable| transitions.incident[variable].len() > HUB * usual);
                Ok(sequence)
            }
            Heuristic::Sloan => Ok(sloan(transitions)),
            Heuristic::CuthillMcKee => Ok(cuthill_mckee(transitions)),
            Heuristic::Noack => noack(self.variables.len(), &self.flows(), session),
            Heuristic::Chaining => Ok(chain(&Hypergraph::new(transitions.sizes.clone(), invariants))),
            Heuristic::Force => force(transitions, declared::by_units(net, &self.variables), session),
            Heuristic::Units => Ok(declared::by_units(net, &self.variables)),
            Heuristic::Colours { last } => Ok(declared::by_colours(net, &self.variables, last)),
            Heuristic::File => Ok(self.variables.indices().collect()),
        }
    }

    /// Sifts for the transitions, and for the invariants in the basis that suits this sequence.
    pub fn polish(&self, sequence: Sequence, session: &mut Session) -> Result<Sequence, Stop> {
        let invariants = self.shortest_invariants(&sequence, session)?;
        sift(&self.blend(self.transitions.ties.clone(), invariants), sequence, session)
    }

    /// Less is better: the product of the spans of the transitions, the bits that invariants carry across the
    /// cuts, and the bits of the variables on their borders. It ranks better than any one of the three.
    pub fn score(&self, sequence: &[Variable], session: &mut Session) -> Result<f64, Stop> {
        let invariants =
            Hypergraph::new(self.transitions.sizes.clone(), self.shortest_invariants(sequence, session)?);
        let borders = self.borders(sequence).iter().sum();
        let factors =
            [self.transitions.total_span(sequence) as f64, invariants.total_span(sequence) as f64, borders];
        Ok(factors.iter().map(|factor| factor + UNIT as f64).product())
    }

    /// The levels from the bottom up, in both directions. First is the one where fewer variables are tied to
    /// levels far above them.
    pub fn levels(&self, mut sequence: Sequence, width: f64, digits: Option<&Digits>) -> [Order; 2] {
        let [below, above] = self.borders(&sequence);
        if below > above {
            sequence.reverse();
        }
        let variables = sequence.iter().map(|&variable| &self.variables[variable][..]);
        let Some(digits) = digits else {
            return both_ways(join(variables.map(|places| (places.to_vec(), self.values(places))), width));
        };
        let part = |is_split: bool| {
            let places = move |places: &[PlaceId]| {
                places.iter().copied().filter(|&place| digits.is_split[place] == is_split).collect_vec()
            };
            let values = |places: &[PlaceId]| if is_split { 2.0 } else { self.values(places) };
            let parts = variables.clone().map(places).filter(|places| !places.is_empty());
            both_ways(join(parts.map(|places| (places.clone(), values(&places))), width))
        };
        let ([whole, whole_reversed], [split, split_reversed]) = (part(false), part(true));
        [digits.interleave(whole, &split), digits.interleave(whole_reversed, &split_reversed)]
    }

    fn flows(&self) -> Vec<Flow> {
        let side = |effects: &[Effect], puts: bool| {
            let on_side = effects.iter().filter(|effect| (effect.change.effect() > 0) == puts);
            Tie::new(on_side.filter_map(|effect| self.owners[effect.change.place]), UNIT).members
        };
        let flows =
            self.structure.rules.changing().map(|effects| [side(effects, false), side(effects, true)]);
        flows.filter(|flow| flow[0].len() + flow[1].len() <= WIDEST_FLOW).collect()
    }

    /// A guess at how many values a variable of these places takes.
    fn values(&self, places: &[PlaceId]) -> f64 {
        1.0 + places.iter().map(|&place| self.structure.likely_bounds[place]).sum::<f64>()
    }

    /// Summed over all cuts, the bits of the variables below, and of those above, that are tied across.
    fn borders(&self, sequence: &[Variable]) -> [f64; 2] {
        let (extents, positions) = (self.transitions.extents(sequence).collect_vec(), positions(sequence));
        let mut borders = [0.0; 2];
        for (variable, ties) in self.transitions.incident.iter_enumerated() {
            let (bits, position) =
                (self.values(&self.variables[variable]).log2() * UNIT as f64, positions[variable]);
            borders[0] +=
                bits * f64::from(ties.iter().map(|&tie| extents[tie].2 - position).max().unwrap_or(0));
            borders[1] +=
                bits * f64::from(ties.iter().map(|&tie| position - extents[tie].1).max().unwrap_or(0));
        }
        borders
    }

    /// An invariant weighs as many bits as a typical place of it holds.
    fn tie(&self, places: impl Iterator<Item = PlaceId> + Clone) -> Tie {
        let bounds = places
            .clone()
            .map(|place| self.structure.likely_bounds[place])
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let bits = bounds.get(bounds.len() / 2).map_or(1.0, |median| (median + 1.0).log2());
        Tie::new(places.filter_map(|place| self.owners[place]), (bits * UNIT as f64) as i64)
    }

    fn shortest_invariants(&self, sequence: &[Variable], session: &mut Session) -> Result<Vec<Tie>, Stop> {
        let places = sequence.iter().flat_map(|&variable| &self.variables[variable]).copied().collect_vec();
        let mut positions = index_vec![None; self.owners.len()];
        (0..).zip(&places).for_each(|(position, &place)| positions[place] = Some(position));
        let mut allowance = MOST_ELIMINATION_STEPS;
        let supports = shortest_supports(&self.structure.invariants, &positions, &mut allowance);
        session.work(
            (MOST_ELIMINATION_STEPS - allowance) / 8
                + supports.iter().map(|each| each.len() as u64).sum::<u64>() / 2,
        )?;
        Ok(supports.iter().map(|support| self.tie(support.iter().map(|&at| places[at as usize]))).collect())
    }

    /// Both kinds of tie in one graph, the invariants scaled so that many transitions do not drown them.
    fn blend(&self, ties: Vec<Tie>, invariants: impl IntoIterator<Item = Tie>) -> Hypergraph {
        let density = (2 * ties.len() / self.variables.len().max(1)).max(2) as i64;
        let scaled = invariants.into_iter().map(|tie| Tie { weight: tie.weight * density, ..tie });
        Hypergraph::new(self.transitions.sizes.clone(), ties.into_iter().chain(scaled))
    }
}

/// Narrow neighbours share a level, since each level costs a few cache misses. Each comes with its values.
fn join(variables: impl Iterator<Item = (Vec<PlaceId>, f64)>, width: f64) -> Order {
    let joined = variables.coalesce(|lower, upper| match lower.1 * upper.1 {
        values if values <= width => Ok(([lower.0, upper.0].concat(), values)),
        _ => Err((lower, upper)),
    });
    joined.map(|level| level.0).collect()
}

fn both_ways(levels: Order) -> [Order; 2] {
    let upside_down = levels.iter().rev().cloned().collect();
    [levels, upside_down]
}
