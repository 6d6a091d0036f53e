//! The token maxima. A weighted sum of places is carried through the equations to one of the reduced net with
//! the same maximum, which is a longest path in the diagram.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{Overflow, PlaceId};

use super::Weighted;
use crate::polyhedral::reduction::Equation;

type Factors = IndexVec<PlaceId, i128>;

pub fn in_a_marking(census: &Weighted, session: &mut Session) -> Result<i128, Stop> {
    maximum(census, index_vec![1; census.limits.len()], session)
}

/// Any place of a pool can take all its tokens. Only implicit places need a search.
pub fn in_a_place(census: &Weighted, session: &mut Session) -> Result<i128, Stop> {
    let mut most = census.graph.pools.iter().map(|pool| i128::from(pool.limit)).max().unwrap_or(0);
    for equation in &census.equations {
        if let Equation::Implicit { gone, bound, .. } = *equation
            && bound.is_none_or(|bound| i128::from(bound) > most)
        {
            let mut factors = index_vec![0; census.limits.len()];
            factors[gone] = 1;
            most = most.max(maximum(census, factors, session)?);
        }
    }
    Ok(most)
}

fn maximum(census: &Weighted, mut factors: Factors, session: &mut Session) -> Result<i128, Stop> {
    let mut offset = 0;
    session.work(census.equations.len() as u64)?;
    for equation in &census.equations {
        match *equation {
            Equation::Agglomerated { kept, gone } => factors[kept] = factors[kept].max(factors[gone]),
            Equation::Duplicate { kept, gone, surplus } => {
                factors[kept] = add(factors[kept], factors[gone], 1)?;
                offset = add(offset, factors[gone], surplus.into())?;
            }
            Equation::Isolated { gone, drains, .. } if drains => factors[gone] = factors[gone].max(0),
            Equation::Isolated { .. } => {}
            Equation::Implicit { gone, ref terms, constant, .. } => {
                for &(place, weight) in terms {
                    factors[place] = add(factors[place], factors[gone], weight)?;
                }
                offset = add(offset, factors[gone], constant)?;
            }
        }
    }

    let mut below = vec![offset];
    for layer in census.layers.iter().rev() {
        let length = |tokens: &Vec<u64>| {
            let mut terms = layer.places.iter().zip(tokens);
            terms.try_fold(0, |sum, (&place, &tokens)| add(sum, factors[place], tokens.into()))
        };
        let lengths: Vec<i128> = layer.values.iter().map(length).collect::<Result<_, _>>()?;
        let longest = layer.nodes.iter().map(|edges| {
            session.work(1 + edges.len() as u64 / 4)?;
            edges.iter().try_fold(i128::MIN, |most, &(value, child)| {
                Ok(most
                    .max(lengths[value as usize].checked_add(below[child as usize]).ok_or(Stop::Overflow)?))
            })
        });
        below = longest.collect::<Result<_, Stop>>()?;
    }
    Ok(below[0])
}

fn add(sum: i128, factor: i128, value: i128) -> Result<i128, Overflow> {
    factor.checked_mul(value).and_then(|product| sum.checked_add(product)).ok_or(Overflow)
}
