//! What is checked: nets with their plain firing rules, properties, verdicts, and the checker of witnesses.
//!
//! This crate does no I/O and holds no search. The referee trusts it, so it favours plainness over speed.

mod coloured;
mod evidence;
mod ids;
mod names;
mod net;
mod property;
mod pt;
pub mod reference;
mod token_game;
mod units;
mod value;
mod verdict;

pub use coloured::{
    Aggregate, Application, Bag, Binder, Candidate, Capacity, Cause, Class, Clauses, ColouredMarking,
    ColouredNet, ColouredPlace, ColouredTransition, Comparison, Composite, Constant, Constants, Culprit,
    Data, Domain, Fault, Flow, Function, Iteration, Layout, MOST_STEPS, Multiset, Operator, Partition,
    Phrase, Pick, Proposition, RunTimeError, Sort, Statement, Term, Undefined, UnfoldedSize, Valuation,
    Variable,
};
pub use evidence::{Firing, PumpSegment, Rejection, Replayed, Step, Trace, Witness};
pub use ids::{
    ClassId, CompositeId, FunctionId, LocalId, PartitionId, PlaceId, PropositionId, QuestionId, TemplateId,
    TransitionId, UnitId, VariableId,
};
pub use names::{Label, Names, Position};
pub use net::{Net, NetFeature, NetMarking};
pub use property::{
    Coefficient, Condition, Ctl, Fairness, FairnessKind, GlobalProperty, Ltl, Measure, Observer, Quantifier,
    Query, QueryKind, Question, Sum,
};
pub use pt::{ArcKind, Connection, Marking, Origin, Place, PtNet, Tokens, Transition, Window};
pub use reference::ReferenceNet;
pub use token_game::{FiringError, Holding, Overflow, TokenGame, Transfer};
pub use units::{Unit, Units};
pub use value::{Binding, Value};
pub use verdict::{Claim, Verdict};

/// A hash map with a fixed seed, so that runs repeat exactly.
pub type HashMap<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
/// A hash set with a fixed seed, so that runs repeat exactly.
pub type HashSet<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;
