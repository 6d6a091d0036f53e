//! The kinds of nets that are drawn. A new generator is one more line here, and one in [`super::oracle`] if
//! it needs a reference checker of its own.

use petrace_kit::coloured::{self, Liberties};
use petrace_kit::random::{self, Rng};
use petrace_kit::{data, instances};
use petrace_model::{Net, NetFeature};

pub struct Kind {
    pub name: &'static str,
    /// How often it is drawn beside the others.
    weight: usize,
    /// The engines whose side conditions matter most on such nets.
    pub specialists: &'static [&'static str],
    pub generate: fn(&mut Rng) -> Net,
}

const fn kind(
    name: &'static str,
    weight: usize,
    specialists: &'static [&'static str],
    generate: fn(&mut Rng) -> Net,
) -> Kind {
    Kind { name, weight, specialists, generate }
}

pub const LARGE: &str = "large";
const STUBBORN: &[&str] = &["search", "ltl", "ctl"];

pub const KINDS: &[Kind] = &[
    kind("plain", 8, &["state-equation", "induction", "pdr", "ltl"], |rng| {
        Net::Pt(random::bounded_net(rng, &[], 100).0)
    }),
    kind("every arc", 12, STUBBORN, |rng| Net::Pt(random::bounded_net(rng, NetFeature::EVERY_ARC, 100).0)),
    kind("resets", 5, &["search", "search", "reduce"], |rng| {
        Net::Pt(random::bounded_net(rng, &[NetFeature::ResetArcs; 3], 100).0)
    }),
    kind("reducible", 22, &["reduce"], |rng| Net::Pt(random::reducible(rng).0)),
    kind("forking", 4, &["reduce"], |rng| Net::Pt(random::forking(rng))),
    kind("one shot", 4, &["search", "search", "ltl", "ctl"], |rng| Net::Pt(random::one_shot(rng))),
    kind("restless", 2, &["reduce"], |rng| Net::Pt(random::restless(rng).0)),
    kind("safe", 8, &["finite-prefix", "induction", "pdr"], |rng| Net::Pt(random::nested_units(rng))),
    kind("workflow", 5, &["reduce", "induction"], |rng| Net::Pt(random::workflow(rng).net)),
    kind("free choice", 4, &["structure"], |rng| Net::Pt(random::free_choice(rng))),
    kind("shared resources", 2, &["structure"], |rng| Net::Pt(random::shared_resources(rng))),
    kind("replicated", 5, &["symmetric-search"], |rng| Net::Pt(random::replicated(rng))),
    kind("crowded", 3, &["digits", "polyhedral"], |rng| Net::Pt(random::crowded(rng))),
    kind("maybe unbounded", 5, &["coverability", "reduce"], |rng| {
        Net::Pt(random::net(rng, &[NetFeature::ReadArcs]))
    }),
    kind("maybe unbounded, every arc", 2, &["reduce"], |rng| {
        Net::Pt(random::net(rng, NetFeature::EVERY_ARC))
    }),
    kind("coloured", 14, &["skeleton", "reduce-coloured", "unfold", "search"], |rng| {
        Net::Coloured(coloured::bounded_net(rng, 80).0)
    }),
    kind("coloured, maybe unbounded", 3, &["skeleton"], |rng| {
        let liberties = Liberties { growth: true, ..Liberties::draw(rng) };
        Net::Coloured(coloured::net(rng, liberties))
    }),
    kind("data", 8, &["unfold-data", "agglomerate", "search", "ltl"], |rng| {
        Net::Coloured(data::bounded_net(rng, 80).0)
    }),
    kind("references", 3, STUBBORN, |rng| Net::Reference(instances::bounded_system(rng, 40).0)),
    kind(LARGE, 2, &[], |rng| Net::Pt(random::large(rng))),
];

pub fn draw(rng: &mut Rng) -> &'static Kind {
    let tickets = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.weight)).collect::<Vec<_>>();
    tickets[rng.usize(..tickets.len())]
}
