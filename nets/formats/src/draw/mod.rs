//! Pictures of nets, and of their state graphs.

mod arcs;
mod arrange;
mod geometry;
mod inscriptions;
mod labels;
mod layered;
mod markup;
mod part;
mod states;
mod svg;
mod tokens;

pub use arcs::{NetArc, arcs};
pub use arrange::arrange;
pub(crate) use inscriptions::Inscriptions;
pub use part::Neighbours;
pub use states::svg_of_states;
pub use svg::{svg, svg_of_part};
pub use tokens::initial_tokens;
