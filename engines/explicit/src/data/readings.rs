//! Which changes of the marking can make a term true.

use petrace_model::{Aggregate, Comparison, Operator, PlaceId, Term};

use crate::pt::Direction;

/// The term may become true as the count of this colour, or of any, goes this way.
pub struct Reading<'a> {
    pub place: PlaceId,
    pub colour: Option<&'a Term>,
    pub direction: Direction,
}

/// The opposite changes are all that can make it false. A term that may err has each reading both ways.
pub fn readings(term: &Term) -> Vec<Reading<'_>> {
    let mut found = Vec::new();
    collect(term, (!term.can_err()).then_some(Direction::Up), &mut found);
    found
}

/// `helpful` is the way in which this part must go to help the whole; `None` for either.
fn collect<'a>(term: &'a Term, helpful: Option<Direction>, found: &mut Vec<Reading<'a>>) {
    let opposite = helpful.map(Direction::opposite);
    let mut read = |place, colour, way: Option<Direction>| {
        let ways =
            [Direction::Up, Direction::Down].into_iter().filter(|&each| way.is_none_or(|way| way == each));
        found.extend(ways.map(|direction| Reading { place, colour, direction }));
    };
    match term {
        Term::Not(inner) => collect(inner, opposite, found),
        Term::And(operands) | Term::Or(operands) => {
            operands.iter().for_each(|each| collect(each, helpful, found))
        }
        Term::Compare(comparison, left, right) => {
            let way = match comparison {
                Comparison::Greater | Comparison::GreaterOrEqual => helpful,
                Comparison::Less | Comparison::LessOrEqual => opposite,
                Comparison::Equal | Comparison::NotEqual => None,
            };
            collect(left, way, found);
            collect(right, way.map(Direction::opposite), found);
        }
        Term::Apply(applied) => {
            match applied.operator {
                Operator::Multiplicity(place) => read(place, applied.operands.first(), helpful),
                other => other.place_read().into_iter().for_each(|place| read(place, None, helpful)),
            }
            applied.operands.iter().for_each(|operand| collect(operand, None, found));
        }
        Term::Iterate(iteration) => {
            let (more_rounds, body) = match iteration.aggregate {
                Aggregate::Any | Aggregate::Count => (helpful, helpful),
                Aggregate::All => (opposite, helpful),
                _ => (None, None),
            };
            let domains = || iteration.binders.iter().map(|binder| &binder.domain);
            domains().filter_map(|domain| domain.place()).for_each(|place| read(place, None, more_rounds));
            domains().flat_map(|domain| domain.terms()).for_each(|each| collect(each, None, found));
            collect(&iteration.filter, more_rounds, found);
            collect(&iteration.body, body, found);
        }
        other => other.places_read().into_iter().for_each(|place| read(place, None, None)),
    }
}
