//! Workflow nets, sound or nearly so.

use fastrand::Rng;

use crate::Sketch;

/// Sequences, choices, forks and loops make a sound net. Each stray arc may or may not spoil it.
pub fn workflow(rng: &mut Rng) -> Sketch {
    let mut arcs = vec![(vec![0], vec![2]), (vec![2], vec![3]), (vec![3], vec![1])];
    let mut places = 4;
    for _ in 0..rng.usize(1..5) {
        let refined = rng.usize(..arcs.len());
        let (inputs, outputs) = arcs[refined].clone();
        let (one, other) = (places, places + 1);
        match rng.u8(..3) {
            0 => arcs.push((inputs, outputs)),
            1 => {
                arcs[refined].1 = vec![one, other];
                arcs.extend([(vec![one], vec![other + 1]), (vec![other, other + 1], outputs)]);
                places += 3;
            }
            _ => {
                arcs[refined].1 = vec![one];
                arcs.extend([(vec![one], vec![other]), (vec![other], vec![one]), (vec![other], outputs)]);
                places += 2;
            }
        }
    }
    for _ in 0..rng.usize(..3) {
        let spoilt = rng.usize(..arcs.len());
        let (inputs, outputs) = &mut arcs[spoilt];
        if rng.bool() { inputs } else { outputs }.push(rng.usize(2..places));
    }
    let mut net = Sketch::of(&[("p0", 1), ("p1", 0)], &[]);
    let side = |places: &[usize]| places.iter().map(|place| format!(" p{place}")).collect::<String>();
    for (number, (inputs, outputs)) in arcs.iter().enumerate() {
        net.transition(&format!("t{number}"), &format!("{} -> {}", side(inputs), side(outputs)));
    }
    net
}
