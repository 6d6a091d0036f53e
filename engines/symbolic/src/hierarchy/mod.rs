//! Counts the markings of a net that is made of small parts with narrow borders, such as a long ring.
//!
//! Neighbouring parts are joined in pairs until one is left, as in compositional state space generation (Graf
//! and Steffen; Valmari). A part is kept only as its `interface`: an automaton over the transitions that cross
//! its border, in which markings that no context can tell apart are one state, with a `census` of them. Parts
//! that are built alike are one `kind`, built once. So a ring of n equal parts takes about log n joins, and
//! its counts are balanced products.

mod census;
mod histories;
mod interface;
mod kinds;
mod pairing;
mod product;

use petrace_contract::{Proof, Session, Stop, Task};
use petrace_model::{Claim, Query, Tokens};

use self::census::Census;
use self::kinds::Kinds;
use self::pairing::Parts;
use crate::rules::Rules;

/// Each count of a place is a state of its interface.
const MOST_TOKENS: Tokens = 32;
/// Where repetition does not keep the interfaces within this much work, a diagram is the better tool.
const WORK_FOR_A_PLACE: u64 = 1 << 10;
const FEWEST_PLACES: usize = 1 << 10;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let rules = Rules::new(net, session.knowledge());
    let changing = net.places.iter_enumerated().filter(|&(place, _)| !rules.is_constant[place]);
    let fullest = changing.map(|(_, place)| place.initial).fold(1, Tokens::max);
    // On its own, a part could be handed any number of tokens. So there is a limit, which the whole must keep.
    let limits = std::iter::successors(Some(fullest), |limit| limit.checked_mul(2));
    for limit in limits.take_while(|&limit| limit <= MOST_TOKENS) {
        let mut kinds = Kinds::new(limit, net.places.len().max(FEWEST_PLACES) as u64 * WORK_FOR_A_PLACE);
        let whole = Parts::new(net, &rules, &mut kinds, session)?.join_all(&mut kinds, session)?;
        if let Some(census) = kinds.census_within_limit(whole) {
            let (kinds, interfaces) = kinds.variety();
            tracing::debug!(limit, kinds, interfaces, work = session.work_done(), "explored");
            answer(task, &census, session);
            return Ok(());
        }
    }
    Err(Stop::declined("a place holds too many tokens"))
}

fn answer(task: &Task, census: &Census, session: &mut Session) {
    for question in &task.questions {
        let claim = match question.query {
            Query::Count(measure) => Claim::number(census.measure(measure)),
            Query::Bounded => Claim::truth(true),
            _ => continue,
        };
        session.answer(question.id, claim, Proof::Exhaustion);
    }
}
