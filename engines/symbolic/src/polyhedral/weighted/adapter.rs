//! The one way to the decision diagrams: a net goes in, and the layers of its reachable markings come out.

use std::sync::Arc;

use itertools::Itertools;
use petrace_contract::{Finding, Link, News, Session, Stop, Task};
use petrace_model::{Net, PtNet, Query, Question, QuestionId};

use crate::clock::Clock;
pub use crate::diagram::Layer;
use crate::rules::Rules;
use crate::{SATURATION, trials};

/// About what a session does between two looks at the news.
const WORK_BETWEEN_POLLS: u64 = 1 << 12;
const QUESTION: QuestionId = QuestionId::from_raw_unchecked(0);

/// The diagrams get a session of their own, since the race's facts speak of another net's places.
struct Relay<'a, 'link> {
    outer: &'a mut Session<'link>,
    stop: Option<Stop>,
}

impl Link for Relay<'_, '_> {
    fn send(&mut self, _: Finding) {}

    fn receive(&mut self) -> Option<News> {
        if self.stop.is_some() {
            return None;
        }
        self.stop = Some(self.outer.work(WORK_BETWEEN_POLLS).err()?);
        Some(News::Closed(QUESTION))
    }
}

pub fn reachable_markings(net: PtNet, session: &mut Session) -> Result<Vec<Layer>, Stop> {
    let questions = vec![Question { id: QUESTION, query: Query::Bounded }];
    let task = Task { net: Arc::new(Net::Pt(net)), questions, facts: Vec::new() };
    let settings = session.settings.clone();
    let mut relay = Relay { outer: session, stop: None };
    let layers = explore(task.pt_net()?, &mut Session::new(&SATURATION, &task, settings, &mut relay));
    relay.stop.map_or(layers, Err)
}

fn explore(net: &PtNet, session: &mut Session) -> Result<Vec<Layer>, Stop> {
    let rules = Rules::new(net, session.knowledge());
    let clock = Clock::new(session);
    let mut space = trials::explore(net, &rules, &clock)?;
    clock.start_turn(u64::MAX, None);
    space.forest.release_memory();
    let layers = space.forest.export(&space.reachable)?;
    // The weights need each place's whole count on one edge.
    let places = layers.iter().flat_map(|layer| layer.places.iter().copied()).sorted_unstable();
    places
        .eq(net.places.indices())
        .then_some(layers)
        .ok_or_else(|| Stop::declined("the diagram splits a place"))
}
