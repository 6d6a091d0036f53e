//! Boolean simplification of conditions on a marking.
//!
//! The normal form has negations on atoms only, and flat, sorted junctions. Each operand of a conjunction is
//! simplified on the assumption that its siblings hold, and of a disjunction that they do not. That one idea
//! merges comparisons and finds contradictions; absorption and factoring deal with shared subformulas.

use petrace_model::Condition;

use super::context::Context;

/// Absorption compares all pairs of operands, so it is kept to junctions of this many.
const MOST_OPERANDS_COMPARED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Junction {
    And,
    Or,
}

impl Junction {
    pub fn dual(self) -> Self {
        if self == Self::And { Self::Or } else { Self::And }
    }

    /// The truth of an operand that leaves the outcome to the others.
    pub fn neutral(self) -> bool {
        self == Self::And
    }

    pub fn join(self, operands: impl IntoIterator<Item = Condition>) -> Condition {
        let mut joined = if self == Self::And { Condition::all(operands) } else { Condition::any(operands) };
        if let Condition::And(operands) | Condition::Or(operands) = &mut joined {
            operands.sort_unstable();
        }
        joined
    }

    /// The condition's operands if it is such a junction, or else the condition alone.
    fn operands(self, condition: &Condition) -> &[Condition] {
        match (self, condition) {
            (Self::And, Condition::And(operands)) | (Self::Or, Condition::Or(operands)) => operands,
            _ => std::slice::from_ref(condition),
        }
    }

    fn into_operands(self, condition: Condition) -> Vec<Condition> {
        match (self, condition) {
            (Self::And, Condition::And(operands)) | (Self::Or, Condition::Or(operands)) => operands,
            (_, other) => vec![other],
        }
    }
}

/// The condition if `truth`, or else its negation, with negations pushed down to the atoms.
pub fn signed(condition: &Condition, truth: bool) -> Condition {
    let each = |junction: Junction, operands: &[Condition]| {
        let junction = if truth { junction } else { junction.dual() };
        junction.join(operands.iter().map(|operand| signed(operand, truth)))
    };
    match condition {
        Condition::Not(inner) => signed(inner, !truth),
        Condition::And(operands) => each(Junction::And, operands),
        Condition::Or(operands) => each(Junction::Or, operands),
        atom if truth => atom.clone(),
        atom => !atom.clone(),
    }
}

/// One pass over a condition whose negations are on its atoms. Another pass may get further.
pub fn simplify(context: &mut Context, condition: &Condition) -> Condition {
    match condition {
        Condition::And(operands) => junction(context, Junction::And, operands),
        Condition::Or(operands) => junction(context, Junction::Or, operands),
        Condition::Not(atom) => !context.atom(atom),
        atom => context.atom(atom),
    }
}

fn junction(context: &mut Context, junction: Junction, operands: &[Condition]) -> Condition {
    let is_compound = |operand: &&Condition| matches!(operand, Condition::And(_) | Condition::Or(_));
    let (compounds, literals): (Vec<_>, Vec<_>) = operands.iter().partition(is_compound);
    // Once in each direction, since a literal only sees those before it.
    let literals = context.scoped(|context| in_turn(context, junction, literals.into_iter().rev()));
    let operands =
        context.scoped(|context| in_turn(context, junction, literals.iter().rev().chain(compounds)));
    let mut operands = junction.into_operands(junction.join(merge_fireables(junction, operands)));
    operands.dedup();
    absorb(junction, &mut operands);
    factor(junction, operands)
}

/// Simplifies each operand on the assumption that those before it have left the outcome open.
fn in_turn<'a>(
    context: &mut Context,
    junction: Junction,
    operands: impl Iterator<Item = &'a Condition>,
) -> Vec<Condition> {
    let mut kept = Vec::new();
    for operand in operands {
        match simplify(context, operand) {
            Condition::Constant(truth) if truth == junction.neutral() => {}
            decisive @ Condition::Constant(_) => return vec![decisive],
            simplified => {
                context.assume(&simplified, junction.neutral());
                kept.push(simplified);
            }
        }
    }
    kept
}

/// `fireable(s) or fireable(t)` is `fireable(s, t)`, and dually.
fn merge_fireables(junction: Junction, mut operands: Vec<Condition>) -> Vec<Condition> {
    let mut merged = Vec::new();
    operands.retain(|operand| {
        let atom = match (junction, operand) {
            (Junction::And, Condition::Not(atom)) => &**atom,
            (Junction::And, _) => return true,
            (Junction::Or, atom) => atom,
        };
        let Condition::Fireable(transitions) = atom else { return true };
        merged.extend(transitions);
        false
    });
    operands.push(signed(&Condition::fireable(merged), junction == Junction::Or));
    operands
}

/// `(a or b) and (a or b or c)` is `a or b`, and dually.
fn absorb(junction: Junction, operands: &mut Vec<Condition>) {
    if operands.len() <= MOST_OPERANDS_COMPARED {
        let absorbs = |small: &Condition, large: &Condition| {
            let (small, large) = (junction.dual().operands(small), junction.dual().operands(large));
            small.len() < large.len() && small.iter().all(|part| large.binary_search(part).is_ok())
        };
        let absorbed: Vec<bool> =
            operands.iter().map(|large| operands.iter().any(|small| absorbs(small, large))).collect();
        let mut absorbed = absorbed.into_iter();
        operands.retain(|_| absorbed.next() == Some(false));
    }
}

/// `(a or b) and (a or c)` is `a or (b and c)`, and dually.
fn factor(junction: Junction, operands: Vec<Condition>) -> Condition {
    let inner = junction.dual();
    let [first, others @ ..] = &operands[..] else { return junction.join(operands) };
    let is_shared = |part: &&Condition| {
        !others.is_empty() && others.iter().all(|other| inner.operands(other).binary_search(part).is_ok())
    };
    let shared: Vec<Condition> = inner.operands(first).iter().filter(is_shared).cloned().collect();
    if shared.is_empty() {
        return junction.join(operands);
    }
    let is_own = |part: &&Condition| shared.binary_search(part).is_err();
    let own_parts = |operand| inner.join(inner.operands(operand).iter().filter(is_own).cloned());
    let rest = junction.join(operands.iter().map(own_parts));
    inner.join(shared.into_iter().chain([rest]))
}

/// The number of places and transitions that the condition's atoms list.
pub fn size(condition: &Condition) -> usize {
    let terms = |atom: &Condition| match atom {
        Condition::AtMost(sum, _) => sum.places.len() + sum.colours.len() + sum.observers.len(),
        Condition::Fireable(transitions) => transitions.len(),
        _ => 1,
    };
    condition.atoms().map(terms).sum()
}
