//! The firings met so far, each worked out once.

use std::ops::Index;
use std::sync::Arc;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::reference::{Effects, Fault, Joint, Token};
use petrace_model::{HashMap, ReferenceNet, TransitionId};

index_vec::define_index_type! {
    /// A firing. It speaks of instances by their positions, so many states share it.
    pub struct Label = u32;
}

pub struct Known {
    pub joint: Arc<Joint>,
    /// The one that starts it, and then each other once.
    pub transitions: Box<[TransitionId]>,
    pub effects: Result<Effects, Fault>,
}

#[derive(Default)]
pub struct Labels {
    known: IndexVec<Label, Known>,
    ids: HashMap<Arc<Joint>, Label>,
    pub bytes: usize,
}

impl Labels {
    #[inline]
    pub fn of(&mut self, net: &ReferenceNet, joint: &Joint) -> Label {
        self.ids.get(joint).copied().unwrap_or_else(|| self.add(net, joint))
    }

    #[cold]
    fn add(&mut self, net: &ReferenceNet, joint: &Joint) -> Label {
        let (joint, effects) = (Arc::new(joint.clone()), Effects::of(net, joint));
        let transitions = joint.occurrences.iter().map(|each| each.1).unique().collect();
        self.bytes += 2 * (size_of::<Known>() + size_of::<Joint>() + size_of_val(&*joint.occurrences))
            + joint.values.iter().map(|value| size_of::<Token>() + value.bytes()).sum::<usize>()
            + effects.as_ref().map_or(0, Effects::bytes);
        let label = self.known.push(Known { joint: joint.clone(), transitions, effects });
        self.ids.insert(joint, label);
        label
    }
}

impl Index<Label> for Labels {
    type Output = Known;

    #[inline]
    fn index(&self, label: Label) -> &Known {
        &self.known[label]
    }
}
