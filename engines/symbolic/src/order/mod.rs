//! Orders of variables, from the structure of the net. They decide how large a diagram gets, never what it
//! holds.
//!
//! There are a few ways to group the places into variables, and many heuristics to order each grouping, some
//! of them random. So orders are proposed on demand, and the longer a run lasts, the harder they are sought.

mod chaining;
mod cuthill_mckee;
mod declared;
mod determined;
mod digits;
mod force;
mod grouping;
mod hypergraph;
mod incidence;
mod invariants;
mod layout;
mod multilevel;
mod noack;
mod sifting;
mod sloan;

use std::collections::VecDeque;

use fastrand::Rng;
use index_vec::IndexVec;
use itertools::Itertools;
use petrace_contract::{OptionKind, OptionSpec, Session, Stop};
use petrace_model::{HashSet, PlaceId, PtNet};
use petrace_toolbox::linear::{PlaceInvariant, place_bounds, place_invariants};

use self::determined::absorb;
pub use self::digits::Digits;
use self::grouping::Grouping;
use self::hypergraph::Sequence;
use self::layout::{Heuristic, Layout};
use crate::rules::Rules;

pub const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "the heuristic that orders the variables; auto draws on them all",
    kind: OptionKind::Choice(&[
        "auto",
        "multilevel",
        "force",
        "sloan",
        "cuthill-mckee",
        "noack",
        "invariants",
        "units",
        "colours",
        "file",
    ]),
};

pub const GROUPING: OptionSpec = OptionSpec {
    name: "grouping",
    summary: "what makes places one variable; auto tries each",
    kind: OptionKind::Choice(&["auto", "units", "invariants", "none"]),
};

pub const WIDTH: OptionSpec = OptionSpec {
    name: "width",
    summary: "neighbouring variables share a level if they take at most about this many values together",
    kind: OptionKind::Number { default: 256 },
};

pub const DIGIT_WIDTH: OptionSpec = OptionSpec { kind: OptionKind::Number { default: 8 }, ..WIDTH };

const INVARIANT_WORK: u64 = 1 << 23;
/// The search for one order ends after this many sequences in a row that were no better, or sooner if the
/// variables are few.
const MOST_PATIENCE: usize = 32;

/// A grouping with this many times the variables of another waits until there is enough work to order it.
const MUCH_FINER: usize = 16;
const WORK_FOR_A_VARIABLE: u64 = 1 << 10;

/// The places of each level, from the bottom up. Those that are split have a level for each digit.
pub type Order = Vec<Vec<PlaceId>>;

/// What the heuristics know of the net.
pub struct Structure<'a> {
    net: &'a PtNet,
    rules: &'a Rules,
    invariants: Vec<PlaceInvariant>,
    /// A proved bound where there is one, and otherwise a guess.
    likely_bounds: IndexVec<PlaceId, f64>,
}

impl<'a> Structure<'a> {
    pub fn new(net: &'a PtNet, rules: &'a Rules, session: &Session) -> Self {
        let invariants = place_invariants(net, INVARIANT_WORK).unwrap_or_default();
        let is_safe = net.units.as_ref().is_some_and(|units| units.declared_safe);
        let fullest = net.places.iter().map(|place| place.initial).max().unwrap_or(0);
        let likely = |(place, bound): (PlaceId, Option<u64>)| {
            let proved =
                bound.into_iter().chain(session.knowledge().bound(place)).chain(is_safe.then_some(1)).min();
            proved.unwrap_or(fullest.max(2)).max(1) as f64
        };
        let likely_bounds = place_bounds(net, &invariants).into_iter_enumerated().map(likely).collect();
        Self { net, rules, invariants, likely_bounds }
    }

    /// Distinct, and the coarsest first.
    fn groupings(&self, choice: &str) -> Vec<Grouping> {
        let has_units = self.net.units.as_ref().is_some_and(|units| units.declared_safe);
        let all = [("units", has_units), ("invariants", true), ("none", true)];
        let group = |name| match name {
            "units" => absorb(self.rules, grouping::by_units(self.net, self.rules)),
            "invariants" => {
                absorb(self.rules, grouping::by_invariants(self.net, self.rules, &self.invariants))
            }
            _ => grouping::single_places(self.rules),
        };
        let chosen =
            all.into_iter().filter(|&(name, applies)| name == choice || (choice == "auto" && applies));
        chosen.map(|each| group(each.0)).sorted_by_key(|variables| variables.len()).dedup().collect()
    }

    /// The score likes to see a resource that all processes share in their midst, where saturation is often
    /// slowest. These leave it at one end.
    fn wildcards(&self) -> Vec<Heuristic> {
        let (has_colours, has_units) = (self.net.origins.is_some(), self.net.units.is_some());
        let all = [
            (Heuristic::HubsApart, true),
            (Heuristic::Colours { last: true }, has_colours),
            (Heuristic::Units, has_units),
            (Heuristic::Colours { last: false }, has_colours),
        ];
        all.into_iter().filter(|each| each.1).map(|each| each.0).collect()
    }

    fn heuristics(&self, choice: &str) -> VecDeque<Heuristic> {
        let (has_colours, has_units) = (self.net.origins.is_some(), self.net.units.is_some());
        let all = [
            ("colours", Heuristic::Colours { last: false }, has_colours),
            ("multilevel", Heuristic::Invariants, true),
            ("sloan", Heuristic::Sloan, true),
            ("multilevel", Heuristic::Transitions, true),
            ("units", Heuristic::Units, has_units),
            ("file", Heuristic::File, !has_colours),
            ("multilevel", Heuristic::Neighbourhoods, true),
            ("colours", Heuristic::Colours { last: true }, has_colours),
            ("force", Heuristic::Force, true),
            ("noack", Heuristic::Noack, true),
            ("invariants", Heuristic::Chaining, !self.invariants.is_empty()),
            ("cuthill-mckee", Heuristic::CuthillMcKee, true),
        ];
        let chosen =
            all.into_iter().filter(|&(name, _, applies)| name == choice || (choice == "auto" && applies));
        chosen.map(|each| each.1).collect()
    }
}

/// The search for good sequences of one grouping.
struct Search<'a> {
    layout: Layout<'a>,
    /// Those to use next. A random one joins the queue again.
    heuristics: VecDeque<Heuristic>,
    /// Found and not yet proposed, with their scores; the best last.
    candidates: Vec<(f64, Sequence, Heuristic)>,
    seen: HashSet<Sequence>,
}

pub struct Orders<'a> {
    /// They take turns.
    searches: VecDeque<Search<'a>>,
    /// The heuristics whose sequence of the coarsest grouping is still to be tried as it is; the next is last.
    wildcards: Vec<Heuristic>,
    constant: Vec<PlaceId>,
    polishes: bool,
    width: f64,
    digits: Option<&'a Digits>,
    rng: Rng,
}

impl<'a> Orders<'a> {
    pub fn new(structure: &'a Structure, digits: Option<&'a Digits>, session: &Session) -> Self {
        let (options, Structure { net, rules, .. }) = (&session.settings.options, structure);
        let search = |variables| Search {
            layout: Layout::new(structure, variables),
            heuristics: structure.heuristics(options.choice(&ORDER)),
            candidates: Vec::new(),
            seen: HashSet::default(),
        };
        Self {
            searches: structure.groupings(options.choice(&GROUPING)).into_iter().map(search).collect(),
            wildcards: if options.choice(&ORDER) == "auto" { structure.wildcards() } else { Vec::new() },
            constant: net.places.indices().filter(|&place| rules.is_constant[place]).collect(),
            polishes: matches!(options.choice(&ORDER), "auto" | "multilevel"),
            width: options.number(if digits.is_some() { &DIGIT_WIDTH } else { &WIDTH }) as f64,
            digits,
            rng: Rng::with_seed(session.settings.seed),
        }
    }

    /// The best new sequence of the next grouping that about this much work finds, in both directions. The
    /// first call always finds one.
    pub fn propose(&mut self, effort: u64, session: &mut Session) -> Result<Vec<Order>, Stop> {
        let fewest = self.searches.iter().map(|search| search.layout.variable_count()).min().unwrap_or(0);
        let is_due = |search: &Search| {
            let count = search.layout.variable_count();
            count <= fewest * MUCH_FINER || count as u64 * WORK_FOR_A_VARIABLE <= effort
        };
        self.searches.rotate_left(self.searches.iter().position(is_due).map_or(0, |position| position + 1));
        let Some(search) = self.searches.back_mut() else { return Ok(Vec::new()) };
        let (deadline, mut idle) = (session.work_done().saturating_add(effort), 0);
        let patience = (search.layout.variable_count() / 4).clamp(1, MOST_PATIENCE);
        while idle < patience
            && let Some(heuristic) = search.heuristics.pop_front()
        {
            if matches!(heuristic, Heuristic::Transitions | Heuristic::Invariants | Heuristic::Neighbourhoods)
            {
                search.heuristics.push_back(heuristic);
            }
            let rough = search.layout.sequence(heuristic, &mut self.rng, session)?;
            let polished = self.polishes.then(|| search.layout.polish(rough.clone(), session)).transpose()?;
            idle += 1;
            if search.consider(heuristic, polished.into_iter().chain([rough]), session)? {
                idle = 0;
            }
            if session.work_done() > deadline {
                break;
            }
        }
        let Some((score, sequence, heuristic)) = search.candidates.pop() else { return Ok(Vec::new()) };
        tracing::debug!(
            ?heuristic,
            variables = sequence.len(),
            score,
            work = session.work_done(),
            "proposed"
        );
        Ok(self.searches.back().map_or_else(Vec::new, |search| self.orders(&search.layout, sequence)))
    }

    /// A sequence that is worth a trial whatever its score, in both directions, while there are any.
    pub fn wildcard(&mut self, session: &mut Session) -> Result<Vec<Order>, Stop> {
        let coarsest = self.searches.iter().position_min_by_key(|search| search.layout.variable_count());
        while let (Some(coarsest), Some(heuristic)) = (coarsest, self.wildcards.pop()) {
            let search = &mut self.searches[coarsest];
            let sequence = search.layout.sequence(heuristic, &mut self.rng, session)?;
            if search.is_new(&sequence) {
                tracing::debug!(?heuristic, variables = sequence.len(), "proposed");
                return Ok(self.orders(&self.searches[coarsest].layout, sequence));
            }
        }
        Ok(Vec::new())
    }

    fn orders(&self, layout: &Layout, sequence: Sequence) -> Vec<Order> {
        let constant = (!self.constant.is_empty()).then(|| self.constant.clone());
        let complete = |levels: Order| constant.iter().cloned().chain(levels).collect();
        layout.levels(sequence, self.width, self.digits).into_iter().dedup().map(complete).collect()
    }
}

impl Search<'_> {
    /// It is not new a second time, in either direction.
    fn is_new(&mut self, sequence: &Sequence) -> bool {
        let is_new = self.seen.insert(sequence.clone());
        self.seen.insert(sequence.iter().rev().copied().collect());
        is_new
    }

    /// Keeps the best of some similar sequences, and tells whether no candidate is better.
    fn consider(
        &mut self,
        heuristic: Heuristic,
        similar: impl Iterator<Item = Sequence>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let scored = similar.map(|sequence| Ok((self.layout.score(&sequence, session)?, sequence)));
        let scored: Vec<_> = scored.collect::<Result<_, Stop>>()?;
        let best = scored.into_iter().min_by(|one, other| one.0.total_cmp(&other.0));
        let Some((score, sequence)) = best.filter(|best| self.is_new(&best.1)) else {
            return Ok(false);
        };
        let position = self.candidates.partition_point(|candidate| candidate.0 > score);
        self.candidates.insert(position, (score, sequence, heuristic));
        Ok(position + 1 == self.candidates.len())
    }
}
