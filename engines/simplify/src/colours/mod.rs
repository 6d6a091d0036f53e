//! Engines that turn a coloured net into a P/T net.

mod skeleton;
mod unfold;

use petrace_contract::{Engine, Stop, Task};
use petrace_model::{ColouredNet, Undefined};

pub const ENGINES: &[Engine] = &[unfold::ENGINE, skeleton::ENGINE];

fn coloured_net(task: &Task) -> Result<&ColouredNet, Stop> {
    task.net.as_coloured().ok_or_else(|| Stop::declined("it needs a coloured net"))
}

fn undefined(reason: Undefined) -> Stop {
    Stop::declined(reason.to_string())
}
