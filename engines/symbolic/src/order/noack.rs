//! Noack's greedy order, which follows the flow of the tokens.
//!
//! Next comes the variable whose transitions already have, on average, the largest share of their inputs and
//! outputs in the sequence. Outputs count double.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};

use super::hypergraph::{Sequence, Variable};

const INPUTS: usize = 0;
const OUTPUTS: usize = 1;

/// The distinct variables that a transition takes from or tests, and those that it puts on.
pub type Flow = [Vec<Variable>; 2];

pub fn noack(variable_count: usize, flows: &[Flow], session: &mut Session) -> Result<Sequence, Stop> {
    let mut arcs: IndexVec<Variable, Vec<(usize, usize)>> = index_vec![Vec::new(); variable_count];
    let mut pulls: IndexVec<Variable, f64> = index_vec![0.0; variable_count];
    for (transition, flow) in flows.iter().enumerate() {
        for (variable, side) in ends(flow) {
            arcs[variable].push((transition, side));
            pulls[variable] += pull(flow, [0; 2], side);
        }
    }
    // Pulls only grow, and the bits of positive numbers sort as the numbers do.
    let entry = |variable: Variable, pull: f64| {
        ((pull / arcs[variable].len().max(1) as f64).to_bits(), Reverse(variable))
    };
    let mut queue: BinaryHeap<_> =
        pulls.iter_enumerated().map(|(variable, &pull)| entry(variable, pull)).collect();
    let (mut sequence, mut placed) = (Sequence::new(), vec![[0; 2]; flows.len()]);
    let mut is_placed: IndexVec<Variable, bool> = index_vec![false; variable_count];
    while let Some((_, Reverse(variable))) = queue.pop() {
        if std::mem::replace(&mut is_placed[variable], true) {
            continue;
        }
        sequence.push(variable);
        for &(transition, side) in &arcs[variable] {
            let (flow, before) = (&flows[transition], placed[transition]);
            placed[transition][side] += 1;
            for (other, side) in ends(flow).filter(|&(other, _)| !is_placed[other]) {
                session.work(1)?;
                pulls[other] += pull(flow, placed[transition], side) - pull(flow, before, side);
                queue.push(entry(other, pulls[other]));
            }
        }
    }
    Ok(sequence)
}

fn ends(flow: &Flow) -> impl Iterator<Item = (Variable, usize)> {
    [INPUTS, OUTPUTS].into_iter().flat_map(|side| flow[side].iter().map(move |&variable| (variable, side)))
}

/// How strongly a transition, with this many of its variables placed, draws another on this side.
fn pull(flow: &Flow, placed: [u32; 2], side: usize) -> f64 {
    let (inputs, outputs) = (f64::from(placed[INPUTS]), 2.0 * f64::from(placed[OUTPUTS]));
    let weights =
        if side == INPUTS { [inputs + 1.0, outputs.max(0.2)] } else { [inputs.max(0.1), outputs.max(0.1)] };
    weights
        .iter()
        .zip(flow)
        .filter(|each| !each.1.is_empty())
        .map(|(weight, all)| weight / all.len() as f64)
        .sum()
}
