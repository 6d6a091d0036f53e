//! What was read without complaint must be fit for use.

use petrace_formats::write::{Format, write};
use petrace_formats::{Model, Property, Source, read_net};
use petrace_model::{Condition, Query, TokenGame, Trace, Witness};

/// Larger nets and longer runs are slow by right.
const MOST_NODES: usize = 40;
const MOST_UNFOLDED_NODES: f64 = 2000.0;
const MOST_FIRINGS: u64 = 1000;

pub fn model(model: &Model) {
    let net = &*model.net;
    let unfolded = net.as_coloured().map(|net| net.unfolded_size());
    if model.nodes().count() > MOST_NODES
        || unfolded.is_some_and(|size| size.places + size.transitions > MOST_UNFOLDED_NODES)
    {
        return;
    }
    let mut marking = net.initial_marking();
    for transition in net.transition_ids() {
        for firing in net.firings(&marking, transition, 1) {
            net.show_binding(&firing);
            if net.fire(&mut marking, &firing).is_err() {
                marking = net.initial_marking();
            }
        }
    }
    for format in [Format::Dot, Format::Svg] {
        assert!(write(model, format).is_some());
    }
    for format in [Format::Pnml, Format::Tina, Format::Lola] {
        let Some(written) = write(model, format) else { continue };
        let again = read_net(&Source::from_text("written", &*written.text));
        let again = again.unwrap_or_else(|error| panic!("{error}\n{}", written.text));
        if written.losses.is_empty() {
            assert_eq!(again.nodes().count(), model.nodes().count(), "{}", written.text);
        }
    }
}

pub fn properties(properties: &[Property], model: &Model) {
    for property in properties {
        _ = model.net.replay(&property.query, &Witness::Path(Trace::default()));
    }
}

pub fn witness(witness: &Witness, model: &Model) {
    if witness.traces().iter().all(|trace| trace.firing_count() <= MOST_FIRINGS) {
        _ = model.net.replay(&Query::Reachable(Condition::Deadlock), witness);
    }
}
