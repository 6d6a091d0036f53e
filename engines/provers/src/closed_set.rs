//! All the markings of a small state space, by the plain firing rule. One set serves every question.

use petrace_certificate::{Argument, ClosedSet, Graph, Refusal};
use petrace_contract::{Session, Stop, Task};
use petrace_model::TokenGame;

use crate::goals::declined;

const MOST_MARKINGS: usize = 250_000;
/// The checker keeps each marking whole, at about this many bytes for a place and for a colour that it holds.
const BYTES_PER_PLACE: usize = 8;
const BYTES_PER_HOLDING: usize = 48;
const MOST_BYTES: usize = 400 << 20;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let (net, most_bytes) = (&*task.net, MOST_BYTES.min(session.settings.memory / 4));
    let (mut markings, mut bytes, mut stopped) = (0, 0, Ok(()));
    let explored = Graph::explore(net, |marking| {
        markings += 1;
        bytes += BYTES_PER_PLACE * net.place_count() + BYTES_PER_HOLDING * net.holdings(marking).len();
        stopped = session.work(net.transition_count() as u64);
        if markings > MOST_MARKINGS || bytes > most_bytes || stopped.is_err() {
            return Err(Refusal::Beyond("there are too many markings to list"));
        }
        Ok(())
    });
    stopped?;
    let set = ClosedSet::of(net, &explored.map_err(declined)?);
    session.poll()?;
    let open = task.questions.iter().map(|each| each.id).filter(|&id| session.is_open(id)).collect();
    session.argue(open, Argument::ClosedSet(set.into()).encode());
    Ok(())
}
