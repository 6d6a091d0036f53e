//! What can be asked about a net.

mod condition;
mod observer;
mod query;
mod temporal;

pub use condition::{Coefficient, Condition, Sum};
pub use observer::Observer;
pub use query::{Fairness, FairnessKind, GlobalProperty, Measure, Query, QueryKind, Question};
pub use temporal::{Ctl, Ltl, Quantifier};
