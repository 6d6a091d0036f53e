//! How many tokens to draw.

use index_vec::IndexVec;
use petrace_model::{ColouredPlace, Net, PlaceId};

/// Each place's tokens at the start. Their colours, which may be billions, are not listed unless they must be.
pub fn initial_tokens(net: &Net) -> IndexVec<PlaceId, u128> {
    match net {
        Net::Pt(net) => net.places.iter().map(|place| place.initial.into()).collect(),
        Net::Reference(net) => net.places.indices().map(|place| net.initial_count(place)).collect(),
        Net::Coloured(net) => {
            let tokens = |place: &ColouredPlace| match net.token_range(&place.initial) {
                (least, most) if least == most => most,
                _ => net.closed_bag(&place.initial).map_or(0, |bag| bag.total().into()),
            };
            net.places.iter().map(tokens).collect()
        }
    }
}
