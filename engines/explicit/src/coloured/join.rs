//! Runs join plans on a marking.

use fastrand::Rng;
use petrace_model::{Overflow, PlaceId};

use super::bag::Marking;
use super::compile::{Binding, Colour, Field, Plan, Requirement, Rule, Scan, Step, turn};

/// Steers a join, and receives its bindings.
pub trait Visitor {
    /// Which of some alternatives to try first. The others follow, wrapping round.
    #[inline]
    fn first_of(&mut self, _alternatives: u64) -> u64 {
        0
    }

    /// Whether to go on with this colour in this field.
    #[inline]
    fn admits(&self, _field: &Field, _position: u64) -> bool {
        true
    }

    /// Returns whether the join should stop.
    fn stops_at(&mut self, binding: Binding) -> bool;
}

/// Whether the visitor has stopped the join.
type Outcome = Result<bool, Overflow>;

/// Stops at the first binding, having made every choice from a random start.
struct Draw<'a> {
    random: &'a mut Rng,
    found: Option<Binding>,
}

struct Join<'a, V> {
    marking: &'a Marking,
    visitor: &'a mut V,
    /// The only colour that the first scan may try.
    seed: Option<Colour>,
}

impl Visitor for Draw<'_> {
    #[inline]
    fn first_of(&mut self, alternatives: u64) -> u64 {
        if alternatives > 1 { self.random.u64(..alternatives) } else { 0 }
    }

    #[inline]
    fn stops_at(&mut self, binding: Binding) -> bool {
        self.found = Some(binding);
        true
    }
}

impl Rule<'_> {
    /// Shows the visitor each enabled binding once, starting from the input place with the fewest colours.
    #[inline]
    pub fn join(&self, marking: &Marking, visitor: &mut impl Visitor) -> Outcome {
        if self.shortfall(marking) > 0 {
            return Ok(false);
        }
        let cheapest = self.plans.iter().min_by_key(|(place, _)| marking[*place].distinct());
        cheapest.map_or(&self.fallback, |(_, plan)| plan).run(marking, visitor, None)
    }

    /// An enabled binding. Any may be drawn, though not all are equally likely.
    #[inline]
    pub fn draw(&self, marking: &Marking, random: &mut Rng) -> Result<Option<Binding>, Overflow> {
        let mut draw = Draw { random, found: None };
        self.join(marking, &mut draw).map(|_| draw.found)
    }

    /// An enabled binding that takes this colour from one of the [`Rule::matched_places`].
    pub fn draw_taking(
        &self,
        (place, colour): (PlaceId, Colour),
        marking: &Marking,
        random: &mut Rng,
    ) -> Result<Option<Binding>, Overflow> {
        let mut draw = Draw { random, found: None };
        for (_, plan) in self.plans.iter().filter(|each| each.0 == place) {
            if plan.run(marking, &mut draw, Some(colour))? {
                break;
            }
        }
        Ok(draw.found)
    }

    pub fn enables(&self, binding: Binding, marking: &Marking) -> Result<bool, Overflow> {
        self.requirements.iter().try_fold(true, |all, each| Ok(all && each.is_met(binding, marking)?))
    }

    /// How many tokens the input places lack, whatever their colours.
    #[inline]
    pub fn shortfall(&self, marking: &Marking) -> i128 {
        self.least
            .iter()
            .map(|&(place, least)| (least - marking[place].total()).max(0))
            .fold(0, i128::saturating_add)
    }
}

impl Requirement<'_> {
    #[inline]
    fn is_met(&self, binding: Binding, marking: &Marking) -> Result<bool, Overflow> {
        Ok(match self {
            Self::Holds(truth) => truth.evaluate(binding)? == 1,
            Self::Present(demand) => {
                marking[demand.place].count(demand.pattern.evaluate(binding)?) >= demand.count
            }
            Self::Covered { place, take, .. } => {
                take.evaluate(binding)?.iter().all(|&(colour, count)| marking[*place].count(colour) >= count)
            }
        })
    }
}

impl Plan<'_> {
    #[inline]
    fn run(&self, marking: &Marking, visitor: &mut impl Visitor, seed: Option<Colour>) -> Outcome {
        Join { marking, visitor, seed }.extend(&self.steps, Binding::default())
    }
}

impl<V: Visitor> Join<'_, V> {
    fn extend(&mut self, mut steps: &[Step], mut binding: Binding) -> Outcome {
        while let [step, rest @ ..] = steps {
            match step {
                Step::Test(requirement) if requirement.is_met(binding, self.marking)? => {}
                Step::Test(_) => return Ok(false),
                Step::Solve { field, steps, value } => {
                    let position = value.evaluate(binding)?.checked_sub(field.first);
                    let position =
                        position.and_then(|at| u64::try_from(at).ok()).filter(|&at| at < field.size);
                    let Some(position) = position else { return Ok(false) };
                    binding = binding.with(field, turn(position, *steps, field.size));
                }
                Step::Scan(scan) => return self.scan(scan, rest, binding),
                Step::Enumerate(field) => {
                    return self.try_each(field.size, |join, position| {
                        Ok(join.visitor.admits(field, position)
                            && join.extend(rest, binding.with(field, position))?)
                    });
                }
            }
            steps = rest;
        }
        Ok(self.visitor.stops_at(binding))
    }

    /// Looks up each colour that the pattern allows, or matches each that is present: whichever are fewer.
    #[inline]
    fn scan(&mut self, scan: &Scan, rest: &[Step], binding: Binding) -> Outcome {
        let bag = &self.marking[scan.place];
        let known = scan.known.evaluate(binding)?;
        let consider = |join: &mut Self, colour: Colour| {
            let (mut extended, mut remainder) = (binding, colour);
            for (digit, binds) in &scan.open {
                let position = digit.position(colour);
                remainder -= position * digit.stride;
                if let Some((field, steps)) = binds {
                    let position = turn(position, *steps, field.size);
                    if !join.visitor.admits(field, position) {
                        return Ok(false);
                    }
                    extended = extended.with(field, position);
                }
            }
            let matches = remainder == known
                && scan.whole.as_ref().map_or(Ok(colour), |whole| whole.evaluate(extended))? == colour;
            Ok(matches && bag.count(colour) >= scan.count && join.extend(rest, extended)?)
        };
        if let Some(seed) = self.seed.take() {
            consider(self, seed)
        } else if scan.span < bag.distinct() {
            self.try_each(scan.span, |join, rank| {
                let colour = known + spread(scan, rank);
                Ok(bag.count(colour) > 0 && consider(join, colour)?)
            })
        } else {
            self.try_each(bag.distinct(), |join, position| consider(join, bag.colour_at(position)))
        }
    }

    #[inline]
    fn try_each(&mut self, alternatives: u64, mut attempt: impl FnMut(&mut Self, u64) -> Outcome) -> Outcome {
        let first = self.visitor.first_of(alternatives);
        for tried in 0..alternatives {
            if attempt(self, turn(tried, first, alternatives))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What the open digits add to a colour, for each `rank` below the scan's span.
#[inline]
fn spread(scan: &Scan, mut rank: u64) -> Colour {
    let Some(((last, _), others)) = scan.open.split_last() else { return 0 };
    let mut colour = 0;
    for (digit, _) in others {
        colour += rank % digit.size * digit.stride;
        rank /= digit.size;
    }
    colour + rank * last.stride
}
