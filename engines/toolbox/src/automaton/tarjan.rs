//! Tarjan's strongly connected components, without recursion.

const UNSET: u32 = u32::MAX;

/// The component of each of `count` nodes, or `u32::MAX` where no root reaches it. Components are numbered
/// from zero, so that no edge leads to a higher number.
pub fn strongly_connected_components<Successors: Iterator<Item = usize>>(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    successors: impl Fn(usize) -> Successors,
) -> Vec<u32> {
    let mut components = vec![UNSET; count];
    // The lowest position in `unassigned` that each visited node is known to reach.
    let mut lowest = vec![UNSET; count];
    let mut unassigned = Vec::new();
    let mut path: Vec<(usize, u32, Successors)> = Vec::new();
    let mut found = 0;
    let mut roots = roots.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((.., remaining)) => remaining.next(),
            None => roots.next(),
        };
        let finished = match next {
            Some(node) if lowest[node] == UNSET => {
                lowest[node] = unassigned.len() as u32;
                unassigned.push(node);
                path.push((node, lowest[node], successors(node)));
                continue;
            }
            Some(node) => node,
            None => {
                let Some((node, position, _)) = path.pop() else { return components };
                if lowest[node] == position {
                    unassigned.drain(position as usize..).for_each(|member| components[member] = found);
                    found += 1;
                }
                node
            }
        };
        if let Some(&(parent, ..)) = path.last().filter(|_| components[finished] == UNSET) {
            lowest[parent] = lowest[parent].min(lowest[finished]);
        }
    }
}
