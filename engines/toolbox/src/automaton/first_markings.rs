//! The markings that a run can be in after its first few steps.

use petrace_model::{Condition, HashSet, Marking, PtNet, TokenGame};

const MOST_STEPS: usize = 6;
const MOST_MARKINGS_IN_A_LAYER: usize = 512;
/// The places copied and transitions tested, for all layers together.
const MOST_WORK: usize = 1 << 20;

/// Each layer is complete, and a deadlock is in every later one too. The default has no layer.
#[derive(Default)]
pub struct FirstMarkings<'net> {
    net: Option<&'net PtNet>,
    layers: Vec<Vec<Marking>>,
}

impl<'net> FirstMarkings<'net> {
    /// As many layers as are cheap to list.
    pub fn of(net: &'net PtNet) -> Self {
        let mut work_left = MOST_WORK;
        let next = |layer: &Vec<Marking>| successors(net, layer, &mut work_left);
        let layers = std::iter::successors(Some(vec![net.initial_marking()]), next);
        Self { net: Some(net), layers: layers.take(1 + MOST_STEPS).collect() }
    }

    /// The condition's truth in each marking after that many steps, if those are known.
    pub fn truths(&self, steps: usize, condition: &Condition) -> Option<impl Iterator<Item = bool>> {
        let (net, layer) = (self.net?, self.layers.get(steps)?);
        Some(layer.iter().map(move |marking| condition.holds(net, marking)))
    }
}

fn successors(net: &PtNet, layer: &[Marking], work_left: &mut usize) -> Option<Vec<Marking>> {
    let mut next = HashSet::default();
    for marking in layer {
        *work_left = work_left.checked_sub(net.transitions.len())?;
        let mut is_deadlock = true;
        for transition in net.transition_ids().filter(|&each| net.is_enabled(marking, each)) {
            *work_left = work_left.checked_sub(marking.len())?;
            let mut successor = marking.clone();
            TokenGame::fire(net, &mut successor, &transition.into()).ok()?;
            next.insert(successor);
            is_deadlock = false;
        }
        next.extend(is_deadlock.then(|| marking.clone()));
        if next.len() > MOST_MARKINGS_IN_A_LAYER {
            return None;
        }
    }
    Some(next.into_iter().collect())
}
