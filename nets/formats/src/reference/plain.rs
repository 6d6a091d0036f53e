//! A reference net that is a P/T net, which every engine can then work on.

use petrace_model::reference::{self, Expression, Token};
use petrace_model::{Connection, Place, PtNet, ReferenceNet, Transition};

/// `None` unless there is one template, with black tokens only and no inscription on any transition.
pub fn net(net: &ReferenceNet) -> Option<PtNet> {
    let place = |place: &reference::Place| match place.initial[..] {
        [] => Some(Place::default()),
        [(Token::Black, initial)] => Some(Place { initial, capacity: None }),
        _ => None,
    };
    Some(PtNet {
        places: net.places.iter().map(place).collect::<Option<_>>().filter(|_| net.templates.len() == 1)?,
        transitions: net.transitions.iter().map(transition).collect::<Option<_>>()?,
        ..PtNet::default()
    })
}

fn transition(transition: &reference::Transition) -> Option<Transition> {
    let bare = reference::Transition {
        arcs: transition.arcs.clone(),
        ..reference::Transition::of(transition.template)
    };
    if bare != *transition || bare.arcs.iter().any(|arc| arc.token != Expression::BLACK) {
        return None;
    }
    let merged = Transition::new(
        bare.arcs.iter().map(|arc| Connection::arc(arc.kind, arc.place, arc.weight)).collect(),
    );
    // In Renew a token that is taken cannot also be tested.
    let apart = |arc: &Connection| {
        Some(Connection { read: if arc.read == 0 { 0 } else { arc.read.checked_add(arc.take)? }, ..*arc })
    };
    Transition::new(merged.ok()?.connections().iter().map(apart).collect::<Option<_>>()?).ok()
}
