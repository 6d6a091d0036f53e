//! Structures, vectors, lists and sets. Each value is a [`Value::Tuple`].

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{ClassId, ColouredNet, Sort, Value};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Composite {
    pub name: String,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// Named fields, one or more.
    Structure(Vec<(String, Sort)>),
    /// An element for each combination of indices, the last of which runs fastest.
    Vector { indices: Vec<ClassId>, element: Sort },
    /// The first element has the first colour of `index` for its index.
    List { index: ClassId, element: Sort, capacity: usize },
    /// The elements ascend strictly, in the order of [`Value`].
    Set { element: Sort, capacity: usize },
}

impl Layout {
    /// The sort of the member at this position of the tuple.
    pub fn member(&self, at: usize) -> Option<&Sort> {
        match self {
            Self::Structure(fields) => fields.get(at).map(|field| &field.1),
            Self::Vector { element, .. } | Self::List { element, .. } | Self::Set { element, .. } => {
                Some(element)
            }
        }
    }

    /// Whether it is a list or a set.
    pub fn is_container(&self) -> bool {
        matches!(self, Self::List { .. } | Self::Set { .. })
    }

    /// The number of members; for a container, its capacity. It saturates.
    pub fn length(&self, net: &ColouredNet) -> usize {
        match self {
            Self::Structure(fields) => fields.len(),
            Self::Vector { indices, .. } => {
                let size = |&index: &ClassId| net.classes[index].size().try_into().unwrap_or(usize::MAX);
                indices.iter().map(size).fold(1, usize::saturating_mul)
            }
            Self::List { capacity, .. } | Self::Set { capacity, .. } => *capacity,
        }
    }

    /// A bound on the number of values. It saturates.
    pub(in crate::coloured) fn size(&self, net: &ColouredNet) -> u128 {
        let length = u32::try_from(self.length(net)).unwrap_or(u32::MAX);
        match self {
            Self::Structure(fields) => {
                fields.iter().map(|field| net.sort_size(&field.1)).fold(1, u128::saturating_mul)
            }
            Self::Vector { element, .. } => net.sort_size(element).saturating_pow(length),
            Self::List { element, .. } => net.sort_size(element).saturating_add(1).saturating_pow(length),
            Self::Set { element, .. } => {
                let elements = net.sort_size(element);
                let subsets = 2u128.saturating_pow(elements.try_into().unwrap_or(u32::MAX));
                subsets.min(elements.saturating_add(1).saturating_pow(length))
            }
        }
    }

    pub(in crate::coloured) fn admits(&self, net: &ColouredNet, members: &[Value]) -> bool {
        let length = self.length(net);
        let typed = |(at, member)| self.member(at).is_some_and(|sort| net.is_colour_of(sort, member));
        (members.len() == length || self.is_container() && members.len() < length)
            && (!matches!(self, Self::Set { .. }) || members.is_sorted_by(|one, next| one < next))
            && members.iter().enumerate().all(typed)
    }

    /// In Helena's notation: `{1, true}`, `[0, 0]`, `|1, 2|` or `empty`.
    pub(in crate::coloured) fn show(&self, net: &ColouredNet, members: &[Value]) -> String {
        let shown = |(at, member)| Some(net.show(self.member(at)?, member));
        let inside = members.iter().enumerate().filter_map(shown).join(", ");
        match self {
            Self::Structure(_) => format!("{{{inside}}}"),
            Self::Vector { .. } => format!("[{inside}]"),
            _ if members.is_empty() => "empty".to_owned(),
            _ => format!("|{inside}|"),
        }
    }
}
