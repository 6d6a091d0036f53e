//! Generated nets as files, for tests and benchmarks that run the binary.

use std::fmt::Write;

use crate::Sketch;

pub fn to_pnml(sketch: &Sketch) -> String {
    let mut page = String::new();
    let label = |tag: &str, text: &dyn std::fmt::Display| format!("<{tag}><text>{text}</text></{tag}>");
    for (place, name) in sketch.net.places.iter().zip(&sketch.names.places) {
        let marking = if place.initial > 0 { label("initialMarking", &place.initial) } else { String::new() };
        let capacity = place.capacity.map(|capacity| label("capacity", &capacity)).unwrap_or_default();
        _ = writeln!(
            page,
            r#"<place id="{}">{}{marking}{capacity}</place>"#,
            name.id,
            label("name", &name.id)
        );
    }
    for name in &sketch.names.transitions {
        _ = writeln!(page, r#"<transition id="{}">{}</transition>"#, name.id, label("name", &name.id));
    }
    for (number, (transition, connection)) in sketch.net.connections().enumerate() {
        let (place, transition) =
            (&sketch.names.places[connection.place].id, &sketch.names.transitions[transition].id);
        let positive = |weight| (weight > 0).then_some(weight);
        let arcs = [
            (place, transition, "normal", positive(connection.take)),
            (transition, place, "normal", positive(connection.put)),
            (place, transition, "read", positive(connection.read)),
            (place, transition, "inhibitor", connection.inhibit),
            (place, transition, "reset", connection.reset.then_some(1)),
        ];
        for (index, (source, target, kind, weight)) in arcs.into_iter().enumerate() {
            let Some(weight) = weight else { continue };
            let kind = if kind == "normal" { String::new() } else { format!(r#"<type value="{kind}"/>"#) };
            let weight = label("inscription", &weight);
            _ = writeln!(
                page,
                r#"<arc id="arc{number}.{index}" source="{source}" target="{target}">{weight}{kind}</arc>"#
            );
        }
    }
    format!(
        r#"<?xml version="1.0"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
<net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="page">
{page}</page></net></pnml>
"#
    )
}
