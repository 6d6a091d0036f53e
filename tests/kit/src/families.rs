//! Classic nets at any size.

use petrace_model::Tokens;

use crate::Sketch;

/// Dining philosophers who take either fork first: 3^n markings, two of them dead.
pub fn philosophers(count: usize) -> Sketch {
    let mut net = Sketch::default();
    for i in 0..count {
        let (left, right) = (format!("fork{i}"), format!("fork{}", (i + 1) % count));
        net.mark(&format!("think{i}"), 1);
        net.mark(&left, 1);
        net.transition(&format!("left_first{i}"), &format!("think{i} {left} -> has_left{i}"));
        net.transition(&format!("right_first{i}"), &format!("think{i} {right} -> has_right{i}"));
        net.transition(&format!("then_right{i}"), &format!("has_left{i} {right} -> eat{i}"));
        net.transition(&format!("then_left{i}"), &format!("has_right{i} {left} -> eat{i}"));
        net.transition(&format!("finish{i}"), &format!("eat{i} -> think{i} {left} {right}"));
    }
    net
}

/// Ciardo and Tilgner's four Kanban cells: 160 markings with one card, and 2,546,432 with five.
pub fn kanban(cards: Tokens) -> Sketch {
    let mut net = Sketch::default();
    for cell in 1..=4 {
        net.mark(&format!("kanban{cell}"), cards);
        net.transition(&format!("redo{cell}"), &format!("machine{cell} -> back{cell}"));
        net.transition(&format!("retry{cell}"), &format!("back{cell} -> machine{cell}"));
        net.transition(&format!("ok{cell}"), &format!("machine{cell} -> out{cell}"));
    }
    net.transition("enter", "kanban1 -> machine1");
    net.transition("split", "out1 kanban2 kanban3 -> kanban1 machine2 machine3");
    net.transition("join", "out2 out3 kanban4 -> kanban2 kanban3 machine4");
    net.transition("leave", "out4 -> kanban4");
    net
}

/// Processes that share one lock: (n + 2) * 2^(n - 1) markings, none dead.
pub fn mutex(processes: usize) -> Sketch {
    let mut net = Sketch::default();
    net.mark("lock", 1);
    for i in 0..processes {
        net.mark(&format!("idle{i}"), 1);
        net.transition(&format!("ask{i}"), &format!("idle{i} -> waiting{i}"));
        net.transition(&format!("enter{i}"), &format!("waiting{i} lock -> critical{i}"));
        net.transition(&format!("leave{i}"), &format!("critical{i} -> idle{i} lock"));
    }
    net
}

/// A producer and a consumer with no limit on the buffer between them.
pub fn unbounded_buffer() -> Sketch {
    let transitions = [
        ("produce", "ready -> made"),
        ("deliver", "made -> ready buffer"),
        ("fetch", "hungry buffer -> fed"),
        ("consume", "fed -> hungry"),
    ];
    Sketch::of(&[("ready", 1), ("hungry", 1)], &transitions)
}

/// A binary counter, whose only run takes 2^bits - 1 firings to its deadlock.
pub fn counter(bits: usize) -> Sketch {
    let mut net = Sketch::default();
    for bit in 0..bits {
        net.mark(&format!("zero{bit}"), 1);
        let lower = |state: &str| (0..bit).map(|lower| format!(" {state}{lower}")).collect::<String>();
        net.transition(
            &format!("set{bit}"),
            &format!("zero{bit}{} -> one{bit}{}", lower("one"), lower("zero")),
        );
    }
    net
}

/// A net with data in Helena's language, with the parameters `SENDERS` and `DESKS`.
pub const SORTING_OFFICE: &str = include_str!("sorting_office.lna");
