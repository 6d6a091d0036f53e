//! The first loops that pump: a marking with more tokens than one on the way to it, as Karp and Miller look for.

use petrace_model::{Holding, PumpSegment, TokenGame, Witness};

use super::explorer::Explorer;
use crate::graph::breadth;

const WORK_ON_COMPARISONS: usize = 10_000_000;

/// Up to `most` runs, each with another loop, that `fits` accepts.
pub(super) fn shortest(
    explorer: &mut Explorer,
    fits: impl Fn(&Witness) -> bool,
    most: usize,
) -> Vec<Witness> {
    let net = explorer.net.clone();
    let (mut runs, mut loops, mut work) = (Vec::new(), Vec::new(), 0);
    explorer.scan(|graph, state| {
        let holdings = net.holdings(graph.marking(state));
        for (back, earlier) in graph.ancestry(state).enumerate().skip(1) {
            work += breadth(&net, graph.marking(earlier)) + 20;
            if !covers(&holdings, &net.holdings(graph.marking(earlier))) {
                continue;
            }
            let mut lead_in = graph.run_to(state);
            let pumped = petrace_model::Trace { steps: lead_in.steps.split_off(lead_in.steps.len() - back) };
            work += 100 * (lead_in.steps.len() + back);
            let run = Witness::Pump(vec![PumpSegment { lead_in, pumped: pumped.clone() }]);
            if !loops.contains(&pumped) && fits(&run) {
                loops.push(pumped);
                runs.push(run);
            }
            break;
        }
        runs.len() >= most || work > WORK_ON_COMPARISONS
    });
    runs
}

/// Both are sorted by place and colour.
fn covers(larger: &[Holding], smaller: &[Holding]) -> bool {
    let mut rest = larger.iter();
    smaller.iter().all(|small| {
        rest.find(|large| (large.place, &large.colour) == (small.place, &small.colour))
            .is_some_and(|large| large.tokens >= small.tokens)
    })
}
