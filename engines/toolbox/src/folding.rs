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
