//! Garbage collection by marking and sweeping, and the division of the memory.
//!
//! Dead nodes are often wanted again, and the caches find them only while they exist. So collections are
//! rare, and while there is room they spare the cached images of living nodes.

use std::rc::Rc;

use super::store::Node;
use super::{Forest, Set};
use crate::clock::{Halt, Outcome};

pub(super) const FIRST_COLLECTION: usize = 192 << 20;

impl Forest<'_> {
    /// Half is for nodes, and up to three eighths for caches. The rest is room for a table to grow.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.memory = bytes;
        self.images.most_bytes = bytes / 4;
        self.combinations.most_bytes = bytes / 8;
    }

    fn room_for_nodes(&self) -> usize {
        self.memory / 2
    }

    pub(super) fn keep(&mut self, node: Node) -> Set {
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        let root = Rc::new(node);
        self.roots.push(Rc::downgrade(&root));
        Set(root)
    }

    #[inline]
    pub(super) fn collect_if_due(&mut self) -> Outcome<()> {
        let due = self.store.used_bytes() > self.next_collection.min(self.room_for_nodes());
        if due { self.collect() } else { Ok(()) }
    }

    #[cold]
    fn collect(&mut self) -> Outcome<()> {
        self.sweep(true);
        if self.store.used_bytes() > self.room_for_nodes() / 3 * 2 {
            self.release_memory();
        }
        let alive = self.store.used_bytes();
        tracing::debug!(nodes = self.store.node_count(), bytes = alive, "collected garbage");
        self.next_collection = self.next_collection.max(alive * 3);
        // With less to gain than this, the time would all go into collecting.
        if alive > self.room_for_nodes() / 8 * 7 { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Frees all that no set needs.
    pub fn release_memory(&mut self) {
        self.sweep(false);
    }

    fn sweep(&mut self, spare_images: bool) {
        let mut marks = self.store.new_marks();
        let kept = self.roots.iter().filter_map(|root| root.upgrade().map(|node| *node));
        let unfinished = self.workspaces.iter().flat_map(|workspace| workspace.children());
        for root in kept.chain(unfinished).chain(self.edges.iter().map(|edge| edge.child)) {
            self.store.mark(root, &mut marks, |_| ());
        }
        if spare_images {
            for entry in self.images.entries() {
                if marks.contains(entry.key.first.index()) && marks.contains(entry.key.second.index()) {
                    self.store.mark(entry.result, &mut marks, |_| ());
                }
            }
        }
        self.store.sweep(&marks);
        self.images.retain(|node| marks.contains(node.index()));
        self.combinations.retain(|node| marks.contains(node.index()));
    }
}
