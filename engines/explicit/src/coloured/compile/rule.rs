//! Transitions, compiled.

use index_vec::IndexVec;
use petrace_contract::Stop;
use petrace_model::{ColouredNet, ColouredTransition, Multiset, PlaceId, Tokens};

use super::MOST_LISTED;
use super::arc::{Arc, Pattern};
use super::binding::Variables;
use super::plan::{Demand, Plan, Requirement};
use super::scalar::Scalar;
use super::shape::Shape;

pub struct Rule<'net> {
    pub variables: Variables<'net>,
    /// The fewest tokens that any binding takes from each input place.
    pub least: Vec<(PlaceId, i128)>,
    /// A join for each pattern that can bind a variable, which starts from that pattern's place.
    pub plans: Vec<(PlaceId, Plan<'net>)>,
    /// The join where there is no such pattern.
    pub fallback: Plan<'net>,
    pub requirements: Vec<Requirement<'net>>,
    /// The input places from which every token taken matches a pattern that starts a plan.
    pub matched_places: Vec<PlaceId>,
    /// Sorted by place, without those that are only read.
    pub flows: Vec<Flow<'net>>,
}

pub struct Flow<'net> {
    pub place: PlaceId,
    pub take: Arc<'net>,
    pub put: Arc<'net>,
}

impl<'net> Rule<'net> {
    pub fn new(
        net: &'net ColouredNet,
        transition: &'net ColouredTransition,
        shapes: &IndexVec<PlaceId, Shape>,
    ) -> Result<Self, Stop> {
        let variables = Variables::new(net, transition);
        let variables = variables.ok_or_else(|| Stop::declined("a transition has too many bindings"))?;
        let guard = Scalar::compile(&transition.guard, &variables).into_iter().flat_map(Scalar::conjuncts);
        let mut requirements: Vec<_> = guard.map(Requirement::Holds).collect();
        let (mut least, mut matched_places, mut flows) = (Vec::new(), Vec::new(), Vec::new());
        for flow in transition.flows() {
            if net.most_colours(&flow.take).max(net.most_colours(&flow.put)) > MOST_LISTED {
                return Err(Stop::declined("an arc has too many colours"));
            }
            let (place, digits) = (flow.place, &shapes[flow.place].digits);
            let arc = |multiset| Arc::compile(multiset, &net.places[place].sort, digits, &variables);
            let demand = |&(count, summand): &(Tokens, &'net Multiset)| match summand {
                Multiset::One(term) => {
                    Some(Demand { place, count, pattern: Pattern::compile(term, digits, &variables) })
                }
                _ => None,
            };
            let summands = flow.take.summands();
            let demands: Vec<_> = summands.iter().filter_map(demand).collect();
            if demands.iter().filter(|demand| demand.binds(0)).count() == summands.len() {
                matched_places.push(place);
            }
            let needs_cover = summands.len() > 1 || demands.len() < summands.len();
            requirements.extend(demands.into_iter().map(Requirement::Present));
            if needs_cover {
                let needs = variables.bits(&flow.take.variables());
                requirements.push(Requirement::Covered { place, take: arc(&flow.take), needs });
            }
            if !summands.is_empty() {
                least.push((place, net.token_range(&flow.take).0.try_into().unwrap_or(i128::MAX)));
            }
            if !flow.only_reads() {
                flows.push(Flow { place, take: arc(&flow.take), put: arc(&flow.put) });
            }
        }
        let starts = requirements.iter().enumerate().filter_map(|(position, each)| match each {
            Requirement::Present(demand) if demand.binds(0) => Some((demand.place, position)),
            _ => None,
        });
        let plans =
            starts.map(|(place, first)| (place, Plan::new(&requirements, Some(first), &variables))).collect();
        let fallback = Plan::new(&requirements, None, &variables);
        Ok(Self { variables, least, plans, fallback, requirements, matched_places, flows })
    }
}
