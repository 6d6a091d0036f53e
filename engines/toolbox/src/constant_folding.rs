//! Conditions, simplified by what is known of their atoms.

use std::convert::Infallible;

use petrace_model::Condition;

/// Replaces each atom whose truth is given, and folds the constants that result.
pub fn fold(condition: &Condition, mut truth: impl FnMut(&Condition) -> Option<bool>) -> Condition {
    let mut replace =
        |atom: &Condition| Ok::<_, Infallible>(truth(atom).map_or_else(|| atom.clone(), Condition::Constant));
    let Ok(folded) = condition.try_map_atoms(&mut replace);
    folded
}

/// What the condition comes to where nothing is enabled.
pub fn at_deadlock(condition: &Condition) -> Condition {
    fold(condition, |atom| match atom {
        Condition::Fireable(_) => Some(false),
        Condition::Deadlock => Some(true),
        _ => None,
    })
}

/// Each atom, with the truth by which it helps the condition to hold.
pub fn signed_atoms(condition: &Condition) -> Vec<(&Condition, bool)> {
    match condition {
        Condition::Not(inner) => signed_atoms(inner).into_iter().map(|(atom, sign)| (atom, !sign)).collect(),
        Condition::And(operands) | Condition::Or(operands) => {
            operands.iter().flat_map(signed_atoms).collect()
        }
        atom => vec![(atom, true)],
    }
}
