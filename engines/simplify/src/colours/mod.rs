//! Engines for coloured nets: three that derive a P/T net, and one that derives a smaller coloured one.

mod image;
mod reduce;
mod skeleton;
mod unfold;
mod unfold_data;

use petrace_contract::{Engine, Stop, Task};
use petrace_model::{ColouredNet, Condition, Query, Sum, Undefined};

pub use unfold_data::{Export, unfold_for_export};

pub const ENGINES: &[Engine] =
    &[unfold::ENGINE, unfold_data::ENGINE, skeleton::ENGINE, reduce::ENGINE, reduce::with_data::ENGINE];

fn coloured_net(task: &Task) -> Result<&ColouredNet, Stop> {
    task.net.as_coloured().ok_or_else(|| Stop::declined("it needs a coloured net"))
}

/// Those that the question bounds or compares.
fn sums(query: &Query) -> impl Iterator<Item = &Sum> {
    let atoms = query.conditions().into_iter().flat_map(Condition::atoms);
    let compared =
        atoms.filter_map(|atom| if let Condition::AtMost(sum, _) = atom { Some(sum) } else { None });
    compared.chain(if let Query::Bound(sum) = query { Some(sum) } else { None })
}

fn undefined(reason: Undefined) -> Stop {
    Stop::declined(reason.to_string())
}
