//! The kinds of nets that are drawn. A new generator is one more line here, and one in [`super::oracle`] if
//! it needs a reference checker of its own.

use petrace_kit::coloured::{self, Liberties};
use petrace_kit::random::{self, Rng};
use petrace_model::{Net, NetFeature};

/// A name, how often it is drawn beside the others, and its generator.
pub type Kind = (&'static str, usize, fn(&mut Rng) -> Net);

pub const LARGE: &str = "large";

pub const KINDS: &[Kind] = &[
    ("plain", 8, |rng| Net::Pt(random::bounded_net(rng, &[], 100).0)),
    ("every arc", 12, |rng| Net::Pt(random::bounded_net(rng, NetFeature::EVERY_ARC, 100).0)),
    ("reducible", 22, |rng| Net::Pt(random::reducible(rng).0)),
    ("restless", 2, |rng| Net::Pt(random::restless(rng).0)),
    ("safe", 8, |rng| Net::Pt(random::nested_units(rng))),
    ("workflow", 5, |rng| Net::Pt(random::workflow(rng).net)),
    ("free choice", 5, |rng| Net::Pt(random::free_choice(rng))),
    ("replicated", 5, |rng| Net::Pt(random::replicated(rng))),
    ("crowded", 3, |rng| Net::Pt(random::crowded(rng))),
    ("maybe unbounded", 5, |rng| Net::Pt(random::net(rng, &[NetFeature::ReadArcs]))),
    ("maybe unbounded, every arc", 2, |rng| Net::Pt(random::net(rng, NetFeature::EVERY_ARC))),
    ("coloured", 14, |rng| Net::Coloured(coloured::bounded_net(rng, 80).0)),
    ("coloured, maybe unbounded", 1, |rng| {
        let liberties = Liberties { growth: true, ..Liberties::draw(rng) };
        Net::Coloured(coloured::net(rng, liberties))
    }),
    (LARGE, 2, |rng| Net::Pt(random::large(rng))),
];

pub fn draw(rng: &mut Rng) -> (&'static str, Net) {
    let tickets = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.1)).collect::<Vec<_>>();
    let (name, _, generate) = tickets[rng.usize(..tickets.len())];
    (name, generate(rng))
}
