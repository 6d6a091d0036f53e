//! Pictures of nets.

mod arcs;
mod arrange;
mod geometry;
mod inscriptions;
mod labels;
mod layered;
mod part;
mod svg;

pub use arcs::{NetArc, arcs};
pub use arrange::arrange;
pub use geometry::{RADIUS, curve};
pub use layered::{Cell, Flow, Layers, layered};
pub use part::Neighbours;
pub use svg::{svg, svg_of_part};
