//! The one place that chooses a semantics for a net.

use petrace_contract::{Session, Stop, Task};
use petrace_model::Net;
use petrace_toolbox::firing::CompiledNet;

use crate::Semantics;
use crate::coloured::{ColouredSemantics, Program};
use crate::data::{self, DataSemantics};
use crate::pt::PtSemantics;
use crate::reference::ReferenceSemantics;

/// An algorithm that works on any semantics. It is compiled once for each.
pub trait Procedure {
    /// The semantics stands at the initial state, and watches nothing.
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop>;
}

/// Runs a procedure on the task's net. `dispatch::<P>` is what an engine gives as its `run`.
pub fn dispatch<P: Procedure>(task: &Task, session: &mut Session) -> Result<(), Stop> {
    match &*task.net {
        Net::Pt(net) => {
            let net = CompiledNet::new(net);
            P::run(PtSemantics::new(&net, session.knowledge()), task, session)
        }
        Net::Reference(net) => P::run(ReferenceSemantics::new(net, session.settings.memory), task, session),
        Net::Coloured(net) if net.data.is_some() => {
            let (program, heap) = data::compile(net)?;
            P::run(DataSemantics::new(&program, heap, session.settings.memory)?, task, session)
        }
        Net::Coloured(net) => {
            let program = Program::new(net)?;
            P::run(ColouredSemantics::new(&program, &task.questions, session.settings.memory), task, session)
        }
    }
}
