//! Join plans: the order in which a transition's variables get their values.
//!
//! Whatever can be tested is tested at once. Then an equation of the guard gives a variable its value; failing
//! that, the tokens that match an input pattern do, the most constrained pattern first. Only a variable that
//! neither can supply runs through its whole class.

use petrace_model::{Comparison, PlaceId, Tokens};

use super::arc::{Arc, Pattern};
use super::binding::{Field, Fields, Variables};
use super::scalar::Scalar;
use super::shape::Digit;

/// So many tokens of one colour.
#[derive(Clone, Debug)]
pub struct Demand<'net> {
    pub place: PlaceId,
    pub count: Tokens,
    pub pattern: Pattern<'net>,
}

/// A binding is enabled if it meets all of its transition's requirements.
#[derive(Clone, Debug)]
pub enum Requirement<'net> {
    Holds(Scalar<'net>),
    Present(Demand<'net>),
    /// The whole of an arc whose summands may share a colour, or are no patterns.
    Covered {
        place: PlaceId,
        take: Arc<'net>,
        needs: Fields,
    },
}

pub struct Plan<'net> {
    pub steps: Vec<Step<'net>>,
}

pub enum Step<'net> {
    Test(Requirement<'net>),
    /// The field's colour is so many steps on from the value.
    Solve {
        field: Field,
        steps: u64,
        value: Scalar<'net>,
    },
    Scan(Scan<'net>),
    Enumerate(Field),
}

/// Runs through the colours of a place that agree with what is known of a pattern.
pub struct Scan<'net> {
    pub place: PlaceId,
    pub count: Tokens,
    pub known: Pattern<'net>,
    /// The other digits, each with the field that it binds, as [`Scalar::inverse`] gives it.
    pub open: Vec<(Digit, Option<(Field, u64)>)>,
    /// The whole pattern, if some open digit binds nothing and so has to be compared afterwards.
    pub whole: Option<Pattern<'net>>,
    /// How many colours agree with the known digits.
    pub span: u64,
}

impl<'net> Demand<'net> {
    /// Whether a matching token gives a value to every field of the pattern that has none, and there is one.
    pub fn binds(&self, bound: Fields) -> bool {
        let inverses = self.pattern.0.iter().filter_map(|(scalar, _)| scalar.inverse());
        let supplied = inverses.fold(0, |all, (field, _)| all | field.bits()) & !bound;
        supplied != 0 && supplied == self.pattern.needs() & !bound
    }

    fn scan(&self, bound: Fields) -> Scan<'net> {
        let (known, open): (Vec<_>, Vec<_>) =
            self.pattern.0.iter().cloned().partition(|(scalar, _)| scalar.needs() & !bound == 0);
        let mut bound = bound;
        let bind = |(scalar, digit): (Scalar, Digit)| {
            let binds = scalar.inverse().filter(|(field, _)| field.bits() & !bound != 0);
            bound |= binds.map_or(0, |(field, _)| field.bits());
            (digit, binds)
        };
        let span = open.iter().map(|(_, digit)| digit.size).product();
        let open: Vec<_> = open.into_iter().map(bind).collect();
        let whole = open.iter().any(|each| each.1.is_none()).then(|| self.pattern.clone());
        Scan { place: self.place, count: self.count, known: Pattern(known), open, whole, span }
    }
}

impl<'net> Requirement<'net> {
    fn needs(&self) -> Fields {
        match self {
            Self::Holds(truth) => truth.needs(),
            Self::Present(demand) => demand.pattern.needs(),
            Self::Covered { needs, .. } => *needs,
        }
    }

    fn solve(&self, bound: Fields) -> Option<Step<'net>> {
        let Self::Holds(Scalar::Compare(Comparison::Equal, sides)) = self else { return None };
        [(&sides[0], &sides[1]), (&sides[1], &sides[0])].into_iter().find_map(|(unknown, value)| {
            let (field, steps) = unknown.inverse().filter(|_| value.needs() & !bound == 0)?;
            Some(Step::Solve { field, steps, value: value.clone() })
        })
    }

    fn scan(&self, bound: Fields) -> Option<Scan<'net>> {
        match self {
            Self::Present(demand) if demand.binds(bound) => Some(demand.scan(bound)),
            _ => None,
        }
    }
}

impl Step<'_> {
    fn binds(&self) -> Fields {
        match self {
            Self::Test(_) => 0,
            Self::Solve { field, .. } | Self::Enumerate(field) => field.bits(),
            Self::Scan(scan) => {
                scan.open.iter().filter_map(|each| each.1).fold(0, |all, each| all | each.0.bits())
            }
        }
    }
}

impl<'net> Plan<'net> {
    /// `first` is the position of the requirement to scan before any other variable is bound.
    pub fn new(requirements: &[Requirement<'net>], mut first: Option<usize>, variables: &Variables) -> Self {
        let mut pending: Vec<_> = requirements.iter().enumerate().collect();
        let (mut steps, mut bound) = (Vec::new(), 0);
        loop {
            let ready = pending.extract_if(.., |(_, each)| each.needs() & !bound == 0);
            steps.extend(ready.map(|(_, each)| Step::Test(each.clone())));
            let scans = || pending.iter().filter_map(|&(at, each)| Some((at, each.scan(bound)?)));
            let scanning = |(at, scan)| (at, Step::Scan(scan));
            let supplied = (first
                .take()
                .and_then(|first| scans().find(|each| each.0 == first))
                .map(scanning))
            .or_else(|| pending.iter().find_map(|&(at, each)| Some((at, each.solve(bound)?))))
            .or_else(|| scans().min_by_key(|(_, scan)| (scan.known.needs() == 0, scan.span)).map(scanning));
            let step = match supplied {
                Some((source, step)) => {
                    pending.retain(|&(at, _)| at != source);
                    step
                }
                None => {
                    let wanted = pending.iter().fold(0, |wanted, (_, each)| wanted | each.needs());
                    let unbound = variables.all_fields().filter(|field| field.bits() & !bound != 0);
                    let Some(field) = unbound.min_by_key(|field| (field.bits() & wanted == 0, field.size))
                    else {
                        return Self { steps };
                    };
                    Step::Enumerate(*field)
                }
            };
            bound |= step.binds();
            steps.push(step);
        }
    }
}
